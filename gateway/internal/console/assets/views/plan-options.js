// The options of a replay: their form, and the request that they make.

import { h } from "../lib/dom.js";
import { field } from "../ui/parts.js";
import { repairEditor, stepsOf } from "./repair.js";

/**
 * What is typed and chosen. It is plain data, since it is kept across a reload.
 * @typedef {{rate: string, canary: boolean, canarySize: string, canaryWatch: string, patch: string, destination: string, force: string[],
 *   repair: import("./repair.js").Draft[]}} Options
 */

/** @type {Options} */
export const noOptions = { rate: "", canary: false, canarySize: "", canaryWatch: "", patch: "", destination: "", force: [], repair: [] };

/** @type {Record<string, number>} */
const secondsIn = { ms: 0.001, s: 1, m: 60, min: 60, h: 3600 };

/** @param {string} text */
export function readRate(text) {
  const [, number, unit = "s"] = text.match(/^(\d*\.?\d+)\s*(?:\/\s*(s|m|min|h))?$/) ?? [];
  if (!number) throw new Error("Rate: give a number of letters a second, or a rate such as 10/m.");
  return Number(number) / secondsIn[unit];
}

/** @param {string} text */
function readSize(text) {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new Error("First step: give a whole number of letters.");
  return Number(text);
}

/** @param {string} text */
function readWatch(text) {
  const [, number, unit = "s"] = text.match(/^(\d*\.?\d+)\s*(ms|s|m|min|h)?$/) ?? [];
  const seconds = Number(number) * secondsIn[unit];
  if (!(seconds >= 0.001 && seconds <= 86400)) throw new Error("Watch: give a time of up to a day, such as 30s or 2m.");
  return `${seconds.toFixed(3)}s`;
}

/**
 * The options as fields of a request. It throws if one cannot be read. The patch stays text.
 * @param {Options} options
 * @returns {Api.CreateReplayRequest}
 */
export function requestOf({ rate, canary, canarySize, canaryWatch, patch, destination, force, repair }) {
  /** @type {<T>(text: string, read: (text: string) => T) => T | undefined} */
  const given = (text, read) => (text.trim() ? read(text.trim()) : undefined);
  return {
    rate: given(rate, readRate),
    canary: canary ? /** @type {Api.Canary} */ ({ size: given(canarySize, readSize), observe: given(canaryWatch, readWatch) }) : undefined,
    repair: stepsOf(repair),
    patch: given(patch, String),
    destination: given(destination, String),
    force: force.length ? force : undefined,
  };
}

/**
 * @param {Options} options
 * @param {(changes: Partial<Options>) => void} change
 */
export function optionsForm(options, change) {
  /** @param {"rate" | "canarySize" | "canaryWatch" | "patch" | "destination"} name */
  const bound = (name) => ({
    name, value: options[name], spellcheck: false, autocomplete: "off",
    oninput: (/** @type {Event} */ event) => change({ [name]: /** @type {HTMLInputElement} */ (event.currentTarget).value }),
  });
  return h("form", { class: "padded stack", onsubmit: (/** @type {Event} */ event) => event.preventDefault() },
    field("Rate", h("input", { ...bound("rate"), placeholder: "The route's limit" }), "Letters a second, or a rate such as 10/m."),
    h("label", { class: "check" },
      h("input", { name: "canary", type: "checkbox", checked: options.canary, onchange: () => change({ canary: !options.canary }) }),
      "Canary: send a few, watch, and double while they stay away"),
    options.canary && h("div", { class: "fields even" },
      field("First step", h("input", { ...bound("canarySize"), inputmode: "numeric", placeholder: "10" }), "Letters."),
      field("Watch", h("input", { ...bound("canaryWatch"), placeholder: "Automatic" }), "After each step, such as 30s.")),
    repairEditor(options.repair, (repair) => change({ repair })),
    field("Patch", h("textarea", { ...bound("patch"), class: "mono", rows: 4, placeholder: '{"currency": "EUR"}' }),
      "A JSON merge patch for each payload; null removes a field. The stored letters stay as they are."),
    field("Destination", h("input", { ...bound("destination"), placeholder: "The route's usual one" })));
}
