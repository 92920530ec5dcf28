// A part of the page that loads its own data and keeps it fresh.

import { fill, h, morph } from "../lib/dom.js";
import { explain, notice, problem } from "./parts.js";

const changes = new EventTarget();

/** Reloads every region, after an action. */
export function refresh() {
  changes.dispatchEvent(new Event("change"));
}

/**
 * Shows what draw returns until the signal aborts. With an interval it draws
 * again that long after each answer, while the tab is in view, and a failure
 * leaves the last good content under a warning.
 * @param {AbortSignal} signal
 * @param {number} interval In milliseconds; 0 draws only on refresh.
 * @param {() => Promise<import("../lib/dom.js").Content>} draw
 */
export function region(signal, interval, draw) {
  const warning = h("div", { class: "stack" });
  const body = h("div", { class: "stack" }, h("div", { class: "loading", role: "status" }, "Loading…"));
  let latest = 0;
  let timer = 0;
  let drawn = false;

  async function load() {
    clearTimeout(timer);
    const turn = ++latest;
    const outcome = await draw().then((content) => ({ content }), (error) => ({ error }));
    if (signal.aborted || turn !== latest) return;
    if ("content" in outcome) {
      fill(warning);
      if (interval && drawn) morph(body, h("div", {}, outcome.content));
      else fill(body, outcome.content);
      drawn = true;
    } else if (drawn) {
      morph(warning, h("div", {}, notice("warn", h("strong", {}, "This may be out of date. "), explain(outcome.error))));
    } else {
      morph(body, h("div", {}, problem(outcome.error, load)));
    }
    if (interval) timer = setTimeout(() => document.hidden || load(), interval);
  }

  signal.addEventListener("abort", () => clearTimeout(timer));
  changes.addEventListener("change", load, { signal });
  if (interval) document.addEventListener("visibilitychange", () => document.hidden || load(), { signal });
  load();
  return h("div", { class: "stack region" }, warning, body);
}
