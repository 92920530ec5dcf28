"""Publishes three orders to a bare `dlq serve`, consumes the two that pass the schema, and lists the dead letters.

DLQ_ADDRESS and DLQ_TOKEN pick another gateway.
"""

import json
import os

from dlq import v1
from dlq_gateway import Client, Consumer, Delivery, PermanentError, check_verdict

ROUTE = "default"
ORDERS = [{"customer": "no order id"}, {"order_id": 1, "discount_code": "GONE"}, {"order_id": 2}]


def main(client: Client) -> None:
    """Publish, consume and list."""
    messages = [v1.Message(text=json.dumps(order)) for order in ORDERS]
    for verdict in client.messages.publish(v1.PublishRequest(route=ROUTE, messages=messages)).verdicts:
        print("publish:", v1.Action.Name(check_verdict(verdict).action))

    def handle(delivery: Delivery) -> None:
        order = json.loads(delivery.body)
        if "discount_code" in order:
            raise PermanentError(f"no discount {order['discount_code']}", v1.REASON_MISSING_ENTITY)
        print("handled order", order["order_id"])
        consumer.stop()  # A service would go on until it is signalled.

    consumer = Consumer(client, ROUTE, handle)
    consumer.run()

    for letter in client.all_letters(v1.ListLettersRequest(route=ROUTE, filter=v1.Filter(state=[v1.STATE_DEAD]))):
        print("dead letter:", v1.Reason.Name(letter.reason))


if __name__ == "__main__":
    with Client(os.environ.get("DLQ_ADDRESS", "127.0.0.1:8081"), token=os.environ.get("DLQ_TOKEN")) as gateway:
        main(gateway)
