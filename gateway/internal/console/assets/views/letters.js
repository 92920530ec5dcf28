// A route's letters, narrowed by the filter in the address.

import { get, path, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { filterQuery, openByDefault, openStates, readFilter, states } from "../lib/filter.js";
import { count, label, textOrData } from "../lib/format.js";
import { letterLink, routeLink } from "../lib/links.js";
import { canOperate } from "../lib/session.js";
import { sparkline } from "../ui/charts.js";
import { curlButton } from "../ui/dialogs.js";
import { actionButton } from "../ui/letter-actions.js";
import { cluster, empty, linkButton, muted, status, unreadableNotice, when } from "../ui/parts.js";
import { region } from "../ui/region.js";
import { pager, rowLink, table } from "../ui/table.js";
import { groupDetail, groupTitle } from "./groups.js";
import { filterForm } from "./letter-filters.js";

/**
 * @param {string} route
 * @param {Api.Filter} filter
 * @param {AbortSignal} signal
 */
export const groupBanner = (route, filter, signal) => region(signal, 0, async () => {
  /** @type {{groups: Api.Group[]}} */
  const { groups: [group] } = await send(get(path`routes/${route}/groups`, filterQuery(filter)), signal);
  return group && h("section", { class: "card padded group" },
    h("div", {},
      h("h2", {}, groupTitle(group)),
      h("p", { class: "mono" }, groupDetail(group)),
      h("p", { class: "muted" }, `${label(group.reason)} · first seen `, when(group.firstSeenTime), " · last seen ", when(group.lastSeenTime))),
    sparkline(group.trend),
    h("div", { class: "stat" }, h("span", {}, "Letters"), h("strong", {}, count(group.count))));
});

/**
 * The actions that can apply to letters in some states.
 * @param {string} route
 * @param {Api.Filter} filter
 * @param {string[]} present The states that the letters may be in.
 */
export function letterActions(route, filter, present) {
  /** @param {string[]} wanted */
  const any = (...wanted) => canOperate() && present.some((state) => wanted.includes(state));
  const selection = () => openByDefault(filter);
  return [
    any("STATE_DISCARDED") && actionButton("restore", route, selection),
    any(...openStates, "STATE_SENT") && actionButton("resolve", route, selection),
    any(...openStates) && actionButton("discard", route, selection),
    any("STATE_DEAD", "STATE_RETRYING", "STATE_IN_DOUBT") && linkButton("Replay", routeLink(route, "plan", { ...filter }), "primary plan-replay"),
  ];
}

/** @param {Api.Letter} letter */
function failureOf({ error, violations: [violation], reason }) {
  const detail = error?.message || (violation && `${violation.path} ${violation.message}`);
  return [error?.type || label(reason), detail].filter(Boolean).join(": ");
}

/**
 * The table, under actions for the ticked letters or else for all that match.
 * @param {string} route
 * @param {Api.Filter} filter
 * @param {Api.Letter[]} letters
 * @param {import("../lib/api.js").Call} call
 */
function selectableTable(route, filter, letters, call) {
  /** @type {Set<Api.Letter>} */
  const ticked = new Set();
  const toolbar = h("header");
  function drawToolbar() {
    const chosen = [...ticked];
    fill(toolbar,
      h("h2", {}, chosen.length ? `${count(chosen.length)} selected` : "All matching letters"),
      cluster(curlButton(() => call), chosen.length
        ? letterActions(route, { ids: chosen.map(({ id }) => id) }, chosen.map(({ state }) => state))
        : letterActions(route, filter, openByDefault(filter).state ?? states)));
  }
  /** @param {Api.Letter} letter */
  const tickBox = (letter) => h("input", {
    type: "checkbox", "aria-label": `Select letter ${letter.id}`,
    onchange() {
      if (!ticked.delete(letter)) ticked.add(letter);
      drawToolbar();
    },
  });
  drawToolbar();
  return [toolbar, table(letters, (letter) => letter.id, [
    canOperate() && { name: "Select", kind: "pick", cell: tickBox },
    {
      name: "Message", kind: "main",
      cell: (letter) => rowLink(letterLink(letter.id), textOrData(letter.message.id, letter.message.idData) || `Letter ${letter.id}`, failureOf(letter)),
    },
    { name: "State", cell: (letter) => status(letter.state) },
    { name: "Reason", cell: (letter) => label(letter.reason) || muted("–") },
    { name: "Attempts", kind: "number", cell: (letter) => (letter.attempts === undefined ? muted("–") : count(letter.attempts)) },
    { name: "Failed", cell: (letter) => when(letter.lastFailureTime) },
    { name: "Arrived", cell: (letter) => when(letter.createTime) },
  ])];
}

/**
 * @param {string} route
 * @param {Api.Filter} filter
 * @param {string} nextPageToken
 */
function noMatch(route, filter, nextPageToken) {
  if (nextPageToken) return empty("No match so far", "There are more letters to search.");
  if (filter.state) return empty("No letters match", "Try fewer filters.");
  return empty("No open letters match", "Letters that were sent, resolved or discarded are not shown.",
    linkButton("Look in every state", routeLink(route, "letters", { ...filter, state: states })));
}

/** @param {import("../lib/links.js").Page} page */
export function lettersTab({ id, query, signal }) {
  const filter = readFilter(query);
  const order = query.get("order");
  const call = get(path`routes/${id}/letters`, { ...filterQuery(openByDefault(filter)), newestFirst: order !== "oldest", pageToken: query.get("page") });
  return [
    filter.groupId && groupBanner(id, filter, signal),
    filterForm(id, filter, order),
    h("section", { class: "card" }, region(signal, 0, async () => {
      /** @type {Api.ListLettersResponse} */
      const { letters, nextPageToken, unreadable } = await send(call, signal);
      return [
        unreadableNotice(unreadable),
        letters.length ? selectableTable(id, filter, letters, call) : noMatch(id, filter, nextPageToken),
        (letters.length > 0 || nextPageToken) && pager(nextPageToken),
      ];
    })),
  ];
}
