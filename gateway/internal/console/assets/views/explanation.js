// What sets a route's letters apart from its healthy messages.

import { path, search } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { filterQuery, tidy } from "../lib/filter.js";
import { count, plural } from "../lib/format.js";
import { routeLink } from "../lib/links.js";
import { useCall } from "../lib/load.js";
import { canOperate } from "../lib/roles.js";
import { show } from "../ui/loading.js";
import { button, card, chips, cluster, linkButton, muted, notice, padded, when } from "../ui/parts.js";

const panelId = "explanation";

/**
 * Only none is "0%", and only all is "100%".
 * @param {number} share
 */
function percent(share) {
  const rounded = Math.round(100 * share);
  if (rounded === 0 && share > 0) return "<1%";
  return rounded === 100 && share < 1 ? ">99%" : `${rounded}%`;
}

/**
 * @param {string} route
 * @param {Api.Segment} segment
 * @param {boolean} compared Whether there were healthy messages.
 */
function segmentItem(route, segment, compared) {
  const filter = { ...tidy(segment.filter ?? {}) };
  return h("li", { key: segment.where },
    h("strong", { class: "share" }, percent(segment.share)),
    h("div", {},
      h("a", { href: routeLink(route, "letters", filter), title: segment.where }, segment.summary),
      h("div", { class: "muted" }, plural(segment.count, "letter"),
        compared && ` · ${percent(segment.baselineShare)} of healthy messages`, " · first failed ", when(segment.firstFailureTime))),
    canOperate(route) && linkButton("Plan replay", routeLink(route, "plan", filter)));
}

/**
 * @param {string} route
 * @param {Api.Explanation} explanation
 */
const findings = (route, { summary, segments, shared, baseline, unexplained, unreadable }) => padded(
  h("p", {}, summary),
  unreadable !== "0" && notice("info", `The payload of ${plural(unreadable, "letter")} could not be read or decoded.`),
  segments.length > 0 && h("ul", { class: "findings" }, segments.map((segment) => segmentItem(route, segment, baseline !== "0"))),
  segments.length > 0 && unexplained !== "0" && muted(`In none of these: ${count(unexplained)}.`),
  shared.length > 0 && [muted("True of all of them, and perhaps of healthy messages too:"), chips(shared.map((segment) => segment.summary))]);

/**
 * It reads every letter, so it is not repeated on a timer. It goes last on a page, where a late answer moves nothing.
 * @param {{route: string, filter?: Api.Filter}} props
 */
export function Explanation({ route, filter = {} }) {
  /** @type {import("../lib/load.js").Answer<Api.GetExplanationResponse>} */
  const answer = useCall(search(path`routes/${route}/explanation`, filterQuery(filter)), { remembered: true });
  return h("div", { id: panelId, tabindex: -1 },
    card("What sets these letters apart", button("Look again", answer.reload),
      show(answer, ({ explanation }) => explanation && findings(route, explanation), "Comparing the letters…")));
}

/** For a page on which a long list comes before the explanation. */
export const jumpToExplanation = () => cluster(button("See what sets these letters apart", () => document.getElementById(panelId)?.focus()));
