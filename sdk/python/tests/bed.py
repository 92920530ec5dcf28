"""The routes that `go test ./tests/sdk` provides."""

import json
import os
import time
import urllib.request
from collections.abc import Callable
from typing import Any

from dlq import v1
from dlq_gateway import Client, Consumer, Delivery

ORDER = '{"order_id":1}'
PATIENCE = 120
Handler = Callable[[Delivery], object]


def post(path: str) -> Any:  # noqa: ANN401
    with urllib.request.urlopen(os.environ["DLQ_TEST_BED"] + path, b"") as response:
        return json.load(response)


def eventually(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Route:
    """A fresh route, on which a failure gets two inline retries and is then dead."""

    def __init__(self) -> None:
        route = post("/routes")
        self.name: str = route["name"]
        self.address: str = route["address"]
        self.token: str = route["token"]
        self.client = Client(self.address, token=self.token)

    def bed(self, action: str) -> bool:
        """Cut or restore the link, send an order straight to the broker, or ask whether the broker is drained."""
        return bool(post(f"/routes/{self.name}/{action}"))

    def publish(self, *bodies: str) -> None:
        """Publish text messages."""
        self.client.messages.publish(v1.PublishRequest(route=self.name, messages=[v1.Message(text=b) for b in bodies]))

    def letters(self) -> list[v1.Letter]:
        """List the letters."""
        return list(self.client.all_letters(v1.ListLettersRequest(route=self.name)))

    def consume_once(self, handler: Handler, lease: float = 30, concurrency: int = 1) -> None:
        """Run a consumer that is told to stop as its handler returns."""

        def handle(delivery: Delivery) -> object:
            try:
                return handler(delivery)
            finally:
                consumer.stop()

        consumer = Consumer(self.client, self.name, handle, lease=lease, concurrency=concurrency, wait=0.1)
        consumer.run()

    def assert_all_handled(self) -> None:
        """Check that nothing is left with the broker or the gateway."""
        assert self.bed("drained")
        assert self.letters() == []
