// Shows payloads, and what a patch does to them.

import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { diff, layOut, lineAt } from "../lib/json.js";

/** @typedef {import("../lib/json.js").Line} Line */

const maxCharacters = 200_000;
const maxBytes = 4096;
const diffContext = 3;

/** @param {import("../lib/dom.js").Content[]} content */
const block = (...content) => h("pre", { class: "code", tabindex: 0 }, ...content);

/** @param {string} text */
const aside = (text) => h("span", { class: "line muted" }, text);

/** @param {string} text */
export const textBlock = (text) => block(
  h("span", { class: "line" }, text.slice(0, maxCharacters)),
  text.length > maxCharacters && aside(`… and ${count(text.length - maxCharacters)} more characters`));

/** @param {string} text */
const layOutShort = (text) => (text.length > maxCharacters ? null : layOut(text));

/**
 * @param {Line} line
 * @param {string} look
 * @param {Api.Violation[]} [violations]
 */
function drawLine({ depth, key, value, comma, pointer }, look, violations = []) {
  const kind = value.startsWith('"') ? "string" : /^[-\w]/.test(value) ? "literal" : undefined;
  return h("span", { class: `line ${look}` },
    "  ".repeat(depth), key && [h("span", { class: "key" }, key), ": "], h("span", { class: kind }, value), comma && ",",
    violations.map(({ path, message }) => h("span", { class: "violation" }, path === pointer ? message : `${path}: ${message}`)));
}

/**
 * Lays out JSON and marks the fields that break the schema. Other text is shown as it is.
 * @param {string} text
 * @param {Api.Violation[]} [violations]
 */
export function jsonBlock(text, violations = []) {
  const lines = layOutShort(text);
  if (!lines) return textBlock(text);
  const places = violations.map(({ path }) => lineAt(lines, path));
  return block(lines.map((line) => {
    const broken = violations.filter((_, index) => places[index] === line);
    return drawLine(line, broken.length ? "invalid" : "", broken);
  }));
}

/**
 * Shows the changed lines of a payload with a few around them.
 * @param {string} before
 * @param {string} after
 */
export function diffBlock(before, after) {
  const [from, to] = [layOutShort(before), layOutShort(after)];
  if (!from || !to) return textBlock(after);
  const lines = diff(from, to);
  const shown = lines.map((_, index) =>
    lines.slice(Math.max(0, index - diffContext), index + diffContext + 1).some(({ change }) => change !== "same"));
  if (!shown.includes(true)) return block(aside("The patch changes nothing that is shown of this letter."));
  return block(lines.map(({ line, change }, index) => (shown[index] ? drawLine(line, change) : shown[index - 1] !== false && aside("…"))));
}

/** @param {string} base64 */
export function hexBlock(base64) {
  const data = atob(base64);
  const rows = data.slice(0, maxBytes).match(/.{1,16}/gs) ?? [];
  /** @type {(value: number, digits: number) => string} */
  const hex = (value, digits) => value.toString(16).padStart(digits, "0");
  return block(
    rows.map((row, index) => h("span", { class: "line unwrapped" },
      `${hex(index * 16, 4)}  ${[...row].map((char) => hex(char.charCodeAt(0), 2)).join(" ").padEnd(47)}  ${row.replace(/[^ -~]/g, ".")}`)),
    data.length > maxBytes && aside(`… and ${count(data.length - maxBytes)} more bytes`));
}

/** @param {Api.Violation[]} violations */
export const violationList = (violations) => violations.length > 0 && h("ul", { class: "violations" },
  violations.map(({ path, message }) => h("li", {}, h("code", {}, path || "payload"), " ", message)));
