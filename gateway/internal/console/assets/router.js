// Shows the view that the address names.

import { h, useErrorBoundary, useLayoutEffect, useRef, useState } from "./lib/dom.js";
import { AddressError, here } from "./lib/links.js";
import { earlierPosition, restorePosition, savePosition } from "./lib/position.js";
import { problem } from "./ui/loading.js";
import { Alerts } from "./views/alerts.js";
import { Approval } from "./views/approval.js";
import { Approvals } from "./views/approvals.js";
import { Audit } from "./views/audit.js";
import { Letter } from "./views/letter.js";
import { Overview } from "./views/overview.js";
import { Plan } from "./views/plan.js";
import { Privacy } from "./views/privacy.js";
import { Replay } from "./views/replay.js";
import { Replays } from "./views/replays.js";
import { Route, routeTabs } from "./views/route.js";
import { Summary } from "./views/summary.js";

/** @typedef {(page: import("./lib/links.js").Page) => import("./lib/dom.js").Content} View */

/**
 * By address, with * for the id: the section of the top bar, the title and the view.
 * @type {Record<string, [string, string, View]>}
 */
const views = {
  "": ["routes", "Routes", Overview],
  ...Object.fromEntries(routeTabs.map(({ name, text }) => [name ? `routes/*/${name}` : "routes/*", ["routes", name ? `${text} of *` : "*", Route]])),
  "routes/*/plan": ["routes", "Plan a replay of *", Plan],
  "letters/*": ["routes", "Letter *", Letter],
  replays: ["replays", "Replays", Replays],
  "replays/*": ["replays", "Replay *", Replay],
  approvals: ["approvals", "Approvals", Approvals],
  "approvals/*": ["approvals", "Request *", Approval],
  summary: ["summary", "Summary", Summary],
  alerts: ["alerts", "Alerts", Alerts],
  audit: ["audit", "Audit", Audit],
  privacy: ["audit", "Erasure and encryption", Privacy],
};

/** The view of the present address, if it has one, and the id that the address gives it. */
function match() {
  const segments = here().pathname.split("/").slice(1).filter(Boolean);
  const pattern = segments.map((segment, index) => (index === 1 ? "*" : segment)).join("/");
  if (!Object.hasOwn(views, pattern)) return undefined;
  const [section, title, view] = views[pattern];
  try {
    return { section, title, view, id: decodeURIComponent(segments[1] ?? "") };
  } catch {
    return undefined;
  }
}

export const currentSection = () => match()?.section;

/** Returns the address, and draws the component again when that changes. */
export function useAddress() {
  const [address, setAddress] = useState(location.hash);
  useLayoutEffect(() => {
    /** @param {HashChangeEvent} event */
    function onChange(event) {
      savePosition(new URL(event.oldURL).hash);
      document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
      setAddress(location.hash);
    }
    addEventListener("hashchange", onChange);
    return () => removeEventListener("hashchange", onChange);
  }, []);
  return address;
}

/**
 * Draws a view. It keeps its state while only the parameters of the address change.
 * @param {{address: string}} props
 */
function Page({ address }) {
  const [error, clearError] = useErrorBoundary((thrown) => {
    if (!(thrown instanceof AddressError)) reportError(thrown);
  });
  useLayoutEffect(() => {
    if (error) clearError();
  }, [address]);
  const found = match();
  document.title = `${found?.title.split("*").join(found.id) ?? "Not found"} · DLQ Gateway`;
  if (!found || error) return [h("h1", {}, "This page cannot be shown"), problem(error ?? "The console has no page at this address.")];
  return h(found.view, { key: found.id, id: found.id, query: here().query });
}

/** @param {{address: string}} props */
export function Router({ address }) {
  const main = useRef(/** @type {HTMLElement | null} */ (null));
  const { pathname, query } = here();
  const place = `${pathname} ${query.get("page")}`;
  const lastPlace = useRef("");
  // Read before the page is drawn, which can replace the focused field.
  const focusedId = document.activeElement?.id ?? "";

  useLayoutEffect(() => {
    const element = /** @type {HTMLElement} */ (main.current);
    const moved = lastPlace.current !== place;
    lastPlace.current = place;
    if (moved || document.activeElement === document.body) (document.getElementById(focusedId) ?? element).focus({ preventScroll: true });
    const position = earlierPosition(address);
    if (position) return restorePosition(element, position);
    if (moved) scrollTo(0, 0);
    return undefined;
  }, [address]);
  return h("main", { class: "stack", tabindex: -1, ref: main }, h(Page, { address }));
}
