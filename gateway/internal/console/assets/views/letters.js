// A route's letters, narrowed by the filter in the address.

import { get, path, search } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { filterQuery, openByDefault, readFilter, states } from "../lib/filter.js";
import { count, label, plural, textOrData } from "../lib/format.js";
import { letterLink, routeLink } from "../lib/links.js";
import { useCall } from "../lib/load.js";
import { recall, remember, useRemembered } from "../lib/memory.js";
import { canOperate } from "../lib/roles.js";
import { curlButton } from "../ui/dialogs.js";
import { letterActions } from "../ui/letter-actions.js";
import { show } from "../ui/loading.js";
import { paged, pageToken } from "../ui/pages.js";
import { button, cluster, empty, linkButton, muted, notice, status, unreadableNotice, warningNotices, when } from "../ui/parts.js";
import { rowLink, table } from "../ui/table.js";
import { Explanation, jumpToExplanation } from "./explanation.js";
import { GroupBanner } from "./group.js";
import { filterForm } from "./letter-filters.js";

/** @typedef {import("../lib/load.js").Answer<Api.ListLettersResponse>} LetterPage */
/**
 * The state of each ticked letter, by its id.
 * @typedef {Record<string, string>} Ticks
 */

/**
 * The address of the list of a route's letters that the reader saw last.
 * @param {string} route
 * @returns {string}
 */
export const lastList = (route) => recall(`list ${route}`) ?? routeLink(route, "letters");

/** @param {Api.Letter} letter */
function failureOf({ error, violations: [violation], reason, blockedBy }) {
  if (blockedBy) return ["Waits behind ", h("a", { href: letterLink(blockedBy) }, `letter ${blockedBy}`)];
  const detail = error?.message || (violation && `${violation.path} ${violation.message}`);
  return [error?.type || label(reason), detail].filter(Boolean).join(": ");
}

/**
 * @param {Api.Letter[]} letters
 * @param {Api.Filter} filter
 * @param {false | ((letter: Api.Letter) => import("../lib/dom.js").Content)} tickBox
 */
const letterTable = (letters, filter, tickBox) => table(letters, (letter) => letter.id, [
  tickBox && { name: "Select", kind: "pick", cell: tickBox },
  {
    name: "Message", kind: "main",
    cell: (letter) => rowLink(letterLink(letter.id), textOrData(letter.message.id, letter.message.idData) || `Letter ${letter.id}`, failureOf(letter)),
  },
  { name: "Letter", kind: "number", cell: (letter) => letter.id },
  { name: "State", cell: (letter) => status(letter.state) },
  { name: "Reason", cell: (letter) => label(letter.reason) || muted("–") },
  { name: "Attempts", kind: "number", cell: (letter) => (letter.attempts === undefined ? muted("–") : count(letter.attempts)) },
  { name: "Failed", cell: (letter) => when(letter.lastFailureTime) },
  filter.expiring ? { name: "Expires", cell: (letter) => when(letter.expireTime) } : { name: "Arrived", cell: (letter) => when(letter.createTime) },
]);

/**
 * @param {string} route
 * @param {Api.Filter} filter
 */
function noMatch(route, filter) {
  if (filter.state || filter.ids || filter.blocking || filter.expiring) return empty("No letters match", "Try fewer filters.");
  return empty("No open letters match", "Letters that were sent, resolved or discarded are not shown.",
    linkButton("Look in every state", routeLink(route, "letters", { ...filter, state: states })));
}

/**
 * How many letters match, once that is known. A count can read every letter, so the list does not wait for it.
 * @param {string} resource
 * @param {import("../lib/api.js").Query} matching
 * @param {Api.ListLettersResponse | undefined} page
 * @param {boolean} isFirstPage
 */
function useTotal(resource, matching, page, isFirstPage) {
  const needsCount = !isFirstPage || !!page?.nextPageToken;
  /** @type {LetterPage} */
  const counted = useCall(needsCount ? search(resource, { ...matching, includeTotal: true, pageSize: 1 }) : null);
  if (!needsCount) return page?.letters.length;
  return counted.busy ? undefined : counted.data?.totalSize;
}

