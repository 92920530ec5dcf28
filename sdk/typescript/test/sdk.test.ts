// Tests of the installed package against the real gateway. `go test ./tests/sdk` provides both.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import {
  checkVerdict,
  Client,
  Code,
  consume,
  type ConsumeOptions,
  GatewayError,
  type Handler,
  PermanentError,
  TransientError,
  v1,
} from "@dlq-gateway/sdk";

const order = '{"order_id":1}';

async function post(path: string): Promise<unknown> {
  return (await fetch(`${process.env.DLQ_TEST_BED ?? ""}${path}`, { method: "POST" })).json();
}

async function eventually(condition: () => unknown): Promise<void> {
  while (!(await condition())) await sleep(20);
}

async function collect<T>(all: AsyncIterable<T>): Promise<T[]> {
  const items: T[] = [];
  for await (const item of all) items.push(item);
  return items;
}

function text(value: string): { body: { case: "text"; value: string } } {
  return { body: { case: "text", value } };
}

/** A fresh route, on which a failure gets two inline retries and is then dead. */
class Route {
  readonly client: Client;
  readonly stop = new AbortController();
  readonly warnings: string[] = [];

  constructor(
    readonly name: string,
    readonly address: string,
    readonly token: string,
  ) {
    this.client = new Client(address, { token });
  }

  bed(action: "cut" | "restore" | "send" | "drained"): Promise<unknown> {
    return post(`/routes/${this.name}/${action}`);
  }

  async publish(...bodies: string[]): Promise<void> {
    await this.client.messages.publish({ route: this.name, messages: bodies.map(text) });
  }

  letters(): Promise<v1.Letter[]> {
    return collect(this.client.allLetters({ route: this.name }));
  }

  consume(handler: Handler, options: ConsumeOptions = {}): Promise<void> {
    const logger = { warn: (line: string) => this.warnings.push(line) };
    return consume(this.client, this.name, handler, { signal: this.stop.signal, waitMs: 100, logger, ...options });
  }

  /** Runs a consumer that is told to stop as its handler starts. */
  consumeOnce(handler: Handler, options: ConsumeOptions = {}): Promise<void> {
    return this.consume((delivery) => {
      this.stop.abort();
      return handler(delivery);
    }, options);
  }

  async assertAllHandled(): Promise<void> {
    assert.equal(await this.bed("drained"), true);
    assert.deepEqual(await this.letters(), []);
  }
}

function routeTest(title: string, run: (route: Route) => Promise<void>): void {
  test(title, { timeout: 120_000 }, async (t) => {
    const { name, address, token } = (await post("/routes")) as Record<"name" | "address" | "token", string>;
    const route = new Route(name, address, token);
    t.after(() => {
      route.stop.abort();
      route.client.close();
    });
    await run(route);
  });
}

class DatabaseDown extends Error {}
class DiscountNotFound extends PermanentError {}

const failures: [thrown: unknown, attempts: number[], reason: v1.Reason, type: string, message: string][] = [
  [new DatabaseDown("no connection"), [1, 2, 3], v1.Reason.HANDLER_ERROR, "DatabaseDown", "no connection"],
  [new DiscountNotFound("gone", v1.Reason.MISSING_ENTITY), [1], v1.Reason.MISSING_ENTITY, "DiscountNotFound", "gone"],
  [new PermanentError("bad \udcff byte"), [1], v1.Reason.REJECTED, "PermanentError", "bad \ufffd byte"],
  [undefined, [1, 2, 3], v1.Reason.HANDLER_ERROR, "undefined", "undefined"],
];
for (const [thrown, attempts, reason, type, message] of failures) {
  routeTest(`throwing ${type} makes a letter`, async (route) => {
    const seen: number[] = [];
    await route.publish(order);
    await route.consumeOnce(({ attempt }) => {
      seen.push(attempt);
      throw thrown;
    });
    assert.deepEqual(seen, attempts);
    assert.equal(await route.bed("drained"), true);
    assert.deepEqual(
      (await route.letters()).map((letter) => [letter.state, letter.reason, letter.error?.type, letter.error?.message]),
      [[v1.State.DEAD, reason, type, message]],
    );
  });
}

