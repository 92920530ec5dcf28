// Stands in for data that is on its way, or that could not be loaded.

import { Code, hasCode } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, plural, sentence } from "../lib/format.js";
import { button, empty, linkButton } from "./parts.js";

/** @typedef {import("../lib/dom.js").Content} Content */

/**
 * The console's names for the fields that people type into, by the API's.
 * @type {Record<string, string>}
 */
const fieldNames = {
  "filter.where": "Where", "filter.contains": "Search", "filter.errorType": "Error type", "filter.expression": "Group by", by: "Group by",
  patch: "Patch", destination: "Destination", note: "Note", rate: "Rate", "canary.size": "First step", "canary.observe": "Watch", pageToken: "Page",
};

/**
 * An error as a sentence.
 * @param {unknown} error
 */
export function explain(error) {
  const message = error instanceof Error ? error.message : String(error);
  const [, field, rest] = message.match(/^([\w.[\]]+): (.*)/s) ?? [];
  if (!field) return sentence(message);
  return Object.hasOwn(fieldNames, field) ? `${fieldNames[field]}: ${rest}` : message;
}

/**
 * @param {unknown} error
 * @param {() => unknown} [retry]
 */
export function problem(error, retry) {
  const title = hasCode(error, Code.notFound) ? "Not found" : hasCode(error, Code.permissionDenied) ? "You do not have access to this" : "";
  return h("div", { class: "problem", role: "alert" },
    empty(title || "This could not be loaded", explain(error),
      retry && !title ? button("Try again", retry) : linkButton("Go to the overview", "#/")));
}

/**
 * @param {import("../lib/api.js").Progress | undefined} progress
 * @param {string} [text] What to say until there is progress.
 */
export const loading = (progress, text = "Loading…") => h("div", { class: "loading", role: "status" }, progress
  ? [
    `Searched ${count(progress.read)} of ${plural(progress.total, "letter")}`,
    h("progress", { value: Number(progress.read), max: Number(progress.total), "aria-label": "Letters searched" }),
  ]
  : text);

/**
 * Draws an answer's data, or what stands in for it. Data that could not be loaded again
 * stays, and the shell says that it is stale.
 * @template T
 * @param {import("../lib/load.js").Answer<T>} answer
 * @param {(data: T) => Content} draw
 * @param {string} [waiting] What to say meanwhile.
 * @returns {Content}
 */
export function show({ data, error, busy, progress, reload }, draw, waiting) {
  if (data !== undefined) return [busy && progress && loading(progress), draw(data)];
  return error && !busy ? problem(error, reload) : loading(progress, waiting);
}
