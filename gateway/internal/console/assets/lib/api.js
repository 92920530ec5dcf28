// Calls the REST API. A call is plain data, so the one that is sent is also the one shown as curl.

import { visible } from "./dom.js";

/**
 * A long call can take as long as the gateway stays responsive, and tells its progress.
 * Only the call that signs in has a token. Any other has the session's cookie.
 * @typedef {{method: string, path: string, body?: object, long?: boolean, token?: string}} Call
 */
/** @typedef {Api.GetSearchProgressResponse} Progress */
/** @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Query */

/** The google.rpc.Code values that the console tells apart, and its own for a call that got no answer. */
export const Code = {
  unanswered: -1, invalidArgument: 3, notFound: 5, permissionDenied: 7, failedPrecondition: 9, aborted: 10, unauthenticated: 16,
};

/** Fires "unauthenticated" when the gateway no longer knows the caller. */
export const apiEvents = new EventTarget();

export class ApiError extends Error {
  /**
   * @param {number} code
   * @param {string} message
   * @param {{reason?: string, metadata?: Record<string, string>}[]} [details] Those of the google.rpc.Status.
   */
  constructor(code, message, details = []) {
    super(message);
    this.code = code;
    this.details = details;
  }
}

/** @type {(error: unknown, ...codes: number[]) => boolean} */
export const hasCode = (error, ...codes) => error instanceof ApiError && codes.includes(error.code);

/**
 * A template tag that escapes each value as one path segment.
 * @param {TemplateStringsArray} parts
 * @param {string[]} values
 */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/**
 * Appends a query string, leaving out null and undefined.
 * @param {string} base
 * @param {Query} query
 */
export function withQuery(base, query) {
  const params = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values ?? []].flat()) params.append(name, String(value));
  }
  return params.size ? `${base}?${params}` : base;
}

/** @type {(resource: string, query?: Query) => Call} */
export const get = (resource, query = {}) => ({ method: "GET", path: withQuery(resource, query) });

/**
 * A get that may have to read many letters.
 * @type {(resource: string, query?: Query) => Call}
 */
export const search = (resource, query) => ({ ...get(resource, query), long: true });

/** @type {(resource: string, body?: object) => Call} */
export const post = (resource, body = {}) => ({ method: "POST", path: resource, body, long: true });

// Relative to the page, so that a proxy can serve the gateway under a prefix.
/** @param {Call} call */
const address = (call) => new URL(`v1/${call.path}`, location.href).href;

/** How long the gateway may stay silent, in milliseconds. */
const patience = 10_000;
/** How long a long call may go without progress, though the gateway answers other calls. */
const longPatience = 600_000;
const firstPoll = 700;
const pollInterval = 500;

// crypto.randomUUID is missing from pages served over plain HTTP.
export const randomId = () => `console-${crypto.getRandomValues(new BigUint64Array(2)).join("-")}`;

/**
 * Asks how far a long call has come, until the signal aborts. Returns when the gateway has gone silent.
 * @param {string} searchId
 * @param {AbortSignal} signal
 * @param {(progress: Progress) => void} [onProgress]
 */
async function watch(searchId, signal, onProgress) {
  let [read, movedAt] = ["", Date.now()];
  for (let pause = firstPoll; Date.now() - movedAt < longPatience; pause = pollInterval) {
    await new Promise((resume) => setTimeout(resume, pause));
    if (signal.aborted) return;
    try {
      /** @type {Progress} */
      const progress = await send(get(path`searches/${searchId}`), signal);
      // Another replica knows nothing of this search.
      if (progress.total === "0" || progress.read === read) continue;
      [read, movedAt] = [progress.read, Date.now()];
      onProgress?.(progress);
    } catch (error) {
      if (hasCode(error, Code.unanswered)) return;
    }
  }
}

/**
 * Sends a call and reads its successful response, or throws an ApiError. It gives up on a silent gateway.
 * @template T
 * @param {Call} call
 * @param {(response: Response) => Promise<T>} read
 * @param {AbortSignal} [signal] Aborting it also stops the gateway's search.
 * @param {(progress: Progress) => void} [onProgress]
 */
export async function request(call, read, signal, onProgress) {
  const headers = new Headers();
  if (call.token) headers.set("Authorization", `Bearer ${call.token}`);
  if (call.body) headers.set("Content-Type", "application/json");
  const body = call.body && JSON.stringify(call.body);
  const attempt = new AbortController();
  const stopped = signal ? AbortSignal.any([signal, attempt.signal]) : attempt.signal;
  const timer = call.long ? undefined : setTimeout(() => attempt.abort(), patience);
  if (call.long) {
    const searchId = randomId();
    headers.set("Dlq-Search-Id", searchId);
    watch(searchId, stopped, onProgress).then(() => attempt.abort());
  }
  try {
    const response = await fetch(address(call), { method: call.method, headers, body, signal: stopped, cache: "no-store" });
    if (response.ok) return await read(response);
    throw await refusal(response);
  } catch (error) {
    if (error instanceof ApiError) throw error;
    throw new ApiError(Code.unanswered, "The gateway did not answer. Check that it is running and that you can reach it.");
  } finally {
    clearTimeout(timer);
    attempt.abort();
  }
}

/** @param {Response} response */
async function refusal(response) {
  // A proxy's error page is not a google.rpc.Status.
  const status = await response.json().catch(() => ({}));
  if (response.status === 401) apiEvents.dispatchEvent(new Event("unauthenticated"));
  return new ApiError(status.code ?? Code.unanswered, status.message ?? `The server answered with status ${response.status}.`, status.details);
}

/**
 * Sends a call and returns its JSON. Payloads and 64-bit integers stay strings.
 * @template T
 * @param {Call} call
 * @param {AbortSignal} [signal]
 * @param {(progress: Progress) => void} [onProgress]
 * @returns {Promise<T>}
 */
export function send(call, signal, onProgress) {
  return request(call, (response) => response.json(), signal, onProgress);
}

let needsToken = false;

/** @param {boolean} value Whether a call made outside the browser needs a token. */
export function setNeedsToken(value) {
  needsToken = value;
}

/** @param {string} word */
const shellQuote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/**
 * Writes a call as a command for a POSIX shell. It names the token's variable, never its value.
 * @param {Call} call
 */
export function curl(call) {
  return [
    `curl ${call.method === "GET" ? "" : `-X ${call.method} `}${shellQuote(address(call))}`,
    needsToken && `-H "Authorization: Bearer $DLQ_TOKEN"`,
    call.body && `-H 'Content-Type: application/json'`,
    call.body && `-d ${shellQuote(visible(JSON.stringify(call.body)))}`,
  ].filter(Boolean).join(" \\\n  ");
}
