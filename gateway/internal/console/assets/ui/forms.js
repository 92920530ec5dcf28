// The fields of a form that filters a list, and how it is applied.

import { h } from "../lib/dom.js";
import { refresh } from "../lib/load.js";

/**
 * Goes to an address. If the reader is there already, searches again.
 * @param {string} address
 */
export function applyFilter(address) {
  /** @param {string} hash */
  function meaning(hash) {
    const [pathname, query] = hash.split("?");
    const parameters = new URLSearchParams(query);
    parameters.sort();
    return `${pathname}?${parameters}`;
  }
  if (meaning(address) === meaning(location.hash)) refresh();
  else location.assign(address);
}

/**
 * A choice that applies its form at once.
 * @param {string} name
 * @param {string[][]} options Pairs of a value and its text.
 * @param {string} chosen
 * @param {string} [chosenText] For a chosen value that the options lack.
 */
export function select(name, options, chosen, chosenText = chosen) {
  const all = options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosenText]];
  /** @param {Event} event */
  const onchange = (event) => /** @type {HTMLSelectElement} */ (event.currentTarget).form?.requestSubmit();
  return h("select", { id: name, name, onchange }, all.map(([value, text]) => h("option", { key: value, value, defaultSelected: value === chosen }, text)));
}

/** @type {(name: string, value: string | null | undefined, attributes?: object) => import("../lib/dom.js").Content} */
export const textInput = (name, value, attributes) => h("input", { id: name, name, defaultValue: value ?? "", spellcheck: false, ...attributes });

/**
 * Shows an instant in local time.
 * @param {string} name
 * @param {string | null | undefined} time
 */
export function timeInput(name, time) {
  const instant = new Date(time ?? "");
  const local = new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000);
  return textInput(name, local.toJSON()?.slice(0, 19), { type: "datetime-local", step: 1 });
}

/** @param {string} value What a timeInput holds. */
export const timeOf = (value) => (value ? new Date(value).toISOString() : undefined);
