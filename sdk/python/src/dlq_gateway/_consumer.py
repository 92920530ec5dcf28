"""The consumer loop: receive, handle, retry inline, and settle."""

import inspect
import logging
import random
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from datetime import timedelta
from typing import Protocol, TypeVar

import grpc

from dlq import v1
from dlq_gateway._client import Client
from dlq_gateway._errors import GatewayError, PermanentError, check_verdict

_log = logging.getLogger("dlq_gateway")

_FIRST_BACKOFF = 0.1
_MAX_BACKOFF = 5.0
# Bounds one call, besides any long poll.
_CALL_TIMEOUT = 30.0
# The most that the gateway keeps of any part of an error.
_MAX_ERROR_TEXT = 32 << 10

_RequestT = TypeVar("_RequestT", contravariant=True)
_ResponseT = TypeVar("_ResponseT", covariant=True)


class _Method(Protocol[_RequestT, _ResponseT]):
    def __call__(self, request: _RequestT, *, timeout: float | None) -> _ResponseT: ...


def body_of(message: v1.Message) -> bytes:
    """Return a payload, whether it travels as text or as data. A null body is empty; see message.HasField("body")."""
    return message.data or message.text.encode()


@dataclass(frozen=True)
class Delivery:
    """One call of a handler."""

    message: v1.Message
    attempt: int
    """Counts from 1, across inline retries and earlier deliveries."""
    lease_lost: threading.Event
    """Set if the gateway took the message back, after which the handler's result is ignored."""

    @property
    def body(self) -> bytes:
        """The payload."""
        return body_of(self.message)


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
        if inspect.iscoroutinefunction(handler):
            raise TypeError("the handler must not be async: Consumer calls it on a thread")
        self._messages = client.messages
        self._route = route
        self._handler = handler
        self._concurrency = concurrency
        self._lease = lease
        self._wait = wait
        self._stopping = threading.Event()

    def run(self) -> None:
        """Handle messages until stop() or KeyboardInterrupt, then finish those in hand.

        While the gateway is away this backs off, and the broker keeps whatever is unsettled.
        It raises GatewayError if the gateway refuses it, as for an unknown route or a wrong token.
        """
        with ThreadPoolExecutor(self._concurrency, "dlq-consumer") as pool:
            try:
                workers = [pool.submit(self._work) for _ in range(self._concurrency)]
                wait(workers, return_when="FIRST_COMPLETED")
            finally:
                self.stop()
        for worker in workers:
            worker.result()

    def stop(self) -> None:
        """Ask run() to return. A handler, another thread or a signal handler may call it."""
        self._stopping.set()

    def _work(self) -> None:
        # One message at a time, so that none waits out its lease behind another.
        request = v1.ReceiveRequest(
            route=self._route, max=1, wait=timedelta(seconds=self._wait), lease=timedelta(seconds=self._lease)
        )
        while not self._stopping.is_set():
            try:
                response = self._persist(self._messages.receive, request, max(self._wait, 0) + _CALL_TIMEOUT)
            except GatewayError as error:
                if error.transient:
                    return
                raise
            for delivery in response.deliveries:
                try:
                    self._settle(delivery)
                except GatewayError as error:
                    _log.warning("a message of route %s was left unsettled and may come again: %s", self._route, error)

    def _settle(self, delivery: v1.Delivery) -> None:
        extension = v1.ExtendRequest(route=self._route, receipts=[delivery.receipt])
        attempt = 1
        while (failure := self._handle(delivery.message, delivery.attempt + attempt - 1, extension)) is not None:
            nack = v1.NackRequest(
                route=self._route, receipt=delivery.receipt, attempt=attempt, error=_describe(failure)
            )
            if isinstance(failure, PermanentError):
                nack.reason = failure.reason
            verdict = self._persist(self._messages.nack, nack).verdict
            if verdict.action != v1.ACTION_RETRY_INLINE:
                return
            time.sleep(verdict.retry_after.ToTimedelta().total_seconds())
            # Attempts that are each too short to extend the lease could use it up together.
            self._persist(self._messages.extend, extension)
            attempt += 1
        ack = v1.AckRequest(route=self._route, receipts=[delivery.receipt])
        check_verdict(self._persist(self._messages.ack, ack).verdicts[0])

    def _handle(self, message: v1.Message, attempt: int, extension: v1.ExtendRequest) -> Exception | None:
        """Call the handler once, and extend the lease meanwhile."""
        done, lost = threading.Event(), threading.Event()
        threading.Thread(target=self._keep_leased, args=(extension, done, lost), daemon=True).start()
        try:
            if inspect.isawaitable(self._handler(Delivery(message, attempt, lost))):
                raise TypeError("the handler returned an awaitable, so its work has not been done")
        except Exception as error:
            return error
        finally:
            done.set()
        return None

    def _keep_leased(self, extension: v1.ExtendRequest, done: threading.Event, lost: threading.Event) -> None:
        while not done.wait(self._lease / 3):
            try:
                self._messages.extend(extension, timeout=self._lease)
            except GatewayError as error:
                if error.code == grpc.StatusCode.NOT_FOUND:
                    lost.set()
                    return

    def _persist(
        self, method: _Method[_RequestT, _ResponseT], request: _RequestT, timeout: float = _CALL_TIMEOUT
    ) -> _ResponseT:
        """Make a call until it succeeds, is refused, or the consumer stops."""
        delay = _FIRST_BACKOFF
        while True:
            try:
                return method(request, timeout=timeout)
            except GatewayError as error:
                if not error.transient:
                    raise
                _log.warning("the gateway is unavailable: %s", error)
                if self._stopping.wait(random.uniform(delay / 2, delay)):
                    raise
            delay = min(2 * delay, _MAX_BACKOFF)


def _describe(error: Exception) -> v1.Error:
    stack = "".join(traceback.format_exception(error))
    return v1.Error(type=type(error).__name__, message=_fit(str(error)), stack=_fit(stack))


def _fit(text: str) -> str:
    """Keep an error's own size or lone surrogates from making its report fail."""
    return text[:_MAX_ERROR_TEXT].encode(errors="replace").decode()
