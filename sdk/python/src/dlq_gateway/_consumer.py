"""The consumers that receive through the gateway: receive, handle, retry inline, and settle."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Generic, TypeVar

import grpc

from dlq import v1
from dlq_gateway._async_client import AsyncClient
from dlq_gateway._client import Client
from dlq_gateway._envelope import body_of
from dlq_gateway._errors import GatewayError
from dlq_gateway._runtime import Tasks, Threads, result_of
from dlq_gateway._session import CALL_TIMEOUT, Failure, Session, log
from dlq_gateway._trace import trace_headers

_EventT = TypeVar("_EventT", threading.Event, asyncio.Event)


@dataclass(frozen=True)
class _Delivery(Generic[_EventT]):
    message: v1.Message
    attempt: int
    """Counts from 1, across inline retries and earlier deliveries."""
    lease_lost: _EventT
    """Set if the gateway took the message back, after which the handler's result is ignored."""

    @property
    def body(self) -> bytes:
        """The payload."""
        return body_of(self.message)

    @property
    def trace_context(self) -> dict[str, str]:
        """The message's traceparent, tracestate and baggage. OpenTelemetry already has them as its current context."""
        return trace_headers(self.message)


class Delivery(_Delivery[threading.Event]):
    """One call of a Consumer's handler."""


class AsyncDelivery(_Delivery[asyncio.Event]):
    """One call of an AsyncConsumer's handler."""


class Consumer:
    """Handles the messages of a route.

    An exception from the handler is a failure, which the route's policy retries unless it is a PermanentError.
    `concurrency` threads call the handler. `lease` is how soon, in seconds, the gateway notices that this process
    died; it is extended for as long as a handler runs. `wait` is the length of a long poll, which a stop waits out.
    """

    def __init__(
        self,
        client: Client,
        route: str,
        handler: Callable[[Delivery], object],
        *,
        concurrency: int = 1,
        lease: float = 30,
        wait: float = 5,
    ) -> None:
        self._threads = Threads()
        self._concurrency = concurrency
        session = Session(client, route, self._threads, handler)
        self._worker = _Worker(session, lambda *fields: handler(Delivery(*fields)), threading.Event, lease, wait)

    def run(self) -> None:
        """Handle messages until stop() or KeyboardInterrupt, then finish those in hand.

        While the gateway is away this backs off, and the broker keeps whatever is unsettled.
        It raises GatewayError if the gateway refuses it, as for an unknown route or a wrong token.
        """
        self._threads.run(self._worker.run, self._concurrency)

    def stop(self) -> None:
        """Ask run() to return. A handler, another thread or a signal handler may call it."""
        self._threads.stop()


class AsyncConsumer:
    """Consumer, for asyncio. A handler that blocks the event loop cannot have its lease extended."""

    def __init__(
        self,
        client: AsyncClient,
        route: str,
        handler: Callable[[AsyncDelivery], Awaitable[object]],
        *,
        concurrency: int = 1,
        lease: float = 30,
        wait: float = 5,
    ) -> None:
        self._tasks = Tasks()
        self._concurrency = concurrency
        session = Session(client, route, self._tasks, handler)
        self._worker = _Worker(session, lambda *fields: handler(AsyncDelivery(*fields)), asyncio.Event, lease, wait)

    async def run(self) -> None:
        """Handle messages until stop() or a cancellation, then finish those in hand.

        A second cancellation cancels the handlers, whose messages then wait for their leases to run out.
        It raises GatewayError if the gateway refuses it, as for an unknown route or a wrong token.
        """
        await self._tasks.run(self._worker.run, self._concurrency)

    def stop(self) -> None:
        """Ask run() to return. A handler, another thread or a signal handler may call it."""
        self._tasks.stop()


@dataclass(frozen=True)
class _Worker(Generic[_EventT]):
    session: Session
    handler: Callable[[v1.Message, int, _EventT], object]
    new_event: Callable[[], _EventT]
    lease: float
    wait: float

    async def run(self) -> None:
        session = self.session
        # One message at a time, so that none waits out its lease behind another.
        request = v1.ReceiveRequest(
            route=session.route, max=1, wait=timedelta(seconds=self.wait), lease=timedelta(seconds=self.lease)
        )
        while not session.runtime.stopping:
            try:
                response = await session.persist(session.messages.receive, request, max(self.wait, 0) + CALL_TIMEOUT)
            except GatewayError as error:
                if error.transient:
                    return
                raise
            for delivery in response.deliveries:
                try:
                    await self._settle(delivery)
                except GatewayError as error:
                    log.warning("a message of route %s was left unsettled and may come again: %s", session.route, error)

    async def _settle(self, delivery: v1.Delivery) -> None:
        session, route, receipt = self.session, self.session.route, delivery.receipt
        extension = v1.ExtendRequest(route=route, receipts=[receipt])
        attempt = 1
        while (failure := await self._handle(delivery.message, delivery.attempt + attempt - 1, extension)) is not None:
            nack = v1.NackRequest(
                route=route, receipt=receipt, attempt=attempt, error=failure.error, reason=failure.reason
            )
            verdict = (await session.persist(session.messages.nack, nack)).verdict
            if verdict.action != v1.ACTION_RETRY_INLINE:
                return
            await session.wait_to_retry(verdict)
            # Attempts that are each too short to extend the lease could use it up together.
            await session.persist(session.messages.extend, extension)
            attempt += 1
        await session.ask(session.messages.ack, v1.AckRequest(route=route, receipts=[receipt]))

    async def _handle(self, message: v1.Message, attempt: int, extension: v1.ExtendRequest) -> Failure | None:
        """Call the handler once, and extend the lease meanwhile."""
        lost = self.new_event()

        async def extend() -> None:
            try:
                if not lost.is_set():
                    await result_of(self.session.messages.extend(extension, timeout=self.lease))
            except GatewayError as error:
                if error.code == grpc.StatusCode.NOT_FOUND:
                    lost.set()

        with self.session.runtime.repeating(self.lease / 3, extend):
            return await self.session.attempt(message, lambda: self.handler(message, attempt, lost))
