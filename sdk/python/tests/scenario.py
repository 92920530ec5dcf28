"""Python's program for the table in tests/testbed/scenariobed. Its argument names what to run."""

import asyncio
import os
import signal
import sys
import threading
import urllib.request
from collections.abc import Callable
from typing import Protocol

from opentelemetry import trace

from dlq import v1
from dlq_gateway import (
    AsyncClient,
    AsyncConsumer,
    AsyncDelivery,
    Client,
    Consumer,
    Delivery,
    PermanentError,
    TransientError,
)

ADDRESS, TOKEN, ROUTE = os.environ["DLQ_ADDRESS"], os.environ["DLQ_TOKEN"], os.environ["DLQ_ROUTE"]
URL, SOURCE = os.environ["BROKER_URL"], os.environ["BROKER_SOURCE"]
LEASE = int(os.environ["DLQ_LEASE_MS"]) / 1000
STOPPED = threading.Event()


class Stoppable(Protocol):
    """A consumer or a middleware."""

    def stop(self) -> None:
        """Ask it to return."""


def say(line: str) -> None:
    os.write(sys.stdout.fileno(), f"{line}\n".encode())


def stop_on_sigterm(consumer: Stoppable) -> None:
    def stop(*_: object) -> None:
        STOPPED.set()
        consumer.stop()
        say("stopping")

    signal.signal(signal.SIGTERM, stop)


def announce(attempt: int, body: bytes) -> None:
    say(f"handle {attempt} {trace.get_current_span().get_span_context().trace_id:032x} {body.decode()}")


def obey(command: str) -> None:
    permanent = PermanentError("no such discount", v1.REASON_MISSING_ENTITY)
    match command:
        case "ok":
            return
        case "permanent":
            raise permanent
        case "transient":
            raise TransientError("slow down", v1.REASON_RATE_LIMITED)
        case "fail" | "wrapped":
            raise RuntimeError("cannot bill") from permanent if command == "wrapped" else ValueError("ledger is closed")
    address, timeout = {"refused": ("REFUSED_ADDRESS", 60), "timeout": ("SILENT_ADDRESS", 0.05)}[command]
    try:
        urllib.request.urlopen(f"http://{os.environ[address]}", timeout=timeout)
    except OSError as error:
        raise RuntimeError("cannot bill") from error


def handle_body(body: bytes) -> None:
    announce(0, body)
    obey(input())


def consumer() -> None:
    def handle(delivery: Delivery) -> None:
        announce(delivery.attempt, delivery.body)
        command = input()
        if command != "lease":
            obey(command)
        elif delivery.lease_lost.wait():
            say("lost")

    with Client(ADDRESS, token=TOKEN) as client:
        running = Consumer(client, ROUTE, handle, lease=LEASE, wait=0.2)
        stop_on_sigterm(running)
        running.run()


async def async_consumer() -> None:
    async def handle(delivery: AsyncDelivery) -> None:
        announce(delivery.attempt, delivery.body)
        command = await asyncio.to_thread(input)
        if command != "lease":
            await asyncio.to_thread(obey, command)
        elif await delivery.lease_lost.wait():
            say("lost")

    async with AsyncClient(ADDRESS, token=TOKEN) as client:
        running = AsyncConsumer(client, ROUTE, handle, lease=LEASE, wait=0.2)
        stop_on_sigterm(running)
        await running.run()


async def rabbitmq() -> None:
    import aio_pika

    from dlq_gateway.rabbitmq import Middleware

    async with AsyncClient(ADDRESS, token=TOKEN) as client, await aio_pika.connect_robust(URL) as connection:
        channel = await connection.channel()
        queue = await channel.get_queue(SOURCE)
        running = Middleware(client, ROUTE, queue, lambda message: asyncio.to_thread(handle_body, message.body))
        stop_on_sigterm(running)
        await running.run()


async def rabbitmq_own_loop() -> None:
    import aio_pika

    from dlq_gateway.rabbitmq import Middleware

    async with AsyncClient(ADDRESS, token=TOKEN) as client, await aio_pika.connect(URL) as connection:
        queue = await (await connection.channel()).get_queue(SOURCE)
        middleware = Middleware(client, ROUTE, queue, lambda message: asyncio.to_thread(handle_body, message.body))
        stop_on_sigterm(middleware)
        while not STOPPED.is_set():
            message = await queue.get(fail=False, timeout=60)
            await (asyncio.sleep(0.05) if message is None else middleware.handle(message))


def kafka() -> None:
    from dlq_gateway.kafka import Middleware

    topic, group = SOURCE.split("/")
    # With these settings alone, the client would commit each record soon after it is polled.
    settings = {"bootstrap.servers": URL, "group.id": group, "auto.commit.interval.ms": 10}
    with Client(ADDRESS, token=TOKEN) as client:
        running = Middleware(client, ROUTE, settings, [topic], lambda record: handle_body(record.value() or b""))
        stop_on_sigterm(running)
        running.run()


def sqs(own_loop: bool) -> None:
    import boto3

    from dlq_gateway.sqs import Middleware

    aws = boto3.client(
        "sqs", endpoint_url=URL, region_name="us-east-1", aws_access_key_id="test", aws_secret_access_key="test"
    )
    url = aws.get_queue_url(QueueName=SOURCE)["QueueUrl"]
    with Client(ADDRESS, token=TOKEN) as client:
        running = Middleware(
            client, ROUTE, aws, url, lambda message: handle_body(message["Body"].encode()), visibility=LEASE, wait=1
        )
        stop_on_sigterm(running)
        if not own_loop:
            running.run()
        while not STOPPED.is_set():
            everything = {"MessageAttributeNames": ["All"], "MessageSystemAttributeNames": ["All"]}
            for message in aws.receive_message(QueueUrl=url, WaitTimeSeconds=1, **everything).get("Messages", []):
                running.handle(message)


PROGRAMS: dict[str, Callable[[], None]] = {
    "consumer": consumer,
    "asyncio": lambda: asyncio.run(async_consumer()),
    "rabbitmq": lambda: asyncio.run(rabbitmq()),
    "kafka": kafka,
    "sqs": lambda: sqs(own_loop=False),
    "sqs-own-loop": lambda: sqs(own_loop=True),
    "rabbitmq-own-loop": lambda: asyncio.run(rabbitmq_own_loop()),
}

if __name__ == "__main__":
    PROGRAMS[sys.argv[1]]()
