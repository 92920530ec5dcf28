"""What every loop does with a route: call the gateway patiently, and call a handler."""

import inspect
import logging
import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from dlq import v1
from dlq_gateway._async_client import AsyncClient
from dlq_gateway._client import Client
from dlq_gateway._errors import GatewayError, check_verdict
from dlq_gateway._failure import describe, reason_of
from dlq_gateway._runtime import Runtime, Threads, result_of
from dlq_gateway._trace import traced

log = logging.getLogger("dlq_gateway")

# Bounds one call, besides any long poll.
CALL_TIMEOUT = 30.0
_FIRST_BACKOFF = 0.1
_MAX_BACKOFF = 5.0

_RequestT = TypeVar("_RequestT", contravariant=True)
_ResponseT = TypeVar("_ResponseT", covariant=True)
_BatchT = TypeVar("_BatchT", v1.AckResponse, v1.CompleteResponse, v1.ScreenResponse)


class _Method(Protocol[_RequestT, _ResponseT]):
    def __call__(self, request: _RequestT, *, timeout: float | None) -> _ResponseT | Awaitable[_ResponseT]: ...


@dataclass(frozen=True)
class Failure:
    """A handler's exception as the gateway takes it."""

    error: v1.Error
    reason: v1.Reason


class Session:
    """One consumer's use of a route."""

    def __init__(self, client: Client | AsyncClient, route: str, runtime: Runtime, handler: object) -> None:
        blocking = isinstance(runtime, Threads)
        if blocking and inspect.iscoroutinefunction(handler):
            raise TypeError("the handler must not be async, since it is called on a thread; see AsyncConsumer")
        if blocking == isinstance(client, AsyncClient):
            raise TypeError(f"this consumer needs {'a Client' if blocking else 'an AsyncClient'}")
        self.messages = client.messages
        self.route = route
        self.runtime = runtime

    async def persist(
        self, method: _Method[_RequestT, _ResponseT], request: _RequestT, timeout: float = CALL_TIMEOUT
    ) -> _ResponseT:
        """Make a call until it succeeds, is refused, or the consumer stops."""
        delay = _FIRST_BACKOFF
        while True:
            try:
                return await result_of(method(request, timeout=timeout))
            except GatewayError as error:
                if not error.transient:
                    raise
                log.warning("the gateway is unavailable: %s", error)
                await self.runtime.wait_for_stop(random.uniform(delay / 2, delay))
                if self.runtime.stopping:
                    raise
            delay = min(2 * delay, _MAX_BACKOFF)

    async def ask(self, method: _Method[_RequestT, _BatchT], request: _RequestT) -> v1.Verdict:
        """Persist with a batch of one. A transient error of the item counts as one of the call."""

        async def call(request: _RequestT, *, timeout: float | None) -> v1.Verdict:
            response = await result_of(method(request, timeout=timeout))
            return check_verdict(response.verdicts[0])

        return await self.persist(call, request)

    async def attempt(self, message: v1.Message, handle: Callable[[], object]) -> Failure | None:
        """Call a handler once, in its message's trace."""
        with traced(message):
            error = await self.runtime.attempt(handle)
        return None if error is None else Failure(describe(error), reason_of(error))

    async def wait_to_retry(self, verdict: v1.Verdict) -> None:
        """Wait as long as a verdict asks."""
        await self.runtime.sleep(verdict.retry_after.ToTimedelta().total_seconds())