/** @param {{route: string, filter: Api.Filter, query: URLSearchParams}} props */
function LetterList({ route, filter, query }) {
  const resource = path`routes/${route}/letters`;
  const matching = filterQuery(openByDefault(filter));
  const call = search(resource, { ...matching, newestFirst: query.get("order") !== "oldest", pageToken: pageToken(query) });
  /** @type {LetterPage} */
  const answer = useCall(call, { remembered: true });
  const total = useTotal(resource, matching, answer.data, !pageToken(query));
  const [ticks, setTicks] = useRemembered(`ticks ${route} ${JSON.stringify(filter)}`, /** @type {Ticks} */ ({}));
  const ticked = Object.keys(ticks);

  /** @param {Api.Letter} letter */
  const tickBox = ({ id, state }) => h("input", {
    type: "checkbox", "aria-label": `Select letter ${id}`, checked: id in ticks,
    onchange: () => setTicks(id in ticks ? Object.fromEntries(Object.entries(ticks).filter(([other]) => other !== id)) : { ...ticks, [id]: state }),
  });

  /** @param {Api.Letter[]} letters */
  function toolbar(letters) {
    const all = total === undefined ? "All matching letters" : Number(total) === 1 ? "1 matching letter" : `All ${plural(total, "matching letter")}`;
    const present = total === letters.length ? letters.map(({ state }) => state) : openByDefault(filter).state ?? states;
    return h("header", { class: "toolbar" },
      cluster(h("h2", {}, ticked.length ? `${count(ticked.length)} selected` : all), ticked.length > 0 && button("Select none", () => setTicks({}), "quiet")),
      cluster(curlButton(() => call), ticked.length
        ? letterActions(route, { ids: ticked }, Object.values(ticks), () => setTicks({}))
        : letterActions(route, filter, present)));
  }

  return h("section", { class: "card" }, show(answer, ({ letters, nextPageToken, unreadable, warnings }) => [
    unreadableNotice(unreadable),
    warningNotices(warnings),
    paged({ rows: letters, nextPageToken, total, noun: "letter", none: noMatch(route, filter) },
      [toolbar(letters), letterTable(letters, filter, canOperate(route) && tickBox)]),
  ], "Searching…"));
}

/**
 * Leads to the letter whose number is searched for, in any state. The list can have many others that contain the number.
 * @param {{route: string, text: string}} props
 */
function NumberedLetter({ route, text }) {
  const [, id] = text.match(/^(?:letter )?([1-9]\d{0,17})$/i) ?? [];
  /** @type {LetterPage} */
  const { data } = useCall(id ? get(path`routes/${route}/letters`, filterQuery({ ids: [id] })) : null);
  const letter = data?.letters[0];
  return letter && notice("info", h("a", { href: letterLink(letter.id) }, `Open letter ${letter.id}`), `, which is ${label(letter.state).toLowerCase()}.`);
}

/** @param {import("./route.js").Tab} tab */
export function LettersTab({ id: route, query }) {
  const filter = readFilter(query, ["page", "order"]);
  remember(`list ${route}`, location.hash);
  return [
    filter.groupId && h(GroupBanner, { route, filter }),
    filter.groupId && jumpToExplanation(),
    filter.blocking && notice("info", "Later messages with the same key are parked behind these letters. Replay, resolve or discard a letter to let them go on."),
    String(filter.state) === "STATE_PARKED" && notice("info", "Parked letters have not failed: they wait behind a letter that has. ",
      h("a", { href: routeLink(route, "letters", { blocking: true }) }, "See the letters that block them.")),
    filterForm(route, filter, query.get("order")),
    filter.contains && h(NumberedLetter, { route, text: filter.contains }),
    h(LetterList, { route, filter, query }),
    filter.groupId && h(Explanation, { route, filter }),
  ];
}
