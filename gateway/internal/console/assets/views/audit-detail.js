// Puts the detail of an audit entry into words. The gateway writes it as a filter in JSON, then any options.

import { h } from "../lib/dom.js";
import { describe } from "../lib/filter.js";
import { label } from "../lib/format.js";
import { chips } from "../ui/parts.js";

/** The start of a detail, up to the brace that ends its filter. A filter has no objects inside it. */
const leadingFilter = /^\{(?:"(?:[^"\\]|\\.)*"|[^"}])*\}/;
/** The start of a filter that was too long to keep, up to its last whole field. */
const wholeFields = /^\{(?:\s*"\w+":\s*(?:"(?:[^"\\]|\\.)*"|\[[^\]]*\]|true)\s*,)*/;

/** @param {string} json */
function filterPhrases(json) {
  try {
    const phrases = describe(JSON.parse(json));
    return phrases.length ? phrases : ["All letters"];
  } catch {
    return [json];
  }
}

/** @param {string} detail */
function cutFilterPhrases(detail) {
  const fields = detail.match(wholeFields)?.[0] ?? "{";
  if (fields !== "{") return [...filterPhrases(`${fields.slice(0, -1)}}`), "And more, too long to keep"];
  return [/^\{\s*"ids"/.test(detail) ? "Many chosen letters" : "A filter too long to keep"];
}

/** @param {string} options */
const optionPhrases = (options) => options
  .replace(/^\s*redo of (\d+)/, "\nRepeats replay $1")
  .replace(/^\s*rest of (\d+)/, "\nThe rest of replay $1")
  .replace(/ force \[([A-Z_ ]*)\]/, (_, causes) => `\nOverrides: ${causes.split(" ").map(label).join(", ").toLowerCase()}`)
  .replace(/ to (.*)$/, "\nSent to $1")
  .split("\n").map((phrase) => phrase.trim()).filter(Boolean);

/** @param {string} detail */
export function auditDetail(detail) {
  if (!detail.startsWith("{")) return detail && h("div", { class: "muted" }, detail);
  const [filter] = detail.match(leadingFilter) ?? [];
  return chips(filter ? [...filterPhrases(filter), ...optionPhrases(detail.slice(filter.length))] : cutFilterPhrases(detail));
}
