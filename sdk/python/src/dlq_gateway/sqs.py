"""Puts DLQ Gateway around a boto3 SQS client."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from dlq import v1
from dlq_gateway import _middleware
from dlq_gateway._client import Client
from dlq_gateway._runtime import Threads, run_blocking
from dlq_gateway._session import Session

if TYPE_CHECKING:
    from types_boto3_sqs import SQSClient
    from types_boto3_sqs.type_defs import MessageTypeDef

__all__ = ["Middleware"]

# Starts the FIFO group that the gateway gives to messages with no key.
_NO_KEY_GROUP = "dlq-no-key"


class Middleware:
    """Handles the messages of a queue, and deletes each when the gateway says to.

    An exception from the handler is a failure, which is retried unless it is a PermanentError.
    `concurrency` threads call the handler. `visibility` is how soon, in seconds, a message comes back if this process
    dies; it is extended while the message is in hand. `wait` is the length of a long poll, which a stop waits out.
    """

    def __init__(
        self,
        client: Client,
        route: str,
        sqs: SQSClient,
        queue_url: str,
        handler: Callable[[MessageTypeDef], object],
        *,
        concurrency: int = 1,
        visibility: float = 30,
        wait: float = 5,
    ) -> None:
        if visibility <= 0:
            raise ValueError("visibility must be above 0")
        self._threads = Threads()
        self._session = Session(client, route, self._threads, handler)
        self._sqs = sqs
        self._url = queue_url
        self._handler = handler
        self._concurrency = concurrency
        self._visibility = math.ceil(visibility)
        self._wait = math.ceil(wait)

    def run(self) -> None:
        """Handle messages until stop() or KeyboardInterrupt, then finish those in hand.

        It raises GatewayError if the gateway refuses it, and boto3's error if a receive fails.
        """
        self._threads.run(lambda: _middleware.run(self._session, self._receive), self._concurrency)

    def stop(self) -> None:
        """Ask run() to return, and handle() to stop waiting for the gateway. Any thread may call it."""
        self._threads.stop()

    def handle(self, message: MessageTypeDef) -> None:
        """Handle one message from a receive loop of your own. If this raises, SQS delivers it again."""
        if "SentTimestamp" not in message.get("Attributes", {}):
            raise ValueError(
                'receive with MessageAttributeNames and MessageSystemAttributeNames set to ["All"], '
                "or the letter would lack the message's attributes"
            )
        # The caller's visibility timeout could run out before the first renewal.
        self._hide(message)
        run_blocking(_middleware.handle(self._session, self._adapt(message)))

    def _receive(self) -> _middleware.Received | None:
        messages = self._sqs.receive_message(
            QueueUrl=self._url,
            MaxNumberOfMessages=1,
            WaitTimeSeconds=self._wait,
            VisibilityTimeout=self._visibility,
            MessageAttributeNames=["All"],
            MessageSystemAttributeNames=["All"],
        ).get("Messages")
        return self._adapt(messages[0]) if messages else None

    def _adapt(self, message: MessageTypeDef) -> _middleware.Received:
        return _middleware.Received(
            _decode(message, queue=self._url.rstrip("/").rpartition("/")[2]),
            handle=lambda: self._handler(message),
            ack=lambda: self._sqs.delete_message(QueueUrl=self._url, ReceiptHandle=message["ReceiptHandle"]),
            renew=lambda: self._hide(message),
            lock=self._visibility,
        )

    def _hide(self, message: MessageTypeDef) -> None:
        self._sqs.change_message_visibility(
            QueueUrl=self._url, ReceiptHandle=message["ReceiptHandle"], VisibilityTimeout=self._visibility
        )


def _decode(native: MessageTypeDef, queue: str) -> v1.Message:
    """Convert a message as the gateway's SQS driver does."""
    origin = v1.Origin(address=queue, position=native["MessageId"])
    message = v1.Message(id=native["MessageId"], text=native["Body"], origin=origin)
    for name, attribute in sorted(native.get("MessageAttributes", {}).items()):
        data_type, text = attribute["DataType"], attribute.get("StringValue")
        if name == "dlq-key" and data_type == "String":
            message.key = text or ""
        elif name == "dlq-key" and data_type == "Binary":
            message.key_data = attribute["BinaryValue"]
        elif name == "Content-Type" and data_type == "String" and text:
            message.content_type = text
        else:
            wire_type = "" if data_type in ("String", "Binary") else data_type
            message.headers.add(name=name, text=text, data=attribute.get("BinaryValue"), wire_type=wire_type)
        if name == "dlq-message-id":
            message.ClearField("id")  # The gateway reads the producer's id from that header.

    system = native.get("Attributes", {})
    properties: dict[str, object] = {}
    if trace := system.get("AWSTraceHeader"):
        properties["trace"] = trace
    group = system.get("MessageGroupId")
    if group and not group.startswith(_NO_KEY_GROUP) and not message.HasField("key_value"):
        message.key, properties["group"] = group, True
    if system.get("DeadLetterQueueSourceArn"):
        properties["redriven"] = True
    if properties:
        data = json.dumps(properties, separators=(",", ":")).encode()
        message.properties.CopyFrom(v1.BrokerProperties(driver="sqs", version=1, data=data))
    return message
