"""Puts DLQ Gateway around a confluent-kafka consumer."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Message

from dlq import v1
from dlq_gateway import _middleware
from dlq_gateway._client import Client
from dlq_gateway._envelope import new_header
from dlq_gateway._runtime import Threads
from dlq_gateway._session import Session, log

__all__ = ["Middleware"]

# A stop waits out one poll.
_POLL_SECONDS = 0.5
_DENIED = {KafkaError.TOPIC_AUTHORIZATION_FAILED, KafkaError.GROUP_AUTHORIZATION_FAILED}


class Middleware:
    """Handles the records of some topics, and commits each when the gateway says to.

    It makes the Consumer from your settings, with automatic commits turned off. A Consumer does not tell its
    settings, and by default it would commit a record that the gateway has not seen.
    An exception from the handler is a failure, which is retried unless it is a PermanentError.
    """

    def __init__(
        self,
        client: Client,
        route: str,
        settings: Mapping[str, Any],
        topics: Sequence[str],
        handler: Callable[[Message], object],
    ) -> None:
        if isinstance(topics, str):
            raise TypeError("topics must be a list of names")
        if not settings.get("group.id"):
            raise ValueError("the settings need a group.id")
        self._threads = Threads()
        self._session = Session(client, route, self._threads, handler)
        self._settings = {**settings, "enable.auto.commit": False}
        self._topics = list(topics)
        self._handler = handler

    def run(self) -> None:
        """Handle one record at a time until stop() or KeyboardInterrupt, then finish it and leave the group.

        It raises GatewayError if the gateway refuses it, and KafkaException if the consumer cannot go on.
        """
        consumer = Consumer(self._settings)
        try:
            consumer.subscribe(self._topics)
            self._threads.run(lambda: _middleware.run(self._session, lambda: self._poll(consumer)))
        finally:
            consumer.close()

    def stop(self) -> None:
        """Ask run() to return. A handler, another thread or a signal handler may call it."""
        self._threads.stop()

    def _poll(self, consumer: Consumer) -> _middleware.Received | None:
        record = consumer.poll(_POLL_SECONDS)
        if record is None:
            return None
        error = record.error()
        if error is None:
            return _middleware.Received(
                _decode(record, self._settings["group.id"]),
                handle=lambda: self._handler(record),
                ack=lambda: consumer.commit(message=record, asynchronous=False),
            )
        if error.fatal() or error.code() in _DENIED:
            raise KafkaException(error)
        if error.code() != KafkaError._PARTITION_EOF:
            log.warning("a fetch from Kafka failed for route %s: %s", self._session.route, error)
        return None


def _decode(record: Message, group: str) -> v1.Message:
    """Convert a record as the gateway's Kafka driver does."""
    native = record.headers() or []
    headers = [new_header(name, value) for name, value in (native.items() if isinstance(native, dict) else native)]
    origin = v1.Origin(
        address=record.topic(), partition=record.partition(), position=str(record.offset()), consumer=group
    )
    content_types = [header for header in headers if header.name == "Content-Type"]
    content_type = content_types[0].text if len(content_types) == 1 else ""
    if content_type:
        headers.remove(content_types[0])
    message = v1.Message(data=record.value(), content_type=content_type, headers=headers, origin=origin)
    key = new_header("key", record.key())
    if key.HasField("text"):
        message.key = key.text
    elif key.HasField("data"):
        message.key_data = key.data
    return message