routeTest("an inline retry that succeeds leaves no letter", async (route) => {
  await route.publish(order);
  await route.consumeOnce(({ attempt }) => (attempt === 1 ? Promise.reject(new Error("not yet")) : undefined));
  await route.assertAllHandled();
});

routeTest("a handler outlasts its lease and a stop", async (route) => {
  await route.publish(order);
  await route.consumeOnce(({ leaseLost }) => sleep(4_000, undefined, { signal: leaseLost }), { leaseMs: 3_000 });
  await route.assertAllHandled();
});

routeTest("handlers run side by side", async (route) => {
  let running = 0;
  await route.publish(order, order, order);
  await route.consume(
    async () => {
      running++;
      await eventually(() => running === 3);
      route.stop.abort();
    },
    { concurrency: 3 },
  );
  await route.assertAllHandled();
});

routeTest("the largest message goes both ways", async (route) => {
  const sent = order.padEnd(16 << 20);
  const unchanged: boolean[] = [];
  await route.publish(sent);
  await route.consumeOnce(({ body }) => unchanged.push(body.toString() === sent));
  assert.deepEqual(unchanged, [true]);
});

routeTest("receive and ack wait for the gateway", async (route) => {
  async function waitOutAnOutage(): Promise<void> {
    route.warnings.length = 0;
    await eventually(() => route.warnings.filter((line) => line.includes("the gateway is unavailable")).length >= 2);
    assert.equal(await route.bed("drained"), false);
    await route.bed("restore");
  }
  const handled: string[] = [];
  await route.publish(order);
  await route.bed("cut");
  const running = route.consume(
    async ({ body }) => {
      await route.bed("cut");
      handled.push(body.toString());
    },
    { leaseMs: 3_600_000 },
  );
  await waitOutAnOutage();
  await eventually(() => handled.length);
  await waitOutAnOutage();
  await eventually(() => route.bed("drained"));
  route.stop.abort();
  await running;
  assert.deepEqual(handled, [order]);
  await route.assertAllHandled();
});

routeTest("a long poll outlasts a restart", async (route) => {
  const running = route.consumeOnce(() => undefined, { waitMs: 60_000 });
  await post("/restart");
  await route.bed("send");
  await running;
  await route.assertAllHandled();
});

test("mutual TLS", async () => {
  const { address, ca, cert, key } = (await post("/tls")) as Record<"address" | "ca" | "cert" | "key", string>;
  const trusting = new Client(address, { tls: { ca, cert, key } });
  const untrusting = new Client(address, { tls: { cert, key } });
  assert.deepEqual((await trusting.routes.listRoutes({})).routes, []);
  await assert.rejects(untrusting.routes.listRoutes({}), { name: "GatewayError", message: /certificate/ });
  trusting.close();
  untrusting.close();
});

routeTest("a stop during an outage leaves the message with the broker", async (route) => {
  await route.publish(order);
  await route.consumeOnce(() => route.bed("cut"), { leaseMs: 3_600_000 });
  assert.equal(await route.bed("drained"), false);
});

routeTest("a handler hears that its lease is lost", async (route) => {
  await route.publish(order);
  await route.consumeOnce(
    async ({ leaseLost }) => {
      await route.bed("cut");
      await eventually(() => route.bed("drained"));
      await route.bed("restore");
      await eventually(() => leaseLost.aborted);
    },
    { leaseMs: 1_000 },
  );
  assert.deepEqual(
    (await route.letters()).map((letter) => [letter.state, letter.reason]),
    [[v1.State.DEAD, v1.Reason.TIMEOUT]],
  );
});

routeTest("a refusal ends the consumer", async (route) => {
  const unreached = (): never => assert.fail("the handler ran");
  for (const [token, name, code] of [
    ["wrong", route.name, Code.Unauthenticated],
    [() => Promise.resolve(`${route.token}\r\n`), "no-such-route", Code.NotFound],
  ] as const) {
    const client = new Client(route.address, { token });
    await assert.rejects(consume(client, name, unreached, { concurrency: 2 }), { name: "GatewayError", code });
    client.close();
  }
  await assert.rejects(route.consume(unreached, { concurrency: 0 }), RangeError);
});

