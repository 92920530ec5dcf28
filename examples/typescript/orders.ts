// Publishes three orders to a bare `dlq serve`, consumes the two that pass the schema, and lists the dead letters.
// DLQ_ADDRESS and DLQ_TOKEN pick another gateway.
import { checkVerdict, Client, consume, type Delivery, PermanentError, v1 } from "@dlq-gateway/sdk";

interface Order {
  order_id: number;
  discount_code?: string;
}

const route = "default";
const client = new Client(process.env.DLQ_ADDRESS, { token: process.env.DLQ_TOKEN });

const orders = [{ customer: "no order id" }, { order_id: 1, discount_code: "GONE" }, { order_id: 2 }];
const { verdicts } = await client.messages.publish({
  route,
  messages: orders.map((order) => ({ text: JSON.stringify(order) })),
});
for (const verdict of verdicts) {
  console.log(`publish: ACTION_${v1.Action[checkVerdict(verdict).action]}`);
}

const stop = new AbortController();

function handle({ body }: Delivery): void {
  const order = JSON.parse(body.toString()) as Order;
  if (order.discount_code) {
    throw new PermanentError(`no discount ${order.discount_code}`, v1.Reason.MISSING_ENTITY);
  }
  console.log("handled order", order.order_id);
  stop.abort(); // A service would go on until it is signalled.
}

await consume(client, route, handle, { signal: stop.signal });

for await (const letter of client.allLetters({ route, filter: { state: [v1.State.DEAD] } })) {
  console.log(`dead letter: REASON_${v1.Reason[letter.reason]}`);
}
client.close();
