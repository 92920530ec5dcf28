// TypeScript's program for the table in tests/testbed/scenariobed. Its argument names what to run.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import { Client, consume, PermanentError, TransientError, v1 } from "@dlq-gateway/sdk";
import { context, propagation, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { W3CTraceContextPropagator } from "@opentelemetry/core";

context.setGlobalContextManager(new AsyncLocalStorageContextManager());
propagation.setGlobalPropagator(new W3CTraceContextPropagator());

const env = (name: string): string => process.env[name] ?? "";
const client = new Client(env("DLQ_ADDRESS"), { token: env("DLQ_TOKEN") });
const route = env("DLQ_ROUTE");
const input = createInterface(process.stdin);
const commands = input[Symbol.asyncIterator]();

const stop = new AbortController();
const { signal } = stop;
process.on("SIGTERM", () => {
  stop.abort();
  console.log("stopping");
});

async function callLedger(address: string, timeoutMs: number): Promise<void> {
  await fetch(`http://${address}`, { signal: AbortSignal.timeout(timeoutMs) }).catch((cause: unknown) => {
    throw new Error("cannot bill", { cause });
  });
}

async function handle(body: string, attempt = 0, leaseLost?: AbortSignal): Promise<void> {
  console.log(`handle ${String(attempt)} ${trace.getSpanContext(context.active())?.traceId ?? "-"} ${body}`);
  const permanent = new PermanentError("no such discount", v1.Reason.MISSING_ENTITY);
  switch ((await commands.next()).value) {
    case "ok":
      return;
    case "fail":
      throw new Error("cannot bill", { cause: new Error("ledger is closed") });
    case "permanent":
      throw permanent;
    case "wrapped":
      throw new Error("cannot bill", { cause: permanent });
    case "transient":
      throw new TransientError("slow down", v1.Reason.RATE_LIMITED);
    case "refused":
      return callLedger(env("REFUSED_ADDRESS"), 60_000);
    case "timeout":
      return callLedger(env("SILENT_ADDRESS"), 50);
    case "lease":
      if (leaseLost && !leaseLost.aborted) await once(leaseLost, "abort");
      console.log("lost");
      return;
    default:
      throw new Error("unknown command");
  }
}

const [kind = "", ownLoop] = (process.argv[2] ?? "").split(/(-own-loop)/);

const programs: Record<string, () => Promise<void>> = {
  consumer: () =>
    consume(client, route, ({ body, attempt, leaseLost }) => handle(body.toString(), attempt, leaseLost), {
      signal,
      leaseMs: Number(env("DLQ_LEASE_MS")),
      waitMs: 200,
    }),

  async nats() {
    const { connect } = await import("@nats-io/transport-node");
    const { jetstream } = await import("@nats-io/jetstream");
    const { Middleware } = await import("@dlq-gateway/sdk/nats");
    const connection = await connect({ servers: env("BROKER_URL") });
    const [stream = "", name] = env("BROKER_SOURCE").split("/");
    const consumer = await jetstream(connection, { timeout: 60_000 }).consumers.get(stream, name);
    const middleware = new Middleware({ client, route, consumer, signal, waitMs: 1_000 });
    if (!ownLoop) await middleware.run((message) => handle(message.string()));
    while (!signal.aborted) {
      const message = await consumer.next({ expires: 1_000 });
      if (message) await middleware.handle(message, () => handle(message.string()));
    }
    await connection.close();
  },

  async rabbitmq() {
    const { connect } = await import("amqplib");
    const { Middleware } = await import("@dlq-gateway/sdk/amqplib");
    const connection = await connect(env("BROKER_URL"));
    const channel = await connection.createChannel();
    const queue = env("BROKER_SOURCE");
    const middleware = new Middleware({ client, route, channel, queue, signal });
    if (!ownLoop) await middleware.run(({ content }) => handle(content.toString()));
    while (!signal.aborted) {
      const message = await channel.get(queue);
      await (message ? middleware.handle(message, ({ content }) => handle(content.toString())) : sleep(50));
    }
    await channel.close();
    await connection.close();
  },
};

await programs[kind]?.();
client.close();
input.close();
process.stdin.destroy();