routeTest("errors name their fields", async ({ client, name: route }) => {
  const refusal = await client.letters.listLetters({ route, pageSize: -1 }).catch((error: unknown) => error);
  assert.ok(refusal instanceof GatewayError);
  assert.deepEqual(
    [refusal.code, refusal.transient, refusal.violations.map(({ field }) => field)],
    [Code.InvalidArgument, false, ["pageSize"]],
  );

  const { verdicts } = await client.messages.batchReportFailures({ route, failures: [{ message: text(order) }, {}] });
  const [good, bad] = verdicts;
  assert.ok(good && bad);
  assert.equal(checkVerdict(good).ack, true);
  assert.throws(
    () => checkVerdict(bad),
    (error) => error instanceof GatewayError && error.code === Code.InvalidArgument && error.violations.length === 1,
  );
});

routeTest("a plain object keeps every field", async (route) => {
  const at = new Date("2026-01-02T03:04:05.678Z");
  const headers = [{ name: "n", integer: 5 }, { name: "at", time: at }, { name: "empty", text: "" }, { name: "null" }];
  const message = { id: "t1", key: "k", text: order, headers, origin: { partition: 0 } };
  const { verdict } = await route.client.messages.reportFailure({ route: route.name, message });
  const stored = (await route.client.letters.getLetter({ id: verdict?.letterId })).letter?.message;
  assert.ok(stored);
  assert.deepEqual(
    [stored.idValue.value, stored.keyValue.value, stored.body.value, stored.origin?.partition],
    ["t1", "k", order, 0],
  );
  assert.deepEqual(
    stored.headers.map(({ value }) => (value.case === "time" ? [value.value.seconds, value.value.nanos] : value.value)),
    [5n, [1767323045n, 678e6], "", undefined],
  );

  await route.client.messages.publish({
    route: route.name,
    messages: [{ ...stored, origin: {}, headers: [], id: "t2" }],
  });
  const seen: unknown[] = [];
  await route.consumeOnce(({ message, body }) => seen.push(message.idValue.value, body.toString()));
  assert.deepEqual(seen, ["t2", order]);
});

routeTest("a field that would be dropped is refused", async (route) => {
  const { client, name } = route;
  await client.messages.reportFailure({ route: name, message: { text: order } });
  const discard = (filter: unknown): Promise<unknown> =>
    client.letters.discardLetters({ route: name, filter } as never);
  const publish = (message: unknown): Promise<unknown> =>
    client.messages.publish({ route: name, messages: [message] } as never);
  for (const [call, field] of [
    [() => discard({ all: true, group_id: "g" }), "filter.group_id"],
    [() => discard({ all: true, state: v1.State.PARKED }), "filter.state"],
    [() => discard({ all: true, state: ["PARKED"] }), "filter.state"],
    [() => discard(new Map([["all", true]])), "filter"],
    [() => publish({ body: order }), "messages[0].body"],
    [() => publish({ body: { text: order } }), "messages[0].body"],
    [() => publish({ body: { case: "txt", value: order } }), "messages[0].body"],
    [() => publish({ text: order, data: Buffer.from(order) }), "messages[0].data"],
    [() => publish({ text: { order_id: 1 } }), "messages[0].text"],
    [() => publish({ text: order, headers: [{ name: "a", txt: "b" }] }), "messages[0].headers[0].txt"],
    [() => publish({ text: order, headers: [{ name: "a", time: new Date(NaN) }] }), "messages[0].headers[0].time"],
  ] as const) {
    const refusal = await call().catch((error: unknown) => error);
    assert.ok(refusal instanceof GatewayError, field);
    assert.deepEqual([refusal.code, refusal.violations[0]?.field], [Code.InvalidArgument, field]);
  }
  assert.equal(await route.bed("drained"), true);
  assert.deepEqual(
    (await route.letters()).map(({ state }) => state),
    [v1.State.DEAD],
  );
});

