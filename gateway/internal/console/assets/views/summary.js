// The groups that are new, back again, cleared or oldest, across routes.

import { search } from "../lib/api.js";
import { h, submitting, useMemo } from "../lib/dom.js";
import { states } from "../lib/filter.js";
import { count } from "../lib/format.js";
import { AddressError, hereWith, routeLink } from "../lib/links.js";
import { useCall } from "../lib/load.js";
import { applyFilter, select } from "../ui/forms.js";
import { show } from "../ui/loading.js";
import { OwnerField } from "../ui/owner.js";
import { card, field, muted, padded, pageHead, when } from "../ui/parts.js";
import { rowLink, table } from "../ui/table.js";
import { groupDetail, groupTitle } from "./group.js";

const periods = [["1", "24 hours"], ["7", "7 days"], ["30", "30 days"]];

/** @param {Api.Group} group */
const groupLink = ({ route, id, count: waiting }) => routeLink(route, "letters", { groupId: id, state: waiting === "0" ? states : undefined });

/**
 * @param {string} title
 * @param {string} timeName
 * @param {(group: Api.Group) => Api.Time | undefined} timeOf
 * @param {Api.GroupList} [list]
 */
const part = (title, timeName, timeOf, { groups, totalSize } = { groups: [], totalSize: "0" }) => card(`${title} (${count(totalSize)})`,
  groups.length < Number(totalSize) && muted(`The first ${count(groups.length)}`),
  groups.length === 0 ? padded(muted("None.")) : table(groups, (group) => `${group.route} ${group.id}`, [
    { name: "Failure", kind: "main", cell: (group) => rowLink(groupLink(group), groupTitle(group), groupDetail(group)) },
    { name: "Route", kind: "text", cell: (group) => group.route },
    { name: "Waiting", kind: "number", cell: (group) => count(group.count) },
    { name: "Assignee", kind: "text", cell: (group) => group.assignee || muted("–") },
    { name: timeName, cell: (group) => when(timeOf(group)) },
  ]));

/** @param {import("../lib/links.js").Page} page */
export function Summary({ query }) {
  const [owner, days] = [query.get("owner") ?? "", query.get("days") ?? "7"];
  if (!/^[1-9]\d{0,3}$/.test(days)) throw new AddressError(`"${days}" is not a number of days.`);
  const since = useMemo(() => new Date(Date.now() - Number(days) * 86_400_000).toISOString(), [days]);
  /** @type {import("../lib/load.js").Answer<Api.GetSummaryResponse>} */
  const answer = useCall(search("summary", { owner: owner || undefined, since }), { every: 30_000 });
  return [
    pageHead({ title: "Summary", about: "What is new, what came back, what was cleared and what has waited longest." }),
    h("form", { class: "filters", key: `${owner} ${days}`, onsubmit: submitting((values) => applyFilter(hereWith(values))) },
      h("div", { class: "fields even" }, h(OwnerField, { owner }), field("Period", select("days", periods, days, `${days} days`)))),
    show(answer, (summary) => [
      part("Regressions", "Last seen", (group) => group.lastSeenTime, summary.regressions),
      part("New", "First seen", (group) => group.firstSeenTime, summary.newGroups),
      part("Cleared", "Cleared", (group) => group.clearTime, summary.clearedGroups),
      part("Oldest", "Waiting since", (group) => group.oldestTime, summary.oldestGroups),
    ]),
  ];
}
