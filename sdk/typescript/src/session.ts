// What every loop does with a route: call the gateway patiently, and call a handler.
import { setTimeout as sleep } from "node:timers/promises";

import { durationMs } from "@bufbuild/protobuf/wkt";
import { type CallOptions, Code } from "@connectrpc/connect";

import type { Client } from "./client.js";
import { checkVerdict, GatewayError } from "./errors.js";
import { describe, type Failure } from "./failure.js";
import { traced } from "./trace.js";
import type * as v1 from "./v1.js";

const firstBackoffMs = 100;
const maxBackoffMs = 5_000;
/** Bounds one call, besides any long poll. */
export const callTimeoutMs = 30_000;

export interface Logger {
  warn(message: string): void;
}

export interface SessionOptions {
  client: Client;
  route: string;
  /** Stops the consumer, once the messages in hand are settled. */
  signal?: AbortSignal | undefined;
  /** Hears of outages and lost locks. The default is the console. */
  logger?: Logger | undefined;
}

type Method<Request, Response> = (request: Request, options: CallOptions) => Promise<Response>;

/** One consumer's use of a route. */
export class Session {
  readonly messages: Client["messages"];
  readonly route: string;
  readonly signal: AbortSignal;
  readonly logger: Logger;

  constructor({ client, route, signal = new AbortController().signal, logger = console }: SessionOptions) {
    this.messages = client.messages;
    this.route = route;
    this.signal = signal;
    this.logger = logger;
  }

  /** Makes a call until it succeeds, is refused, or the consumer stops. */
  async persist<Request, Response>(
    method: Method<Request, Response>,
    request: NoInfer<Request>,
    timeoutMs = callTimeoutMs,
  ): Promise<Response> {
    const { signal, logger } = this;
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

  /** Persists with a batch of one. A transient error of the item counts as one of the call. */
  ask<Request>(method: Method<Request, { verdicts: v1.Verdict[] }>, request: NoInfer<Request>): Promise<v1.Verdict> {
    return this.persist(async (_: Request, options) => {
      const [verdict] = (await method(request, options)).verdicts;
      if (!verdict) throw new GatewayError(Code.DataLoss, "the response has no verdict");
      return checkVerdict(verdict);
    }, request);
  }
}

/** Calls a handler once, in its message's trace. */
export function attemptOnce(message: v1.Message, handle: () => unknown): Promise<Failure | undefined> {
  return traced(message, handle).then(() => undefined, describe);
}

/** Waits as long as a verdict asks. */
export async function waitToRetry({ retryAfter }: v1.Verdict): Promise<void> {
  if (retryAfter) await sleep(durationMs(retryAfter));
}

export function isTransient(error: unknown): boolean {
  return error instanceof GatewayError && error.transient;
}
