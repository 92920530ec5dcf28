// Shows payloads, and what a patch does to them.

import { diff } from "../lib/diff.js";
import { h, useMemo } from "../lib/dom.js";
import { count, plural } from "../lib/format.js";
import { layOut, lineAt, withBrackets } from "../lib/json.js";

/** @typedef {import("../lib/json.js").Line} Line */
/** @typedef {import("../lib/dom.js").Content} Content */

const maxCharacters = 200_000;
const maxJsonCharacters = 4_000_000;
const maxBytes = 4096;
/** Of longer JSON, only this many first lines are drawn, and those around each failing field. */
const maxLines = 5000;
const violationContext = 10;
const diffContext = 3;

/** @param {Content[]} content */
const block = (...content) => h("pre", { class: "code", tabindex: 0 }, ...content);

/** @param {string} text */
const aside = (text) => h("span", { class: "line muted" }, text);

/** @param {string} text */
const restOf = (text) => text.length > maxCharacters && `… and ${plural(text.length - maxCharacters, "more character")}`;

/** @param {string} text */
export const textBlock = (text) => block(
  h("span", { class: "line" }, text.slice(0, maxCharacters)), text.length > maxCharacters && h("span", { class: "line muted" }, restOf(text)));

/** @param {string} text */
const layOutShort = (text) => (text.length > maxJsonCharacters ? null : layOut(text));

/**
 * @param {Line} line
 * @param {string} look
 * @param {Api.Violation[]} [violations]
 */
function drawLine({ depth, key, value, comma, pointer }, look, violations = []) {
  const kind = value.startsWith('"') ? "string" : /^[-\w]/.test(value) ? "literal" : undefined;
  return h("span", { class: `line ${look}`, tabindex: violations.length ? -1 : undefined },
    "  ".repeat(depth), key && [h("span", { class: "key" }, key), ": "],
    h("span", { class: kind }, value.slice(0, maxCharacters)), restOf(value), comma && ",",
    violations.map(({ path, message }) => h("span", { class: "violation", "data-path": path }, path === pointer ? message : `${path}: ${message}`)));
}

/**
 * Draws the wanted lines, with the brackets around them and a mark for each gap.
 * @param {Line[]} lines
 * @param {boolean[]} wanted
 * @param {(index: number) => Content} draw
 */
function drawSome(lines, wanted, draw) {
  const shown = withBrackets(lines, wanted);
  /** @type {Content[]} */
  const drawn = [];
  for (let index = 0; index < lines.length;) {
    const next = shown.indexOf(true, index);
    if (next > index) drawn.push(aside(`${"  ".repeat(lines[index].depth)}… ${plural(next - index, "line")}`));
    if (next < 0) break;
    drawn.push(draw(next));
    index = next + 1;
  }
  return block(drawn);
}

/** @param {{text: string, violations: Api.Violation[]}} props */
function Json({ text, violations }) {
  return useMemo(() => {
    const lines = layOutShort(text);
    if (!lines) return textBlock(text);
    const places = violations.map(({ path }) => lines.indexOf(lineAt(lines, path)));
    const wanted = lines.map((_, index) => index < maxLines || places.some((place) => Math.abs(place - index) <= violationContext));
    return drawSome(lines, wanted, (index) => {
      const broken = violations.filter((_, turn) => places[turn] === index);
      return drawLine(lines[index], broken.length ? "invalid" : "", broken);
    });
  }, [text, JSON.stringify(violations)]);
}

/**
 * Lays out JSON and marks the fields that break the schema. Other text is shown as it is.
 * @type {(text: string, violations?: Api.Violation[]) => Content}
 */
export const jsonBlock = (text, violations = []) => h(Json, { text, violations });

/** @param {{before: string, after: string}} props */
function Diff({ before, after }) {
  return useMemo(() => {
    const [from, to] = [layOutShort(before), layOutShort(after)];
    if (!from || !to) return textBlock(after);
    const changes = diff(from, to);
    const wanted = changes.map((_, index) =>
      changes.slice(Math.max(0, index - diffContext), index + diffContext + 1).some(({ change }) => change !== "same"));
    if (!wanted.includes(true)) return block(aside("Nothing changes in what is shown of this payload."));
    let drawn = 0;
    const fitting = wanted.map((isWanted) => isWanted && drawn++ < maxLines);
    return [
      drawSome(changes.map(({ line }) => line), fitting, (index) => drawLine(changes[index].line, changes[index].change)),
      drawn > maxLines && h("p", { class: "muted" }, `There are more changes than the ${count(maxLines)} lines that are shown.`),
    ];
  }, [before, after]);
}

/**
 * Shows the changed lines of a payload with a few around them.
 * @type {(before: string, after: string) => Content}
 */
export const diffBlock = (before, after) => h(Diff, { before, after });

/** @param {string} base64 */
export function hexBlock(base64) {
  const data = atob(base64);
  const rows = data.slice(0, maxBytes).match(/.{1,16}/gs) ?? [];
  /** @type {(value: number, digits: number) => string} */
  const hex = (value, digits) => value.toString(16).padStart(digits, "0");
  return block(
    rows.map((row, index) => h("span", { class: "line unwrapped" },
      `${hex(index * 16, 4)}  ${[...row].map((char) => hex(char.charCodeAt(0), 2)).join(" ").padEnd(47)}  ${row.replace(/[^ -~]/g, ".")}`)),
    data.length > maxBytes && aside(`… and ${plural(data.length - maxBytes, "more byte")}`));
}

/**
 * Brings a failing field into view. For a payload that is not laid out, that is the payload.
 * @param {string} path
 */
function goToField(path) {
  const mark = [...document.querySelectorAll("#payload .violation")].find((element) => element.getAttribute("data-path") === path);
  const target = mark?.parentElement ?? document.getElementById("payload");
  target?.scrollIntoView({ block: "center" });
  target?.focus({ preventScroll: true });
}

/**
 * @param {Api.Violation[]} violations
 * @param {boolean} [linked] Whether the page shows the payload, in an element with the id "payload".
 */
export const violationList = (violations, linked = false) => violations.length > 0 && h("ul", { class: "violations" },
  violations.map(({ path, message }) => {
    const name = h("code", {}, path || "payload");
    return h("li", {}, linked ? h("button", { type: "button", class: "link", onclick: () => goToField(path) }, name) : name, " ", message);
  }));
