"""Describes a handler's exception for the gateway."""

import errno
import socket
import traceback
from collections.abc import Callable, Sequence

import grpc

from dlq import v1
from dlq_gateway._errors import GatewayError, PermanentError, TransientError

# The most that the gateway keeps of any part of an error.
_MAX_TEXT = 32 << 10
_MAX_CHAIN = 16

# Libraries such as requests, httpx, urllib3, botocore and redis define their own classes, with these names.
_TIMEOUT_CLASSES = {"TimeoutError", "Timeout", "TimeoutException"}
_CONNECTION_CLASSES = {"ConnectionError", "ConnectError", "NewConnectionError"}
_UNREACHABLE = {errno.EHOSTDOWN, errno.EHOSTUNREACH, errno.ENETDOWN, errno.ENETUNREACH}
_GRPC_REASONS = {
    grpc.StatusCode.DEADLINE_EXCEEDED: v1.REASON_TIMEOUT,
    grpc.StatusCode.UNAVAILABLE: v1.REASON_DEPENDENCY_UNAVAILABLE,
}


def describe(error: BaseException) -> v1.Error:
    """Return an exception's class, the messages of its chain, and its traceback."""
    message = _text(error)
    for cause in _chain(error, _shown_cause)[1:]:
        part = _text(cause) or type(cause).__name__
        if part not in message:
            message = f"{message}: {part}" if message else part
    stack = "".join(traceback.format_exception(error))
    return v1.Error(type=type(error).__name__, message=_fit(message), stack=_fit(stack))


def reason_of(error: BaseException) -> v1.Reason:
    """Return the reason of the outermost permanent or transient error, or else the one that the chain implies."""
    # A permanent error that the handler caught must not make a later, unrelated failure permanent.
    for link in _chain(error, lambda link: link.__cause__):
        if isinstance(link, PermanentError | TransientError):
            return link.reason
    return next(filter(None, map(_implied_reason, _chain(error, _shown_cause))), v1.REASON_UNSPECIFIED)


def _implied_reason(error: BaseException) -> v1.Reason | None:
    classes = {kind.__name__ for kind in type(error).__mro__}
    # urllib3 derives its refused connection from its timeout, for the sake of old programs.
    if classes & _TIMEOUT_CLASSES and "NewConnectionError" not in classes:
        return v1.REASON_TIMEOUT
    unreachable = isinstance(error, OSError) and error.errno in _UNREACHABLE
    if classes & _CONNECTION_CLASSES or unreachable or isinstance(error, socket.gaierror):
        return v1.REASON_DEPENDENCY_UNAVAILABLE
    if isinstance(error, GatewayError):
        return _GRPC_REASONS.get(error.code)
    if isinstance(error, grpc.Call | grpc.aio.AioRpcError):
        return _GRPC_REASONS.get(error.code())
    return None


def _shown_cause(error: BaseException) -> BaseException | None:
    """Return the exception that a traceback shows before this one."""
    return error.__cause__ if error.__suppress_context__ else error.__context__


def _chain(error: BaseException, cause_of: Callable[[BaseException], BaseException | None]) -> list[BaseException]:
    """Return an exception, its causes and the members of its groups, outermost first."""
    chain = [error]
    for link in chain:
        members = getattr(link, "exceptions", None)
        for inner in [*(members if isinstance(members, Sequence) else ()), cause_of(link)]:
            # This leaves out the CancelledError by which asyncio makes a timeout.
            if isinstance(inner, Exception) and len(chain) < _MAX_CHAIN and all(inner is not seen for seen in chain):
                chain.append(inner)
    return chain


def _text(error: BaseException) -> str:
    try:
        return str(error)[:_MAX_TEXT]
    except Exception:
        return ""


def _fit(text: str) -> str:
    """Keep an error's own size or lone surrogates from making its report fail."""
    return text[:_MAX_TEXT].encode(errors="replace").decode()
