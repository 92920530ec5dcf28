// A route's open letters, grouped by how they failed.

import { get, path, search } from "../lib/api.js";
import { h, submitting } from "../lib/dom.js";
import { forList, states } from "../lib/filter.js";
import { age, count, label } from "../lib/format.js";
import { hereWith, routeLink } from "../lib/links.js";
import { useCall } from "../lib/load.js";
import { canOperate } from "../lib/roles.js";
import { activityCall, activityCard, sparkline } from "../ui/charts.js";
import { applyFilter, textInput } from "../ui/forms.js";
import { show } from "../ui/loading.js";
import { paged, pageToken } from "../ui/pages.js";
import { card, empty, linkButton, muted, notice, stats, unreadableNotice, warningNotices, when } from "../ui/parts.js";
import { rowLink, table } from "../ui/table.js";
import { alertLink } from "./alerts.js";
import { Explanation } from "./explanation.js";
import { groupDetail, groupTitle } from "./group.js";
import { regressionBadge } from "./group-work.js";
import { reclassifyButton } from "./reclassify.js";

/** @param {Api.Group} group */
const lettersLink = ({ route, filter }) => routeLink(route, "letters", { ...forList(filter ?? {}) });

/**
 * @param {string} route
 * @param {Api.Group[]} groups
 */
const groupTable = (route, groups) => table(groups, (group) => group.id, [
  { name: "Failure", kind: "main", cell: (group) => rowLink(lettersLink(group), [groupTitle(group), " ", regressionBadge(group)], groupDetail(group)) },
  { name: "Letters", kind: "number", cell: (group) => h("strong", {}, count(group.count)) },
  { name: "Reason", cell: (group) => [label(group.reason), h("div", { class: "detail" }, label(group.failureClass))] },
  groups.some((group) => group.assignee) && { name: "Assignee", kind: "text", cell: (group) => group.assignee || muted("–") },
  { name: "Last 24 h", kind: "wide", cell: (group) => sparkline(group.trend) },
  { name: "Last seen", cell: (group) => when(group.lastSeenTime) },
  canOperate(route) && {
    name: "Actions", kind: "actions",
    // Parked letters have no reason, since they have not failed.
    cell: (group) => (label(group.reason)
      ? linkButton("Replay", routeLink(route, "plan", { groupId: group.id }))
      : linkButton("Blockers", routeLink(route, "letters", { blocking: true }))),
  },
]);

/**
 * @param {Api.Group[]} groups
 * @param {string} by
 */
const valueTable = (groups, by) => table(groups, (group) => group.id, [
  { name: by, kind: "main", cell: (group) => rowLink(lettersLink(group), group.id || muted("No value")) },
  { name: "Letters", kind: "number", cell: (group) => h("strong", {}, count(group.count)) },
]);

/** @param {import("./route.js").Tab} tab */
function Summary({ id, query, route: { counts, oldestDeadTime } }) {
  /** @type {import("../lib/load.js").Answer<Api.GetActivityResponse>} */
  const activity = useCall(activityCall(id, query), { every: 3000 });
  /** @type {import("../lib/load.js").Answer<Api.ListAlertsResponse>} */
  const firing = useCall(get("alerts", { route: id }), { every: 3000 });
  /** @param {string} state */
  const inState = (state) => routeLink(id, "letters", { state });
  return [
    show(firing, ({ alerts: [alert, ...more] }) => alert && notice("bad",
      h("strong", {}, "Alert: "), h("a", { href: alertLink(alert) }, alert.summary),
      more.length > 0 && [" · ", h("a", { href: "#/alerts" }, `${count(more.length)} more`)])),
    stats([
      { name: "Dead", value: count(counts.dead), tone: "bad", href: inState("STATE_DEAD") },
      { name: "Oldest dead", value: oldestDeadTime ? age(oldestDeadTime) : "–" },
      { name: "In doubt", value: count(counts.inDoubt), tone: "warn", href: inState("STATE_IN_DOUBT") },
      { name: "Retrying", value: count(counts.retrying), href: inState("STATE_RETRYING") },
      { name: "Parked", value: count(counts.parked), href: inState("STATE_PARKED") },
      { name: "Discarded", value: count(counts.discarded), href: inState("STATE_DISCARDED") },
    ]),
    show(activity, (data) => activityCard(data.activity, query)),
  ];
}

/** @param {import("../lib/links.js").Page} page */
function GroupList({ id, query }) {
  const by = query.get("by");
  // Grouping by an expression reads every payload, so it is not repeated on a timer.
  /** @type {import("../lib/load.js").Answer<Api.ListGroupsResponse>} */
  const answer = useCall((by ? search : get)(path`routes/${id}/groups`, { by, pageToken: pageToken(query) }), by ? { remembered: true } : { every: 3000 });
  const form = h("form", { key: `by ${by}`, onsubmit: submitting((values) => applyFilter(hereWith({ by: values.by }))) },
    textInput("by", by, { id: "group-by", type: "search", placeholder: "Group by, e.g. payload.tenant", "aria-label": "Group by a CEL expression" }));
  const none = empty("Nothing is waiting", "This route has no open letters.", linkButton("See closed letters", routeLink(id, "letters", { state: states })));
  return card("Open letters by group", [form, canOperate(id) && reclassifyButton(id), canOperate(id) && linkButton("Replay all", routeLink(id, "plan"), "plan-replay")],
    show(answer, ({ groups, nextPageToken, totalSize, unreadable, warnings }) => [
      unreadableNotice(unreadable),
      warningNotices(warnings),
      paged({ rows: groups, nextPageToken, total: totalSize, noun: by ? "value" : "group", none: unreadable === "0" && none },
        by ? valueTable(groups, by) : groupTable(id, groups)),
    ]));
}

/** @param {import("./route.js").Tab} tab */
export const GroupsTab = (tab) => [
  h(Summary, tab),
  h(GroupList, tab),
  h(Explanation, { route: tab.id }),
];
