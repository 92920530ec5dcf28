"""orders.py, for asyncio."""

import asyncio
import json
import os

from dlq import v1
from dlq_gateway import AsyncClient, AsyncConsumer, AsyncDelivery, PermanentError, check_verdict

ROUTE = "default"
ORDERS = [{"customer": "no order id"}, {"order_id": 1, "discount_code": "GONE"}, {"order_id": 2}]

client = AsyncClient(os.environ.get("DLQ_ADDRESS", "127.0.0.1:8081"), token=os.environ.get("DLQ_TOKEN"))


async def main() -> None:
    """Publish, consume and list."""
    messages = [v1.Message(text=json.dumps(order)) for order in ORDERS]
    published = await client.messages.publish(v1.PublishRequest(route=ROUTE, messages=messages))
    for verdict in published.verdicts:
        print("publish:", v1.Action.Name(check_verdict(verdict).action))

    async def handle(delivery: AsyncDelivery) -> None:
        order = json.loads(delivery.body)
        if "discount_code" in order:
            raise PermanentError(f"no discount {order['discount_code']}", v1.REASON_MISSING_ENTITY)
        print("handled order", order["order_id"])
        consumer.stop()  # A service would go on until it is signalled.

    consumer = AsyncConsumer(client, ROUTE, handle)
    await consumer.run()

    async for letter in client.all_letters(v1.ListLettersRequest(route=ROUTE, filter=v1.Filter(state=[v1.STATE_DEAD]))):
        print("dead letter:", v1.Reason.Name(letter.reason))
    await client.close()


if __name__ == "__main__":
    asyncio.run(main())
