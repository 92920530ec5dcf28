// Plans a replay, and starts exactly the one that is on the screen.

import { Code, hasCode, path, post, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { describe, readFilter } from "../lib/filter.js";
import { label, plural } from "../lib/format.js";
import { replayLink, routeLink } from "../lib/links.js";
import { freeze } from "../lib/selection.js";
import { curlButton } from "../ui/dialogs.js";
import { button, card, chips, cluster, columns, explain, field, notice, padded, pageHead } from "../ui/parts.js";
import { canForce } from "../ui/skips.js";
import { groupBanner } from "./letters.js";
import { planSummary } from "./plan-summary.js";

const typingPause = 400;

// crypto.randomUUID is missing from pages served over plain HTTP.
const newRequestId = () => `console-${crypto.getRandomValues(new BigUint64Array(2)).join("-")}`;

/** @param {(event: Event) => void} oninput */
function optionsForm(oninput) {
  const rate = h("input", { name: "rate", type: "number", min: 0, step: "any", placeholder: "The route's limit" });
  const canary = h("input", { name: "canary", type: "checkbox" });
  const patch = h("textarea", { name: "patch", class: "mono", rows: 4, spellcheck: "false", placeholder: '{"currency": "EUR"}' });
  const destination = h("input", { name: "destination", placeholder: "The route's usual one", spellcheck: "false" });
  const element = h("form", { class: "padded stack", oninput, onsubmit: (event) => event.preventDefault() },
    field("Letters a second", rate),
    h("label", { class: "check" }, canary, "Start with a few, and speed up while none comes back"),
    field("Patch", patch, "A JSON merge patch for each payload; null removes a field. The stored letters stay as they are."),
    field("Destination", destination));
  /** Returns undefined when a field is invalid, after saying which. The patch stays text. */
  const read = () => (element.reportValidity() ? {
    rate: rate.valueAsNumber || undefined,
    canary: canary.checked ? {} : undefined,
    patch: patch.value.trim() || undefined,
    destination: destination.value.trim() || undefined,
  } : undefined);
  return { element, read };
}

/** @param {import("../lib/links.js").Page} page */
export function planView({ id: route, query, signal }) {
  const chosen = readFilter(query);
  const resource = path`routes/${route}/replays`;
  /** @type {Set<string>} */
  const forced = new Set();
  const options = optionsForm(() => replan(typingPause));
  const summary = h("div", { class: "stack" }, h("div", { class: "loading", role: "status" }, "Checking every letter…"));
  const failure = h("div", { class: "stack" });
  const note = h("input", { name: "note", maxlength: 1024, autocomplete: "off", placeholder: "Why, for the audit log", "aria-label": "Note" });
  const start = h("button", { class: "button primary" }, "Start replay");
  const asCurl = curlButton(startCall);
  /** The request behind the plan on the screen. Trying it again keeps its id, so it cannot start twice. */
  let approved = {};
  let planning = new AbortController();
  let timer = 0;

  function startCall() {
    return post(resource, { ...approved, note: note.value || undefined });
  }

  /** @param {string} cause */
  function toggleForce(cause) {
    if (!forced.delete(cause)) forced.add(cause);
    replan(0);
  }

  /** @param {number} delay */
  function replan(delay) {
    planning.abort();
    planning = new AbortController();
    start.disabled = asCurl.disabled = true;
    summary.ariaBusy = "true";
    clearTimeout(timer);
    timer = setTimeout(plan, delay, AbortSignal.any([signal, planning.signal]));
  }

  /** @param {AbortSignal} wanted Aborts when the options change again. */
  async function plan(wanted) {
    const settings = options.read();
    if (!settings) return;
    try {
      const request = { filter: await freeze(route, chosen), ...settings, force: forced.size ? [...forced] : undefined };
      /** @type {{replay: Api.Replay}} */
      const { replay } = await send(post(resource, { ...request, validateOnly: true }), wanted);
      approved = { ...request, expectedCount: replay.counts.selected, requestId: newRequestId() };
      fill(summary,
        planSummary(replay, (cause) => canForce(cause) && button("Send anyway", () => toggleForce(cause))),
        [...forced].map((cause) => notice("bad", cluster(`The check “${label(cause)}” is overridden.`, button("Undo", () => toggleForce(cause))))));
      start.disabled = asCurl.disabled = replay.counts.pending === "0";
      fill(start, start.disabled ? "Nothing to send" : `Replay ${plural(replay.counts.pending, "letter")}`);
    } catch (error) {
      if (wanted.aborted) return;
      fill(summary, notice("bad", cluster(explain(error), button("Plan again", () => replan(0)))));
    }
    summary.ariaBusy = null;
  }

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    const submitted = planning;
    start.disabled = true;
    try {
      /** @type {{replay: Api.Replay}} */
      const { replay } = await send(startCall());
      location.assign(replayLink(replay.id));
    } catch (error) {
      const stale = hasCode(error, Code.failedPrecondition, Code.aborted);
      fill(failure, notice("bad", stale && h("strong", {}, "Nothing was sent, and the plan was made again. "), explain(error)));
      if (stale) replan(0);
      else if (submitted === planning) start.disabled = false;
    }
  }

  replan(0);
  return [
    pageHead({
      title: "Plan a replay",
      trail: [["Routes", "#/"], [route, routeLink(route)], ["Letters", routeLink(route, "letters", { ...chosen })]],
      about: "Nothing is sent until you start it. Letters that arrive after the plan is made are left out.",
      actions: chips(Object.keys(chosen).length ? describe(chosen) : ["Every dead, retrying and in-doubt letter"]),
    }),
    columns(
      [
        chosen.groupId && groupBanner(route, chosen, signal),
        summary,
        h("form", { class: "card start", onsubmit }, padded(failure, cluster(note, asCurl, start))),
      ],
      card("Options", null, options.element)),
  ];
}
