/** Puts DLQ Gateway around a JetStream consumer of nats.js 3. */
import { setTimeout as sleep } from "node:timers/promises";

import type { Consumer, JsMsg } from "@nats-io/jetstream";

import { handle, type Received, run } from "./middleware.js";
import { fromPlain, type Plain } from "./plain.js";
import { callTimeoutMs, Session, type SessionOptions } from "./session.js";
import * as v1 from "./v1.js";

/** The names of the errors that no later pull can cure. */
const finalErrors = [
  "ClosedConnectionError",
  "ConsumerNotFoundError",
  "DrainingConnectionError",
  "InvalidArgumentError",
  "StreamNotFoundError",
];

/** Leaves acknowledging to the middleware. What it throws is a failure, which is retried unless it is a PermanentError. */
export type Handler = (message: JsMsg) => unknown;

export interface Options extends SessionOptions {
  /** The route's source, with explicit acknowledgements. */
  consumer: Consumer;
  /** The length of a long poll, which a stop waits out. At least 1 s; the default is 5 s. */
  waitMs?: number;
}

/** Handles the messages of a consumer, keeps each in progress meanwhile, and acknowledges it when the gateway says to. */
export class Middleware {
  readonly #session: Session;
  readonly #consumer: Consumer;
  readonly #waitMs: number;

  constructor({ consumer, waitMs = 5_000, ...options }: Options) {
    this.#session = new Session(options);
    this.#consumer = consumer;
    this.#waitMs = waitMs;
  }

  /**
   * Pulls one message at a time until the signal aborts, then finishes the one in hand. A prefetched message would
   * spend its deliveries while it waits. It outlasts a restart of the server. It rejects if the consumer is deleted,
   * the connection is closed, or the gateway refuses it.
   */
  run(handler: Handler): Promise<void> {
    return run(this.#session, async () => {
      const native = await this.#pull();
      return native ? this.#adapt(native, handler) : undefined;
    });
  }

  /** Handles one message from a loop of your own. If this rejects, the server delivers it again. */
  async handle(message: JsMsg, handler: Handler): Promise<void> {
    await handle(this.#session, await this.#adapt(message, handler));
  }

  async #pull(): Promise<JsMsg | null> {
    const { logger, route, signal } = this.#session;
    try {
      return await this.#consumer.next({ expires: this.#waitMs });
    } catch (error) {
      // A pull fails alike for a consumer that is gone and for a server that is starting.
      const state = await this.#consumer.info().catch((reason: unknown) => reason);
      const final = [error, state].find((found) => found instanceof Error && finalErrors.includes(found.name));
      if (final instanceof Error) throw final;
      logger.warn(`a pull from NATS failed for route ${route}: ${String(error)}`);
      return sleep(1_000, null, { signal }).catch(() => null);
    }
  }

  async #adapt(native: JsMsg, handler: Handler): Promise<Received> {
    const { ack_wait: ackWait = 30e9, backoff = [] } = (await this.#consumer.info(true)).config;
    return {
      message: decode(native),
      handle: () => handler(native),
      ack: () => native.ackAck({ timeout: callTimeoutMs }),
      lock: { ms: Math.min(ackWait, ...backoff) / 1e6, renew: native.working.bind(native) },
    };
  }
}

/** Converts a message as the gateway's NATS driver does. */
function decode({ headers: native, data, subject, info }: JsMsg): v1.Message {
  const headers: Plain<v1.Header>[] = [];
  const origin = {
    address: subject,
    position: String(info.streamSequence),
    stream: info.stream,
    consumer: info.consumer,
  };
  const message: Plain<v1.Message> = { data, headers, origin };
  for (const name of native?.keys().sort() ?? []) {
    const values = native?.values(name) ?? [];
    const only = values.length === 1 ? values[0] : undefined;
    if (name === "Nats-Msg-Id" && only !== undefined) message.id = only || undefined;
    else if (name === "dlq-key" && only !== undefined) message.key = only;
    else if (name === "Content-Type" && only) message.contentType = only;
    else headers.push(...values.map((text) => ({ name, text })));
  }
  return fromPlain(v1.MessageSchema, message);
}
