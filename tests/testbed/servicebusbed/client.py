"""Plays a producer and a consumer with Microsoft's Python SDK.

Usage: client.py CONNECTION_STRING QUEUE fail|take
"""

import json
import sys
import uuid

from azure.servicebus import ServiceBusClient, ServiceBusMessage, ServiceBusReceivedMessage, ServiceBusReceiver

connection_string, queue, step = sys.argv[1:]


def describe(message: ServiceBusReceivedMessage) -> dict[str, object]:
    """Return what a replay must keep."""
    own = {
        key.decode(): repr(value)
        for key, value in message.application_properties.items()
        if not key.startswith(b"dlq-")
    }
    return {
        "body": b"".join(message.body).hex(),
        "properties": own,
        "fields": [message.subject, message.content_type, message.correlation_id, message.partition_key],
    }


def receive(receiver: ServiceBusReceiver) -> ServiceBusReceivedMessage:
    """Wait for one message."""
    return receiver.receive_messages(max_wait_time=60)[0]


with ServiceBusClient.from_connection_string(connection_string) as client, client.get_queue_receiver(queue) as receiver:
    seen = []
    if step == "fail":
        properties = {"text": "é", "number": 2**30, "real": 0.5, "flag": True, "id": uuid.UUID(int=7)}
        with client.get_queue_sender(queue) as sender:
            sender.send_messages(
                [
                    ServiceBusMessage(
                        body,
                        application_properties=properties,
                        subject="created",
                        content_type="text/plain",
                        correlation_id="c-1",
                        partition_key="k",
                    )
                    for body in (b"rejected \xff", b"abandoned")
                ]
            )
        message = receive(receiver)
        receiver.renew_message_lock(message)
        seen.append(describe(message))
        receiver.dead_letter_message(message, reason="NoDiscount", error_description="17 is gone")
        for _ in range(3):
            message = receive(receiver)
            receiver.abandon_message(message)
        seen.append(describe(message))
    else:
        for _ in range(2):
            message = receive(receiver)
            seen.append(describe(message))
            receiver.complete_message(message)
    print(json.dumps(seen))
