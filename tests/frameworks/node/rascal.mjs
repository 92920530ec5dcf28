// A Rascal consumer that tries a message three times, then has it dead-lettered with immediateNack.
// Each line of its input is published, encrypted. It fails an order as often as $FAILURES says.
import { createInterface } from "node:readline";

import rascal from "rascal";

const { BROKER, QUEUE, FAILURES } = process.env;
let failuresLeft = Number(FAILURES);

const broker = await rascal.BrokerAsPromised.create(
  rascal.withDefaultConfig({
    encryption: { test: { key: "ab".repeat(32), ivLength: 16, algorithm: "aes-256-cbc" } },
    vhosts: {
      "/": {
        connection: { url: BROKER },
        exchanges: { "amq.topic": { assert: false } },
        queues: { [QUEUE]: { assert: false } },
        publications: { out: { exchange: "amq.topic", routingKey: "rascal.created", encryption: "test" } },
        subscriptions: { in: { queue: QUEUE } },
      },
    },
  }),
);
broker.on("error", console.error);

const subscription = await broker.subscribe("in");
subscription.on("error", console.error);
subscription.on("message", (message, body, ackOrNack) => {
  if (body === "order" && failuresLeft-- > 0) {
    console.log("FAILED", body, message.fields.routingKey);
    const error = Object.assign(new Error("no discount SPRING26"), { code: "NoDiscount" });
    ackOrNack(error, [
      { strategy: "republish", attempts: 2 },
      { strategy: "republish", immediateNack: true },
    ]);
    return;
  }
  console.log("HANDLED", body, message.fields.routingKey);
  ackOrNack();
});

for await (const line of createInterface({ input: process.stdin })) {
  const publication = await broker.publish("out", line);
  publication.on("error", console.error);
}
