// Describes whatever a handler threw for the gateway.
import { inspect } from "node:util";

import { Code, ConnectError } from "@connectrpc/connect";

import { GatewayError, PermanentError, TransientError } from "./errors.js";
import { Reason } from "./v1.js";

/** The most that the gateway keeps of any part of an error. */
const maxText = 32 << 10;
const maxChain = 16;

// The codes are those of Node.js and of its fetch.
const timeoutCodes = new Set<unknown>([
  "ETIMEDOUT",
  "ESOCKETTIMEDOUT",
  "ERR_SOCKET_CONNECTION_TIMEOUT",
  "UND_ERR_BODY_TIMEOUT",
  "UND_ERR_CONNECT_TIMEOUT",
  "UND_ERR_HEADERS_TIMEOUT",
]);
const connectionCodes = new Set<unknown>([
  "EAI_AGAIN",
  "ECONNABORTED",
  "ECONNREFUSED",
  "ECONNRESET",
  "EHOSTDOWN",
  "EHOSTUNREACH",
  "ENETDOWN",
  "ENETUNREACH",
  "ENOTFOUND",
  "EPIPE",
  "UND_ERR_SOCKET",
]);

/** A handler's exception as the gateway takes it. */
export interface Failure {
  error: { type: string; message: string; stack: string };
  reason: Reason;
}

export function describe(thrown: unknown): Failure {
  const chain = chainOf(thrown);
  let message = messageOf(thrown);
  for (const cause of chain.slice(1)) {
    const part = messageOf(cause) || typeOf(cause);
    if (!message.includes(part)) message = message ? `${message}: ${part}` : part;
  }
  // inspect() would also print an error's properties, which can hold credentials.
  const stack = chain.flatMap((link) => (isError(link) && link.stack ? [fit(link.stack)] : [])).join("\nCaused by: ");
  return { reason: reasonOf(chain), error: { type: typeOf(thrown), message: fit(message), stack: fit(stack) } };
}

/** The reason of the outermost permanent or transient error, or else the one that the chain implies. */
function reasonOf(chain: unknown[]): Reason {
  const marked = chain.find((link) => link instanceof PermanentError || link instanceof TransientError);
  return marked?.reason ?? chain.filter(isError).map(impliedReason).find(Boolean) ?? Reason.UNSPECIFIED;
}

function impliedReason(error: Error & { code?: unknown }): Reason {
  const { name, code } = error;
  const isGrpc = error instanceof GatewayError || error instanceof ConnectError || "metadata" in error;
  // axios reports its own timeout as an aborted connection.
  const axiosTimeout = name === "AxiosError" && code === "ECONNABORTED";
  if (name === "TimeoutError" || timeoutCodes.has(code) || axiosTimeout || (isGrpc && code === Code.DeadlineExceeded)) {
    return Reason.TIMEOUT;
  }
  if (connectionCodes.has(code) || (isGrpc && code === Code.Unavailable)) return Reason.DEPENDENCY_UNAVAILABLE;
  return Reason.UNSPECIFIED;
}

/** An error, its causes and the members of its aggregates, outermost first. */
function chainOf(thrown: unknown): unknown[] {
  const chain = [thrown];
  for (const link of chain) {
    if (!isError(link)) continue;
    const members: unknown[] = "errors" in link && Array.isArray(link.errors) ? link.errors.filter(isError) : [];
    for (const inner of [...members, link.cause]) {
      if (inner !== undefined && inner !== null && chain.length < maxChain && !chain.includes(inner)) chain.push(inner);
    }
  }
  return chain;
}

/** The tag also finds an error of another realm, as under Jest or in a vm. */
function isError(value: unknown): value is Error {
  return value instanceof Error || Object.prototype.toString.call(value) === "[object Error]";
}

function typeOf(thrown: unknown): string {
  if (!isError(thrown)) return typeof thrown;
  // A subclass inherits the name "Error" unless it sets its own.
  return fit(thrown.name === "Error" ? thrown.constructor.name : thrown.name);
}

function messageOf(thrown: unknown): string {
  return fit(isError(thrown) ? thrown.message : thrown);
}

/** Keeps an error's own size, shape or lone surrogates from making its report fail. */
function fit(value: unknown): string {
  return Buffer.from((typeof value === "string" ? value : inspect(value)).slice(0, maxText)).toString();
}
