import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";

import { durationFromMs, durationMs } from "@bufbuild/protobuf/wkt";
import { type CallOptions, Code } from "@connectrpc/connect";

import type { Client } from "./client.js";
import { checkVerdict, GatewayError, PermanentError } from "./errors.js";
import * as v1 from "./v1.js";

const firstBackoffMs = 100;
const maxBackoffMs = 5_000;
/** Bounds one call, besides any long poll. */
const callTimeoutMs = 30_000;
/** The most that the gateway keeps of any part of an error. */
const maxErrorText = 32 << 10;

/** One call of a handler. */
export interface Delivery {
  readonly message: v1.Message;
  /** The payload, as from bodyOf. */
  readonly body: Buffer;
  /** Counts from 1, across inline retries and earlier deliveries. */
  readonly attempt: number;
  /** Aborts if the gateway took the message back, after which the handler's result is ignored. */
  readonly leaseLost: AbortSignal;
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
  logger?: { warn(message: string): void };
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
  const worker = new Worker(client.messages, route, handler, { signal: stop, leaseMs, waitMs, logger });
  const workers = Array.from({ length: concurrency }, () =>
    worker.run().catch((error: unknown) => {
      refused.abort(error);
    }),
  );
  await Promise.all(workers);
  refused.signal.throwIfAborted();
}

/** A handler's exception as the gateway takes it. */
interface Failure {
  error: { type: string; message: string; stack: string };
  reason: v1.Reason;
}

class Worker {
  constructor(
    private readonly messages: Client["messages"],
    private readonly route: string,
    private readonly handler: Handler,
    private readonly options: Required<Omit<ConsumeOptions, "concurrency">>,
  ) {}

  /** Leases one message at a time, so that none waits out its lease behind another. */
  async run(): Promise<void> {
    const { signal, leaseMs, waitMs, logger } = this.options;
    const request = { route: this.route, max: 1, wait: durationFromMs(waitMs), lease: durationFromMs(leaseMs) };
    while (!signal.aborted) {
      let response: v1.ReceiveResponse;
      try {
        response = await this.persist(this.messages.receive, request, Math.max(waitMs, 0) + callTimeoutMs);
      } catch (error) {
        if (isTransient(error)) return;
        throw error;
      }
      for (const delivery of response.deliveries) {
        await this.settle(delivery).catch((error: unknown) => {
          logger.warn(`a message of route ${this.route} was left unsettled and may come again: ${String(error)}`);
        });
      }
    }
  }

  private async settle({ receipt, message, attempt: deliveries }: v1.Delivery): Promise<void> {
    if (!message) throw new GatewayError(Code.DataLoss, "the delivery has no message");
    const lease = { route: this.route, receipts: [receipt] };
    for (let attempt = 1; ; attempt++) {
      const failure = await this.handle(message, deliveries + attempt - 1, lease);
      if (!failure) break;
      const { verdict } = await this.persist(this.messages.nack, { route: this.route, receipt, attempt, ...failure });
      if (verdict?.action !== v1.Action.RETRY_INLINE) return;
      await sleep(verdict.retryAfter ? durationMs(verdict.retryAfter) : 0);
      // Attempts that are each too short to extend the lease could use it up together.
      await this.persist(this.messages.extend, lease);
    }
    const { verdicts } = await this.persist(this.messages.ack, lease);
    verdicts.forEach(checkVerdict);
  }

  /** Calls the handler once, and extends the lease meanwhile. */
  private async handle(
    message: v1.Message,
    attempt: number,
    lease: { route: string; receipts: string[] },
  ): Promise<Failure | undefined> {
    const { leaseMs } = this.options;
    const lost = new AbortController();
    const extending = setInterval(() => {
      this.messages.extend(lease, { timeoutMs: Math.ceil(leaseMs) }).catch((error: unknown) => {
        if (error instanceof GatewayError && error.code === Code.NotFound) lost.abort(error);
      });
    }, leaseMs / 3);
    try {
      await this.handler({ message, body: bodyOf(message), attempt, leaseLost: lost.signal });
      return undefined;
    } catch (thrown) {
      return describe(thrown);
    } finally {
      clearInterval(extending);
    }
  }

  /** Makes a call until it succeeds, is refused, or the consumer stops. */
  private async persist<Request, Response>(
    method: (request: Request, options: CallOptions) => Promise<Response>,
    request: NoInfer<Request>,
    timeoutMs = callTimeoutMs,
  ): Promise<Response> {
    const { signal, logger } = this.options;
    for (let delay = firstBackoffMs; ; delay = Math.min(2 * delay, maxBackoffMs)) {
      try {
        return await method(request, { timeoutMs: Math.ceil(timeoutMs) });
      } catch (error) {
        if (!isTransient(error)) throw error;
        logger.warn(`the gateway is unavailable: ${String(error)}`);
        const stopped = await sleep((delay * (1 + Math.random())) / 2, false, { signal }).catch(() => true);
        if (stopped) throw error;
      }
    }
  }
}

function isTransient(error: unknown): boolean {
  return error instanceof GatewayError && error.transient;
}

function describe(thrown: unknown): Failure {
  const reason = thrown instanceof PermanentError ? thrown.reason : v1.Reason.UNSPECIFIED;
  if (!(thrown instanceof Error)) {
    return { reason, error: { type: typeof thrown, message: fit(thrown), stack: "" } };
  }
  // A subclass inherits the name "Error" unless it sets its own.
  const type = thrown.name === "Error" ? thrown.constructor.name : thrown.name;
  return { reason, error: { type: fit(type), message: fit(thrown.message), stack: fit(thrown.stack ?? "") } };
}

/** Keeps an error's own size or shape from making its report fail. */
function fit(value: unknown): string {
  return (typeof value === "string" ? value : inspect(value)).slice(0, maxErrorText);
}
