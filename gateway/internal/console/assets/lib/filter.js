// Letter filters as they appear in the address, in the API and in words.

import { count, label, moment } from "./format.js";
import { AddressError } from "./links.js";

export const openStates = ["DEAD", "IN_DOUBT", "RETRYING", "PARKED", "SENDING"].map((name) => `STATE_${name}`);
export const states = [...openStates, "STATE_SENT", "STATE_RESOLVED", "STATE_DISCARDED"];
export const reasons = [
  "MALFORMED_PAYLOAD", "SCHEMA_VIOLATION", "UNKNOWN_SCHEMA", "MISSING_ENTITY", "REJECTED", "TOO_LARGE", "UNROUTABLE",
  "EXPIRED", "TIMEOUT", "DEPENDENCY_UNAVAILABLE", "RATE_LIMITED", "QUEUE_OVERFLOW", "HANDLER_ERROR", "DELIVERY_LIMIT",
].map((name) => `REASON_${name}`);

const listFields = ["ids", "state", "reason"];
const textFields = ["groupId", "errorType", "since", "until", "failedSince", "failedUntil", "contains", "where", "maxId", "expression", "equals"];
const flagFields = ["blocking", "expiring"];

/**
 * Reads a filter from an address. It throws on a parameter that it does not
 * know, because dropping one would select more letters than were meant.
 * @param {URLSearchParams} query
 * @param {string[]} ownParameters Those that the page reads for itself.
 * @returns {Api.Filter}
 */
export function readFilter(query, ownParameters) {
  const names = [...new Set(query.keys())].filter((name) => !ownParameters.includes(name));
  return Object.fromEntries(names.map((name) => {
    const values = query.getAll(name);
    if (listFields.includes(name)) return [name, values];
    if (![...textFields, ...flagFields].includes(name)) throw new AddressError(`The address has an unknown filter, "${name}".`);
    if (values.length > 1) throw new AddressError(`The address gives the filter "${name}" more than once.`);
    if (textFields.includes(name)) return [name, values[0]];
    if (values[0] !== "true") throw new AddressError(`The filter "${name}" can only be "true".`);
    return [name, true];
  }));
}

/** @type {(a: string[], b: string[]) => boolean} */
const sameNames = (a, b) => String(a.toSorted()) === String(b.toSorted());

/**
 * A filter that the gateway sent, ready for an address: without its empty fields, or "all".
 * @param {Api.Filter} filter
 * @returns {Api.Filter}
 */
export const tidy = (filter) => Object.fromEntries(Object.entries(filter)
  .filter(([name, value]) => name !== "all" && value !== false && value !== null && !(Array.isArray(value) && !value.length)));

/**
 * A filter that the gateway sent, for the address of a list of letters. That shows open letters by default.
 * @param {Api.Filter} filter
 */
export function forList(filter) {
  const { state, ...rest } = tidy(filter);
  return state && !sameNames(state, openStates) ? { state, ...rest } : rest;
}

/**
 * Limits a filter to open letters unless it names states or ids. A letter that blocks others is open in any state.
 * @param {Api.Filter} filter
 * @returns {Api.Filter}
 */
export const openByDefault = (filter) => (filter.ids || filter.blocking ? filter : { state: openStates, ...filter });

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
export function describe(filter) {
  const { ids = [], state = [], reason = [], groupId, errorType, contains, where, expression, equals } = filter;
  const { blocking, expiring, since, until, failedSince, failedUntil, maxId } = filter;
  return [
    ids.length > 5 ? `${count(ids.length)} chosen letters` : ids.map((id) => `Letter ${id}`),
    sameNames(state, openStates) ? "Open letters" : sameNames(state, states) ? "Any state" : state.map(label).join(" or "),
    reason.map(label).join(" or "),
    groupId ? `Group ${groupId}` : "",
    errorType ? `Error ${errorType}` : "",
    contains ? `Contains “${contains}”` : "",
    where ? `Where ${where}` : "",
    expression ? `${expression} ${equals ? `is ${equals}` : "has no value"}` : "",
    blocking ? "Blocking parked letters" : "",
    expiring ? "Expiring soon" : "",
    since ? `Since ${moment(since)}` : "",
    until ? `Until ${moment(until)}` : "",
    failedSince ? `Failed since ${moment(failedSince)}` : "",
    failedUntil ? `Failed until ${moment(failedUntil)}` : "",
    maxId ? `Up to letter ${maxId}` : "",
  ].flat().filter(Boolean);
}
