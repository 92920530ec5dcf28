/** Puts DLQ Gateway around a channel of amqplib's promise API. */
import { EventEmitter, on } from "node:events";

import type { Channel, ConsumeMessage, Message } from "amqplib";

import { decode } from "./amqp.js";
import { handle, type Received, run } from "./middleware.js";
import { Session, type SessionOptions } from "./session.js";

/** Leaves acknowledging to the middleware. What it throws is a failure, which is retried unless it is a PermanentError. */
export type Handler = (message: Message) => unknown;

export interface Options extends SessionOptions {
  channel: Channel;
  /** The route's source, which a message does not tell. */
  queue: string;
}

/** Handles the messages of a queue, and acknowledges each when the gateway says to. */
export class Middleware {
  readonly #session: Session;
  readonly #channel: Channel;
  readonly #queue: string;

  constructor({ channel, queue, ...options }: Options) {
    this.#session = new Session(options);
    this.#channel = channel;
    this.#queue = queue;
  }

  /**
   * Consumes with a prefetch of 1 until the signal aborts, then finishes the message in hand. It rejects if the channel
   * closes or the gateway refuses it. Close the channel afterwards, which gives the broker back what is unacknowledged.
   */
  async run(handler: Handler): Promise<void> {
    const { signal } = this.#session;
    const channel = this.#channel;
    // Each arrival is a message, or null for the end of the subscription.
    const inbox = new EventEmitter();
    const arrivals = on(inbox, "arrival") as AsyncIterator<[ConsumeMessage | null], undefined>;
    const end = (): boolean => inbox.emit("arrival", null);

    await channel.prefetch(1);
    const { consumerTag } = await channel.consume(this.#queue, (message) => inbox.emit("arrival", message));
    let cancelling: Promise<unknown> | undefined;
    // Cancelling at once keeps the last acknowledgement from bringing another message.
    const cancel = (): void => {
      cancelling ??= channel.cancel(consumerTag).catch(() => undefined); // The channel may be closed.
      end();
    };
    channel.once("close", end);
    signal.addEventListener("abort", cancel);
    try {
      await run(this.#session, async () => {
        const native = (await arrivals.next()).value?.[0];
        if (native) return this.#adapt(native, handler);
        if (signal.aborted) return undefined;
        throw new Error(`the channel was closed, or the broker cancelled the consumer of ${this.#queue}`);
      });
    } finally {
      channel.off("close", end);
      signal.removeEventListener("abort", cancel);
      cancel();
      await cancelling;
    }
  }

  /** Handles one message from a consumer of your own. If this rejects, it stays unacknowledged. */
  async handle(message: Message, handler: Handler): Promise<void> {
    await handle(this.#session, this.#adapt(message, handler));
  }

  #adapt(native: Message, handler: Handler): Received {
    return {
      message: decode(native, this.#queue),
      handle: () => handler(native),
      ack: () => {
        this.#channel.ack(native);
      },
    };
  }
}
