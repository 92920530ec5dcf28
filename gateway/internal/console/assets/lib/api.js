// Calls the REST API. A call is plain data, so the one that is sent is also the one shown as curl.

import { visible } from "./dom.js";
import { token } from "./session.js";

/** @typedef {{method: string, path: string, body?: object}} Call */
/** @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Query */

/** The google.rpc.Code values that the console tells apart. */
export const Code = { notFound: 5, permissionDenied: 7, failedPrecondition: 9, aborted: 10, unavailable: 14, unauthenticated: 16 };

/** Fires "unauthenticated" when the gateway refuses the token. */
export const apiEvents = new EventTarget();

export class ApiError extends Error {
  /**
   * @param {number} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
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

/** @type {(resource: string, body?: object) => Call} */
export const post = (resource, body = {}) => ({ method: "POST", path: resource, body });

// Relative to the page, so that a proxy can serve the gateway under a prefix.
/** @param {Call} call */
const address = (call) => new URL(`v1/${call.path}`, location.href).href;

/**
 * Sends a call and returns its successful response, or throws an ApiError.
 * @param {Call} call
 * @param {AbortSignal} [signal]
 */
export async function request(call, signal) {
  const headers = new Headers();
  if (token()) headers.set("Authorization", `Bearer ${token()}`);
  if (call.body) headers.set("Content-Type", "application/json");
  const body = call.body && JSON.stringify(call.body);
  const response = await fetch(address(call), { method: call.method, headers, body, signal, cache: "no-store" }).catch(() => {
    throw new ApiError(Code.unavailable, "The gateway did not answer. Check that it is running and that you can reach it.");
  });
  if (response.ok) return response;
  if (response.status === 401) apiEvents.dispatchEvent(new Event("unauthenticated"));
  // A proxy's error page is not a google.rpc.Status.
  const status = await response.json().catch(() => ({}));
  throw new ApiError(status.code ?? Code.unavailable, status.message ?? `The server answered with status ${response.status}.`);
}

/**
 * Sends a call and returns its JSON. Payloads and 64-bit integers stay strings.
 * @template T
 * @param {Call} call
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function send(call, signal) {
  return (await request(call, signal)).json();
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
    token() && `-H "Authorization: Bearer $DLQ_TOKEN"`,
    call.body && `-H 'Content-Type: application/json'`,
    call.body && `-d ${shellQuote(visible(JSON.stringify(call.body)))}`,
  ].filter(Boolean).join(" \\\n  ");
}
