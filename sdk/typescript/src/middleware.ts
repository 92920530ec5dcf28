// The loop that the middleware of every broker shares. It imports no broker's client.
import { randomUUID } from "node:crypto";

import { Code } from "@connectrpc/connect";

import { GatewayError } from "./errors.js";
import { attemptOnce, isTransient, type Session, waitToRetry } from "./session.js";
import * as v1 from "./v1.js";

/** One message of a broker's client. */
export interface Received {
  message: v1.Message;
  handle: () => unknown;
  ack: () => unknown;
  /** Set if the broker takes the message back unless it hears of it every `ms`. */
  lock?: { ms: number; renew: () => void };
}

/** Passes a message through the gateway, and acknowledges it if the gateway says to. Rejects otherwise. */
export async function handle(session: Session, received: Received): Promise<void> {
  await processLocked(session, received);
  await received.ack();
}

/** Receives and handles messages until the consumer stops. It never goes on past one that the gateway has not settled. */
export async function run(session: Session, receive: () => Promise<Received | undefined>): Promise<void> {
  const warn = (error: unknown): void => {
    session.logger.warn(
      `a message of route ${session.route} was left unacknowledged and may come again: ${String(error)}`,
    );
  };
  while (!session.signal.aborted) {
    const received = await receive();
    if (!received) continue;
    try {
      await processLocked(session, received);
    } catch (error) {
      if (!isTransient(error)) throw error;
      warn(error);
      return;
    }
    try {
      await received.ack();
    } catch (error) {
      warn(error);
    }
  }
}

async function processLocked(session: Session, received: Received): Promise<void> {
  const { lock } = received;
  const renew = (): void => {
    try {
      lock?.renew();
    } catch (error) {
      session.logger.warn(`the lock of a message of route ${session.route} was not renewed: ${String(error)}`);
    }
  };
  const renewing = lock && setInterval(renew, lock.ms / 3);
  try {
    await process(session, received);
  } finally {
    clearInterval(renewing);
  }
}

/** Screens a message, calls its handler with any inline retries, and completes or reports it. */
async function process(session: Session, { message, handle }: Received): Promise<void> {
  const { messages, route } = session;
  let verdict: v1.Verdict | undefined = await session.ask(messages.screen, { route, messages: [message] });
  for (
    let attempt = 1;
    verdict?.action === v1.Action.PROCESS || verdict?.action === v1.Action.RETRY_INLINE;
    attempt++
  ) {
    await waitToRetry(verdict);
    const failure = await attemptOnce(message, handle);
    if (failure) {
      const report = { route, message, attempt, requestId: randomUUID(), ...failure };
      verdict = (await session.persist(messages.reportFailure, report)).verdict;
    } else {
      verdict = await session.ask(messages.complete, { route, messages: [message] });
    }
  }
  if (!verdict?.ack) throw new GatewayError(Code.FailedPrecondition, "the verdict does not allow an acknowledgement");
}
