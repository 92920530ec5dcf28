"""The Python SDK of DLQ Gateway. The API's messages and enums are in dlq.v1.

Middleware is in the modules kafka, rabbitmq and sqs, each of which needs its broker's client.
"""

from dlq_gateway._async_client import AsyncClient
from dlq_gateway._client import Client
from dlq_gateway._consumer import AsyncConsumer, AsyncDelivery, Consumer, Delivery
from dlq_gateway._envelope import body_of
from dlq_gateway._errors import FieldViolation, GatewayError, PermanentError, TransientError, check_verdict

__all__ = [
    "AsyncClient",
    "AsyncConsumer",
    "AsyncDelivery",
    "Client",
    "Consumer",
    "Delivery",
    "FieldViolation",
    "GatewayError",
    "PermanentError",
    "TransientError",
    "body_of",
    "check_verdict",
]
