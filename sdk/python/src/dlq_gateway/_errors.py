"""The errors that the gateway gives a caller, and that a handler gives the gateway."""

from collections.abc import Sequence
from dataclasses import dataclass

import grpc
from google.rpc.error_details_pb2 import BadRequest
from google.rpc.status_pb2 import Status
from grpc_status import rpc_status

from dlq import v1

_CODES = {code.value[0]: code for code in grpc.StatusCode}
_TRANSIENT_CODES = {
    grpc.StatusCode.ABORTED,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.UNKNOWN,
}
_PERMANENT_REASONS = {
    v1.REASON_EXPIRED,
    v1.REASON_MALFORMED_PAYLOAD,
    v1.REASON_MISSING_ENTITY,
    v1.REASON_REJECTED,
    v1.REASON_SCHEMA_VIOLATION,
    v1.REASON_TOO_LARGE,
    v1.REASON_UNKNOWN_SCHEMA,
    v1.REASON_UNROUTABLE,
}
_TRANSIENT_REASONS = {v1.REASON_DEPENDENCY_UNAVAILABLE, v1.REASON_RATE_LIMITED, v1.REASON_TIMEOUT}


@dataclass(frozen=True)
class FieldViolation:
    """What is wrong with one field of a request. The field is a JSON path, such as "filter.groupId"."""

    field: str
    description: str


class GatewayError(Exception):
    """A call, or one item of a batch, that the gateway refused or never answered."""

    def __init__(self, code: grpc.StatusCode, message: str, violations: Sequence[FieldViolation] = ()) -> None:
        super().__init__(code, message, violations)
        self.code = code
        self.message = message
        self.violations = tuple(violations)

    def __str__(self) -> str:
        return f"{self.code.name}: {self.message}"

    @property
    def transient(self) -> bool:
        """Whether the same call can succeed later. The failed call may still have taken effect."""
        return self.code in _TRANSIENT_CODES


class PermanentError(Exception):
    """Raised by a handler, or the cause of what it raises, has the message dead-lettered instead of retried.

    The reason is one of the permanent reasons; any other becomes REASON_REJECTED.
    The name of a subclass becomes the letter's error type.
    """

    def __init__(self, message: str, reason: v1.Reason = v1.REASON_REJECTED) -> None:
        super().__init__(message)
        self.reason = reason if reason in _PERMANENT_REASONS else v1.REASON_REJECTED


class TransientError(Exception):
    """Raised by a handler, says why a retry may succeed. Timeouts and connection errors need no such mark.

    The reason is REASON_TIMEOUT or REASON_RATE_LIMITED; any other becomes REASON_DEPENDENCY_UNAVAILABLE.
    """

    def __init__(self, message: str, reason: v1.Reason = v1.REASON_DEPENDENCY_UNAVAILABLE) -> None:
        super().__init__(message)
        self.reason = reason if reason in _TRANSIENT_REASONS else v1.REASON_DEPENDENCY_UNAVAILABLE


def check_verdict(verdict: v1.Verdict) -> v1.Verdict:
    """Return the verdict of one item of a batch, or raise its GatewayError."""
    if verdict.status.code:
        raise _from_status(verdict.status)
    return verdict


def from_rpc_error(error: grpc.RpcError) -> GatewayError:
    """Convert the failure of a call."""
    status = rpc_status.from_call(error)
    return GatewayError(error.code(), error.details()) if status is None else _from_status(status)


def _from_status(status: Status) -> GatewayError:
    violations: list[FieldViolation] = []
    for detail in status.details:
        bad_request = BadRequest()
        if detail.Unpack(bad_request):
            violations += [FieldViolation(v.field, v.description) for v in bad_request.field_violations]
    return GatewayError(_CODES[status.code], status.message, violations)
