// A route's open letters, grouped by how they failed.

import { get, path, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { states } from "../lib/filter.js";
import { age, count, label } from "../lib/format.js";
import { hereWith, routeLink } from "../lib/links.js";
import { canOperate } from "../lib/session.js";
import { activityCall, activityCard, sparkline } from "../ui/charts.js";
import { card, empty, linkButton, muted, notice, stats, unreadableNotice, when } from "../ui/parts.js";
import { region } from "../ui/region.js";
import { pager, rowLink, table } from "../ui/table.js";
import { getRoute } from "./route.js";

/** @param {Api.Group} group */
export const groupTitle = (group) => group.errorType || label(group.reason) || "Parked behind an earlier letter";

/** @param {Api.Group} group */
export const groupDetail = (group) => [group.path, group.pattern].filter(Boolean).join(": ");

/**
 * @param {string} route
 * @param {Api.Group[]} groups
 */
const groupTable = (route, groups) => table(groups, (group) => group.id, [
  { name: "Failure", kind: "main", cell: (group) => rowLink(routeLink(route, "letters", { groupId: group.id }), groupTitle(group), groupDetail(group)) },
  { name: "Letters", kind: "number", cell: (group) => h("strong", {}, count(group.count)) },
  { name: "Reason", cell: (group) => [label(group.reason), h("div", { class: "detail" }, label(group.failureClass))] },
  { name: "Last 24 h", kind: "wide", cell: (group) => sparkline(group.trend) },
  { name: "Last seen", cell: (group) => when(group.lastSeenTime) },
  canOperate() && { name: "Actions", kind: "actions", cell: (group) => linkButton("Replay", routeLink(route, "plan", { groupId: group.id })) },
]);

/**
 * @param {string} route
 * @param {Api.Group[]} groups
 * @param {string} by
 */
const valueTable = (route, groups, by) => table(groups, (group) => group.id, [
  {
    name: by, kind: "main",
    cell: ({ id }) => (id ? rowLink(routeLink(route, "letters", { where: `string(${by}) == ${JSON.stringify(id)}` }), id) : muted("No value")),
  },
  { name: "Letters", kind: "number", cell: (group) => h("strong", {}, count(group.count)) },
]);

/** @param {import("../lib/links.js").Page} page */
const summary = ({ id, query, signal }) => region(signal, 3000, async () => {
  /** @type {[Api.Route, {activity: Api.Activity[]}, {alerts: Api.Alert[]}]} */
  const [{ counts, oldestDeadTime }, { activity }, { alerts }] = await Promise.all(
    [getRoute(id, signal), send(activityCall(id, query), signal), send(get("alerts", { route: id }), signal)]);
  /** @param {string} state */
  const inState = (state) => routeLink(id, "letters", { state });
  const [alert] = alerts;
  return [
    alert && notice("bad", h("strong", {}, "Alert: "), alert.summary,
      alerts.length > 1 && [" ", h("a", { href: "#/alerts" }, `And ${count(alerts.length - 1)} more.`)]),
    stats([
      { name: "Dead", value: count(counts.dead), tone: "bad", href: inState("STATE_DEAD") },
      { name: "Oldest dead", value: oldestDeadTime ? age(oldestDeadTime) : "–" },
      { name: "In doubt", value: count(counts.inDoubt), tone: "warn", href: inState("STATE_IN_DOUBT") },
      { name: "Retrying", value: count(counts.retrying), href: inState("STATE_RETRYING") },
      { name: "Parked", value: count(counts.parked), href: inState("STATE_PARKED") },
      { name: "Discarded", value: count(counts.discarded), href: inState("STATE_DISCARDED") },
    ]),
    activityCard(activity, query),
  ];
});

/** @param {import("../lib/links.js").Page} page */
export function groupsTab(page) {
  const { id, query, signal } = page;
  const by = query.get("by");
  const expression = h("input", {
    id: "group-by", type: "search", value: by ?? "", placeholder: "Group by, e.g. payload.tenant", "aria-label": "Group by a CEL expression",
  });
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    location.assign(hereWith({ by: expression.value.trim() }));
  }
  const replayAll = canOperate() && linkButton("Replay all", routeLink(id, "plan"), "plan-replay");
  // Grouping by an expression reads every payload, so it is not repeated on a timer.
  return [summary(page), card("Open letters by group", [h("form", { onsubmit }, expression), replayAll], region(signal, by ? 0 : 3000, async () => {
    /** @type {Api.ListGroupsResponse} */
    const { groups, nextPageToken, unreadable } = await send(get(path`routes/${id}/groups`, { by, pageToken: query.get("page") }), signal);
    if (!groups.length) {
      return unreadableNotice(unreadable) || empty("Nothing is waiting", "This route has no open letters.", linkButton("See closed letters", routeLink(id, "letters", { state: states })));
    }
    return [unreadableNotice(unreadable), by ? valueTable(id, groups, by) : groupTable(id, groups), pager(nextPageToken)];
  }))];
}
