"""The loop that the middleware of every broker shares. It imports no broker's client."""

import uuid
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import dataclass

import grpc

from dlq import v1
from dlq_gateway._errors import GatewayError
from dlq_gateway._runtime import result_of
from dlq_gateway._session import Session, log


@dataclass(frozen=True)
class Received:
    """One message of a broker's client. On asyncio, the functions return awaitables."""

    message: v1.Message
    handle: Callable[[], object]
    ack: Callable[[], object]
    renew: Callable[[], object] | None = None
    """Keeps the message from other consumers for another `lock` seconds."""
    lock: float = 0


async def handle(session: Session, received: Received) -> None:
    """Pass a message through the gateway, and acknowledge it if the gateway says to. Raise otherwise."""
    await _process_locked(session, received)
    await result_of(received.ack())


async def run(session: Session, receive: Callable[[], Received | Awaitable[Received | None] | None]) -> None:
    """Receive and handle messages until the consumer stops.

    This never goes on past a message that the gateway has not settled.
    On Kafka, the next acknowledgement would cover that one too.
    """
    warning = "a message of route %s was left unacknowledged and may come again: %s"
    while not session.runtime.stopping:
        received = await result_of(receive())
        if received is None:
            continue
        try:
            await _process_locked(session, received)
        except GatewayError as error:
            if not error.transient:
                raise
            log.warning(warning, session.route, error)
            return
        try:
            await result_of(received.ack())
        except Exception as error:
            log.warning(warning, session.route, error)


async def _process_locked(session: Session, received: Received) -> None:
    async def renew() -> None:
        try:
            await result_of(received.renew and received.renew())
        except Exception as error:
            log.warning("the lock of a message of route %s was not renewed: %s", session.route, error)

    with session.runtime.repeating(received.lock / 3, renew) if received.renew else nullcontext():
        await _process(session, received)


async def _process(session: Session, received: Received) -> None:
    """Screen a message, call its handler with any inline retries, and complete or report it."""
    route, message = session.route, received.message
    verdict = await session.ask(session.messages.screen, v1.ScreenRequest(route=route, messages=[message]))
    attempt = 0
    while verdict.action in (v1.ACTION_PROCESS, v1.ACTION_RETRY_INLINE):
        await session.wait_to_retry(verdict)
        attempt += 1
        failure = await session.attempt(message, received.handle)
        if failure is None:
            verdict = await session.ask(session.messages.complete, v1.CompleteRequest(route=route, messages=[message]))
            continue
        report = v1.ReportFailureRequest(
            route=route,
            message=message,
            error=failure.error,
            reason=failure.reason,
            attempt=attempt,
            request_id=uuid.uuid4().hex,
        )
        verdict = (await session.persist(session.messages.report_failure, report)).verdict
    if not verdict.ack:
        raise GatewayError(grpc.StatusCode.FAILED_PRECONDITION, "the verdict does not allow an acknowledgement")