routeTest("a letter has the causes of an error", async (route) => {
  const coded = (code: string): Error => Object.assign(new Error(`connect ${code}`), { code, password: "hunter2" });
  const cycle = new Error("outer", { cause: new Error("inner") });
  (cycle.cause as Error).cause = cycle;
  const gone = new PermanentError("gone", v1.Reason.MISSING_ENTITY, { cause: coded("ETIMEDOUT") });
  const cases: [thrown: Error, reason: v1.Reason, message: string][] = [
    [cycle, v1.Reason.HANDLER_ERROR, "outer: inner"],
    [new Error("bill: inner", { cause: new Error("inner") }), v1.Reason.HANDLER_ERROR, "bill: inner"],
    [new Error("bill", { cause: new RangeError() }), v1.Reason.HANDLER_ERROR, "bill: RangeError"],
    [new Error("bill", { cause: "a string" }), v1.Reason.HANDLER_ERROR, "bill: a string"],
    [new AggregateError([coded("ENOTFOUND")]), v1.Reason.DEPENDENCY_UNAVAILABLE, "connect ENOTFOUND"],
    [coded("ENOENT"), v1.Reason.HANDLER_ERROR, "connect ENOENT"],
    [gone, v1.Reason.MISSING_ENTITY, "gone: connect ETIMEDOUT"],
    [
      new TransientError("later", undefined, { cause: gone }),
      v1.Reason.DEPENDENCY_UNAVAILABLE,
      "later: gone: connect ETIMEDOUT",
    ],
    [new TransientError("later", v1.Reason.REJECTED as never), v1.Reason.DEPENDENCY_UNAVAILABLE, "later"],
    [new PermanentError("never", v1.Reason.TIMEOUT as never), v1.Reason.REJECTED, "never"],
  ];
  await route.publish(...cases.map((_, id) => JSON.stringify({ order_id: id })));
  await route.consume(({ body }) => {
    const { order_id: id } = JSON.parse(body.toString()) as { order_id: number };
    if (id === cases.length - 1) route.stop.abort();
    throw cases[id]?.[0] ?? new Error("no such case");
  });
  const letters = await route.letters();
  assert.deepEqual(
    letters.map(({ reason, error }) => [reason, error?.message]),
    cases.map(([, reason, message]) => [reason, message]),
  );
  const stack = (await route.client.letters.getLetter({ id: letters[6]?.id })).letter?.error?.stack ?? "";
  assert.match(stack, /Caused by: Error: connect ETIMEDOUT/);
  assert.doesNotMatch(stack, /hunter2/);
});

routeTest("a delivery gives its trace headers", async (route) => {
  const traceparent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
  const headers = [
    { name: "Traceparent", text: traceparent },
    { name: "tenant", text: "acme" },
  ];
  await route.client.messages.publish({ route: route.name, messages: [{ text: order, headers }] });
  const seen: unknown[] = [];
  await route.consumeOnce(({ traceContext }) => seen.push(traceContext));
  assert.deepEqual(seen, [{ traceparent }]);
});

routeTest("iterators cross pages", async ({ client, name: route }) => {
  const types = ["A", "B", "C", "D", "E"];
  for (const [id, type] of types.entries()) {
    await client.messages.reportFailure({ route, message: text(JSON.stringify({ order_id: id })), error: { type } });
  }
  const letters = await collect(client.allLetters({ route, pageSize: 2 }));
  assert.deepEqual(
    letters.map((letter) => letter.error?.type),
    types,
  );
  assert.equal((await collect(client.allGroups({ route, pageSize: 2 }))).length, 5);
  assert.equal((await collect(client.allExportedLetters({ route, pageSize: 2 }))).length, 5);

  const { replay } = await client.replays.createReplay({ route, filter: { all: true } });
  assert.equal((await collect(client.allReplays({ route }))).length, 1);
  assert.equal((await collect(client.allReplayItems({ id: replay?.id, pageSize: 2 }))).length, 5);
  assert.ok((await collect(client.allAuditEntries({ route, pageSize: 1 }))).length > 1);
});
