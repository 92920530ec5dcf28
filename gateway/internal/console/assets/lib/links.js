// The console's addresses. They live in the fragment, so the server has one page to serve.

import { path, withQuery } from "./api.js";

/** @typedef {import("./api.js").Query} Query */

/**
 * What a view is given: the route, letter or replay that the address names, and its parameters.
 * @typedef {{id: string, query: URLSearchParams}} Page
 */

/** Says that an address is mistyped. A view throws it, and the router shows it. */
export class AddressError extends Error {}

/** @type {(route: string, tab?: string, query?: Query) => string} */
export const routeLink = (route, tab = "", query = {}) => withQuery(path`#/routes/${route}` + (tab && `/${tab}`), query);

/** @param {string} id */
export const letterLink = (id) => path`#/letters/${id}`;

/** @param {string} id */
export const replayLink = (id) => path`#/replays/${id}`;

/** @param {string} id */
export const approvalLink = (id) => path`#/approvals/${id}`;

/** Splits the present address. */
export function here() {
  const [pathname, ...query] = (location.hash || "#/").split("?");
  return { pathname, query: new URLSearchParams(query.join("?")) };
}

/**
 * The present address, on its first page, with some parameters changed. An empty value removes one.
 * @param {Record<string, string | undefined>} changes
 */
export function hereWith(changes) {
  const { pathname, query } = here();
  if (!("page" in changes)) query.delete("page");
  for (const [name, value] of Object.entries(changes)) {
    if (value) query.set(name, value);
    else query.delete(name);
  }
  return query.size ? `${pathname}?${query}` : pathname;
}
