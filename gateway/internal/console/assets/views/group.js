// One group of like failures, in a few words or as a banner.

import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { filterQuery } from "../lib/filter.js";
import { count, label } from "../lib/format.js";
import { useCall } from "../lib/load.js";
import { sparkline } from "../ui/charts.js";
import { show } from "../ui/loading.js";
import { when } from "../ui/parts.js";
import { groupWork } from "./group-work.js";

/** @param {Api.Group} group */
export const groupTitle = (group) => group.errorType || label(group.reason) || "Parked behind an earlier letter";

/** @param {Api.Group} group */
export const groupDetail = (group) => [group.path, group.pattern].filter(Boolean).join(": ");

/**
 * Describes the group of a filter, and counts all its letters in the filter's states.
 * @param {{route: string, filter: Api.Filter}} props
 */
export function GroupBanner({ route, filter: { groupId, state } }) {
  /** @type {import("../lib/load.js").Answer<Api.ListGroupsResponse>} */
  const answer = useCall(get(path`routes/${route}/groups`, filterQuery({ groupId, state })));
  return show(answer, ({ groups: [group] }) => group && [h("section", { class: "card padded group" },
    h("div", {},
      h("h2", {}, groupTitle(group)),
      h("p", { class: "mono", tabindex: groupDetail(group).length > 100 ? 0 : undefined }, groupDetail(group)),
      h("p", { class: "muted" }, label(group.reason) && `${label(group.reason)} · `, "first seen ", when(group.firstSeenTime), " · last seen ", when(group.lastSeenTime))),
    sparkline(group.trend),
    h("div", { class: "stat" }, h("span", {}, "In this group"), h("strong", {}, count(group.count)))),
  groupWork(group)]);
}
