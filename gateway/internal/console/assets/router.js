// Shows the view that the address names.

import { ApiError, Code } from "./lib/api.js";
import { fill } from "./lib/dom.js";
import { here } from "./lib/links.js";
import { problem } from "./ui/parts.js";
import { alertsView } from "./views/alerts.js";
import { auditView } from "./views/audit.js";
import { checkTab } from "./views/check.js";
import { groupsTab } from "./views/groups.js";
import { letterView } from "./views/letter.js";
import { lettersTab } from "./views/letters.js";
import { overviewView } from "./views/overview.js";
import { planView } from "./views/plan.js";
import { policyTab } from "./views/policy.js";
import { replayView } from "./views/replay.js";
import { replaysTab, replaysView } from "./views/replays.js";
import { inRoute } from "./views/route.js";

/** @typedef {(page: import("./lib/links.js").Page) => import("./lib/dom.js").Content} View */

/**
 * By address, with * for the id: the section of the top bar, the title and the view.
 * @type {Record<string, [string, string, View]>}
 */
const views = {
  "": ["routes", "Routes", overviewView],
  "routes/*": ["routes", "*", inRoute("", groupsTab)],
  "routes/*/letters": ["routes", "Letters of *", inRoute("letters", lettersTab)],
  "routes/*/replays": ["routes", "Replays of *", inRoute("replays", replaysTab)],
  "routes/*/check": ["routes", "Check of *", inRoute("check", checkTab)],
  "routes/*/policy": ["routes", "Policy of *", inRoute("policy", policyTab)],
  "routes/*/plan": ["routes", "Plan a replay of *", planView],
  "letters/*": ["routes", "Letter *", letterView],
  replays: ["replays", "Replays", replaysView],
  "replays/*": ["replays", "Replay *", replayView],
  alerts: ["alerts", "Alerts", alertsView],
  audit: ["audit", "Audit", auditView],
};

/** @param {AbortSignal} signal */
function draw(signal) {
  const { pathname, query } = here();
  const segments = pathname.split("/").slice(1).filter(Boolean);
  const pattern = segments.map((segment, index) => (index === 1 ? "*" : segment)).join("/");
  if (!Object.hasOwn(views, pattern)) throw new ApiError(Code.notFound, "The console has no page at this address.");
  const [section, title, view] = views[pattern];
  const id = decodeURIComponent(segments[1] ?? "");
  document.title = `${title.split("*").join(id)} · DLQ Gateway`;
  for (const link of document.querySelectorAll("[data-section]")) {
    link.ariaCurrent = link.getAttribute("data-section") === section ? "page" : null;
  }
  return view({ id, query, signal });
}

/**
 * Keeps main in step with the address until the signal aborts.
 * @param {HTMLElement} main
 * @param {AbortSignal} signal
 */
export function startRouter(main, signal) {
  let visit = new AbortController();
  function show() {
    const focusedId = document.activeElement?.id ?? "";
    visit.abort();
    visit = new AbortController();
    document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
    try {
      fill(main, draw(visit.signal));
    } catch (error) {
      fill(main, problem(error));
    }
    // A filter that was just submitted keeps the focus.
    (document.getElementById(focusedId) ?? main).focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  addEventListener("hashchange", show, { signal });
  signal.addEventListener("abort", () => visit.abort());
  show();
}
