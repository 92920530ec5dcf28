// The steps of a repair: their editor, the plan's suggestion, and how they read.

import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { button, card, cluster, field, muted, padded } from "../ui/parts.js";

/** @typedef {"set" | "rename" | "remove"} Action */
/**
 * A step as it is typed. `to` and `value` keep their text while another action is chosen.
 * @typedef {{action: Action, path: string, to: string, value: string}} Draft
 */

const maxSteps = 64;
/** @type {[Action, string][]} */
const actions = [["set", "Set"], ["rename", "Rename"], ["remove", "Remove"]];

/** @type {(step: Api.RepairStep) => Draft} */
const draftOf = ({ set, rename, remove, to, value }) => ({ action: rename ? "rename" : remove ? "remove" : "set", path: rename ?? remove ?? set ?? "", to, value });

/**
 * The steps for a request. It leaves out a blank one, and throws on one that is half typed.
 * @param {Draft[]} drafts
 */
export function stepsOf(drafts) {
  const steps = drafts.flatMap(({ action, path, to, value }, index) => {
    const rest = { set: { value: value.trim() }, rename: { to: to.trim() }, remove: {} }[action];
    const parts = [path.trim(), ...Object.values(rest)];
    if (!parts.some(Boolean)) return [];
    if (!parts.every(Boolean)) throw new Error(`Step ${index + 1} of the repair is not filled in yet.`);
    return [{ [action]: path.trim(), to: "", value: "", ...rest }];
  });
  return steps.length ? steps : undefined;
}

/**
 * @param {Draft} draft
 * @param {number} index
 * @param {(...replacements: Draft[]) => void} replace
 * @param {(() => void) | false} moveUp
 */
function stepEditor(draft, index, replace, moveUp) {
  /** @param {keyof Draft} name */
  const bound = (name) => ({
    name: `${name}${index + 1}`, value: draft[name],
    [name === "action" ? "onchange" : "oninput"]: (/** @type {Event} */ event) => replace({ ...draft, [name]: /** @type {HTMLInputElement} */ (event.currentTarget).value }),
  });
  const code = { class: "mono", spellcheck: false, autocomplete: "off", autocapitalize: "off" };
  return h("div", { class: "repair-step stack", role: "group", "aria-label": `Step ${index + 1}` },
    cluster(
      h("strong", {}, `${index + 1}.`),
      h("select", { ...bound("action"), "aria-label": "Action" }, actions.map(([value, text]) => h("option", { value }, text))),
      moveUp && button("Move up", moveUp, "quiet"),
      button("Delete", () => replace(), "quiet")),
    field("Path", h("input", { ...bound("path"), ...code, placeholder: "payload.amount" })),
    draft.action === "rename" && field("New path", h("input", { ...bound("to"), ...code, placeholder: "payload.total" })),
    draft.action === "set" && field("Value", h("textarea", { ...bound("value"), ...code, rows: 2, placeholder: "decimal(payload.amount)" })));
}

/**
 * @param {Draft[]} drafts
 * @param {(drafts: Draft[]) => void} change
 */
export function repairEditor(drafts, change) {
  /** @type {(start: number, count: number, steps: Draft[]) => void} */
  const splice = (start, count, steps) => change([...drafts.slice(0, start), ...steps, ...drafts.slice(start + count)]);
  return h("div", { class: "field repair", role: "group", "aria-label": "Repair" },
    h("span", {}, "Repair"),
    drafts.map((draft, index) => stepEditor(draft, index,
      (...replacements) => splice(index, 1, replacements),
      index > 0 && (() => splice(index - 1, 2, [draft, drafts[index - 1]])))),
    drafts.length < maxSteps && cluster(button("Add a step", () => change([...drafts, { action: "set", path: "", to: "", value: "" }]))),
    h("small", {}, drafts.length
      ? 'A path starts with payload or headers. A value is CEL, so text needs quotes: "EUR". Under payload.items[*], use item.'
      : "Set, rename or remove fields and headers as each letter is sent."));
}

/** @param {Api.RepairStep[]} steps */
export const stepList = (steps) => h("ol", { class: "steps" }, steps.map(draftOf).map(({ action, path, to, value }) => h("li", {},
  actions.find(([name]) => name === action)?.[1], " ", h("code", {}, path), action !== "remove" && [" to ", h("code", {}, to || value)])));

/**
 * @param {Api.Replay} plan
 * @param {(drafts: Draft[]) => void} take
 */
export const suggestionCard = ({ suggestedRepair, suggestedRepairFixes }, take) => suggestedRepair.length > 0 && card(
  "Suggested repair", button("Use this repair", () => take(suggestedRepair.map(draftOf)), "primary"),
  padded(
    muted(`This makes ${plural(suggestedRepairFixes, "letter")} valid. You see what it changes before anything is sent.`),
    stepList(suggestedRepair)));

/**
 * The changed headers of a preview as JSON, to compare as payloads are.
 * @type {(side: "before" | "after", changes: Api.HeaderChange[]) => string}
 */
export const headersAt = (side, changes) => JSON.stringify({ headers: Object.fromEntries(changes.map((change) => [change.name, change[side]])) });
