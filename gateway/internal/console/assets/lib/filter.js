// Letter filters as they appear in the address, in the API and in words.

import { count, label, moment } from "./format.js";

export const openStates = ["DEAD", "IN_DOUBT", "RETRYING", "PARKED", "SENDING"].map((name) => `STATE_${name}`);
export const states = [...openStates, "STATE_SENT", "STATE_RESOLVED", "STATE_DISCARDED"];
export const reasons = [
  "MALFORMED_PAYLOAD", "SCHEMA_VIOLATION", "UNKNOWN_SCHEMA", "MISSING_ENTITY", "REJECTED", "TOO_LARGE", "UNROUTABLE",
  "EXPIRED", "TIMEOUT", "DEPENDENCY_UNAVAILABLE", "RATE_LIMITED", "QUEUE_OVERFLOW", "HANDLER_ERROR", "DELIVERY_LIMIT",
].map((name) => `REASON_${name}`);

const listFields = ["ids", "state", "reason"];
const textFields = ["groupId", "errorType", "since", "until", "failedSince", "failedUntil", "contains", "where"];
const viewParameters = ["page", "order"];

/**
 * Reads a filter from an address. It throws on a parameter that it does not
 * know, because dropping one would select more letters than were meant.
 * @param {URLSearchParams} query
 * @returns {Api.Filter}
 */
export function readFilter(query) {
  const names = [...new Set(query.keys())].filter((name) => !viewParameters.includes(name));
  return Object.fromEntries(names.map((name) => {
    const values = query.getAll(name);
    if (listFields.includes(name)) return [name, values];
    if (!textFields.includes(name)) throw new Error(`The address has an unknown filter, "${name}".`);
    if (values.length > 1) throw new Error(`The address gives the filter "${name}" more than once.`);
    return [name, values[0]];
  }));
}

/**
 * Limits a filter to open letters unless it names states or ids.
 * @param {Api.Filter} filter
 * @returns {Api.Filter}
 */
export const openByDefault = (filter) => (filter.ids ? filter : { state: openStates, ...filter });

/**
 * The filter as the query parameters of a list call.
 * @param {Api.Filter} filter
 */
export const filterQuery = (filter) => Object.fromEntries(Object.entries(filter).map(([name, value]) => [`filter.${name}`, value]));

/**
 * One phrase for each condition of a filter.
 * @param {Api.Filter} filter
 * @returns {string[]}
 */
export function describe({ ids = [], state = [], reason = [], groupId, errorType, since, until, failedSince, failedUntil, contains, where }) {
  /** @param {string[]} names */
  const stateIs = (names) => String(names) === String(state);
  return [
    ids.length > 5 ? `${count(ids.length)} chosen letters` : ids.map((id) => `Letter ${id}`),
    stateIs(openStates) ? "Open letters" : stateIs(states) ? "Any state" : state.map(label).join(" or "),
    reason.map(label).join(" or "),
    groupId ? `Group ${groupId}` : "",
    errorType ? `Error ${errorType}` : "",
    contains ? `Contains “${contains}”` : "",
    where ? `Where ${where}` : "",
    since ? `Since ${moment(since)}` : "",
    until ? `Until ${moment(until)}` : "",
    failedSince ? `Failed since ${moment(failedSince)}` : "",
    failedUntil ? `Failed until ${moment(failedUntil)}` : "",
  ].flat().filter(Boolean);
}
