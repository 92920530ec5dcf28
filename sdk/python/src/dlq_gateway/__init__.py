"""The Python SDK of DLQ Gateway. The API's messages and enums are in dlq.v1."""

from dlq_gateway._client import Client
from dlq_gateway._consumer import Consumer, Delivery, body_of
from dlq_gateway._errors import FieldViolation, GatewayError, PermanentError, check_verdict

__all__ = [
    "Client",
    "Consumer",
    "Delivery",
    "FieldViolation",
    "GatewayError",
    "PermanentError",
    "body_of",
    "check_verdict",
]
