"""Puts DLQ Gateway around an aio-pika queue."""

import asyncio
from collections.abc import Awaitable, Callable

from aio_pika.abc import AbstractIncomingMessage, AbstractQueue, AbstractQueueIterator

from dlq_gateway import _middleware
from dlq_gateway._amqp import decode
from dlq_gateway._async_client import AsyncClient
from dlq_gateway._runtime import Tasks
from dlq_gateway._session import Session

__all__ = ["Middleware"]


class Middleware:
    """Handles the messages of a queue, and acknowledges each when the gateway says to.

    An exception from the handler is a failure, which is retried unless it is a PermanentError.
    """

    def __init__(
        self,
        client: AsyncClient,
        route: str,
        queue: AbstractQueue,
        handler: Callable[[AbstractIncomingMessage], Awaitable[object]],
    ) -> None:
        self._tasks = Tasks()
        self._session = Session(client, route, self._tasks, handler)
        self._queue = queue
        self._handler = handler

    async def run(self) -> None:
        """Consume with a prefetch of 1 until stop() or a cancellation, then finish the message in hand.

        It raises GatewayError if the gateway refuses it, and ConnectionError if the channel closes for good.
        Close the channel afterwards, which gives the broker back whatever is unacknowledged.
        """
        await self._tasks.run(self._consume)

    def stop(self) -> None:
        """Ask run() to return, and handle() to stop waiting for the gateway. Any thread may call it."""
        self._tasks.stop()

    async def handle(self, message: AbstractIncomingMessage) -> None:
        """Handle one message, as a callback of queue.consume(). If this raises, it stays unacknowledged."""
        await _middleware.handle(self._session, self._adapt(message))

    async def _consume(self) -> None:
        await self._queue.channel.set_qos(prefetch_count=1)
        async with self._queue.iterator() as messages:
            closing = asyncio.create_task(self._close_on_stop(messages))
            try:
                await _middleware.run(self._session, lambda: self._next(messages))
            finally:
                self.stop()
                await closing

    async def _close_on_stop(self, messages: AbstractQueueIterator) -> None:
        """Cancel the consumer at once, so that the last acknowledgement brings no other message."""
        await self._tasks.wait_for_stop(None)
        await messages.close()

    async def _next(self, messages: AbstractQueueIterator) -> _middleware.Received | None:
        message = await anext(messages, None)
        if message is None and not self._tasks.stopping:
            raise ConnectionError(f"the channel of queue {self._queue.name} was closed")
        return None if message is None else self._adapt(message)

    def _adapt(self, message: AbstractIncomingMessage) -> _middleware.Received:
        return _middleware.Received(
            decode(message, self._queue.name), handle=lambda: self._handler(message), ack=message.ack
        )
