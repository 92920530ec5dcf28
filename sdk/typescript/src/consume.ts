import { setMaxListeners } from "node:events";

import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";

import type { Client } from "./client.js";
import { GatewayError } from "./errors.js";
import type { Failure } from "./failure.js";
import { attemptOnce, callTimeoutMs, isTransient, type Logger, Session, waitToRetry } from "./session.js";
import { traceHeaders } from "./trace.js";
import * as v1 from "./v1.js";

/** One call of a handler. */
export interface Delivery {
  readonly message: v1.Message;
  /** The payload, as from bodyOf. */
  readonly body: Buffer;
  /** Counts from 1, across inline retries and earlier deliveries. */
  readonly attempt: number;
  /** Aborts if the gateway took the message back, after which the handler's result is ignored. */
  readonly leaseLost: AbortSignal;
  /** The message's traceparent, tracestate and baggage. OpenTelemetry already has them as its active context. */
  readonly traceContext: Readonly<Record<string, string>>;
}

/** Whatever a handler throws is a failure, which the route's policy retries unless it is a PermanentError. */
export type Handler = (delivery: Delivery) => unknown;

export interface ConsumeOptions {
  /** Stops the consumer, once the messages in hand are settled. */
  signal?: AbortSignal;
  /** How many messages are handled at once. The default is 1. */
  concurrency?: number;
  /** How soon the gateway notices that this process died. It is extended while a handler runs. The default is 30 s. */
  leaseMs?: number;
  /** The length of a long poll, which a stop waits out. The default is 5 s. */
  waitMs?: number;
  /** Hears of outages and lost leases. The default is the console. */
  logger?: Logger;
}

/** Returns a payload, whether it travels as text or as data. A null body is empty; see `message.body.case`. */
export function bodyOf(message: v1.Message): Buffer {
  return Buffer.from(message.body.value ?? "");
}

/**
 * Handles a route's messages until `options.signal` aborts, then finishes those in hand. While the gateway is away
 * it backs off, and the broker keeps whatever is unsettled. It rejects with a GatewayError if the gateway refuses
 * it, as for an unknown route or a wrong token.
 */
export async function consume(
  client: Client,
  route: string,
  handler: Handler,
  { signal, concurrency = 1, leaseMs = 30_000, waitMs = 5_000, logger = console }: ConsumeOptions = {},
): Promise<void> {
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    throw new RangeError("concurrency must be a whole number from 1");
  }
  const refused = new AbortController();
  const stop = signal ? AbortSignal.any([signal, refused.signal]) : refused.signal;
  setMaxListeners(concurrency, stop);
  const worker = new Worker(new Session({ client, route, signal: stop, logger }), handler, leaseMs, waitMs);
  const workers = Array.from({ length: concurrency }, () =>
    worker.run().catch((error: unknown) => {
      refused.abort(error);
    }),
  );
  await Promise.all(workers);
  refused.signal.throwIfAborted();
}

class Worker {
  constructor(
    private readonly session: Session,
    private readonly handler: Handler,
    private readonly leaseMs: number,
    private readonly waitMs: number,
  ) {}

  /** Leases one message at a time, so that none waits out its lease behind another. */
  async run(): Promise<void> {
    const { session, leaseMs, waitMs } = this;
    const { messages, route, signal, logger } = session;
    const request = { route, max: 1, wait: durationFromMs(waitMs), lease: durationFromMs(leaseMs) };
    while (!signal.aborted) {
      let response: v1.ReceiveResponse;
      try {
        response = await session.persist(messages.receive, request, Math.max(waitMs, 0) + callTimeoutMs);
      } catch (error) {
        if (isTransient(error)) return;
        throw error;
      }
      for (const delivery of response.deliveries) {
        await this.settle(delivery).catch((error: unknown) => {
          logger.warn(`a message of route ${route} was left unsettled and may come again: ${String(error)}`);
        });
      }
    }
  }

  private async settle({ receipt, message, attempt: deliveries }: v1.Delivery): Promise<void> {
    if (!message) throw new GatewayError(Code.DataLoss, "the delivery has no message");
    const { session } = this;
    const { messages, route } = session;
    const lease = { route, receipts: [receipt] };
    for (let attempt = 1; ; attempt++) {
      const failure = await this.handle(message, deliveries + attempt - 1, lease);
      if (!failure) break;
      const { verdict } = await session.persist(messages.nack, { route, receipt, attempt, ...failure });
      if (verdict?.action !== v1.Action.RETRY_INLINE) return;
      await waitToRetry(verdict);
      // Attempts that are each too short to extend the lease could use it up together.
      await session.persist(messages.extend, lease);
    }
    await session.ask(messages.ack, lease);
  }

  /** Calls the handler once, and extends the lease meanwhile. */
  private async handle(
    message: v1.Message,
    attempt: number,
    lease: { route: string; receipts: string[] },
  ): Promise<Failure | undefined> {
    const lost = new AbortController();
    const extending = setInterval(() => {
      this.session.messages.extend(lease, { timeoutMs: Math.ceil(this.leaseMs) }).catch((error: unknown) => {
        if (error instanceof GatewayError && error.code === Code.NotFound) lost.abort(error);
      });
    }, this.leaseMs / 3);
    const delivery = {
      message,
      body: bodyOf(message),
      attempt,
      leaseLost: lost.signal,
      traceContext: traceHeaders(message),
    };
    try {
      return await attemptOnce(message, () => this.handler(delivery));
    } finally {
      clearInterval(extending);
    }
  }
}
