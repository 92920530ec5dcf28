// Who did what, newest first.

import { search, withQuery } from "../lib/api.js";
import { h, submitting } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { AddressError, approvalLink, letterLink, replayLink, routeLink } from "../lib/links.js";
import { useCall } from "../lib/load.js";
import { visibleRoutes } from "../lib/roles.js";
import { applyFilter, select, textInput, timeInput, timeOf } from "../ui/forms.js";
import { show } from "../ui/loading.js";
import { OwnerField } from "../ui/owner.js";
import { paged, pageToken } from "../ui/pages.js";
import { empty, exactly, field, linkButton, muted, pageHead } from "../ui/parts.js";
import { table } from "../ui/table.js";
import { auditDetail } from "./audit-detail.js";

/**
 * By the action's name in the API.
 * @type {Record<string, string>}
 */
const deeds = {
  replay: "Started a replay",
  patch: "Started a replay with a patch",
  repair: "Started a replay with a repair",
  "auto_replay.stop": "A rule stopped itself",
  "auto_replay.pause": "Paused a rule",
  "auto_replay.resume": "Resumed a rule",
  "replay.pause": "Paused a replay",
  "replay.resume": "Resumed a replay",
  "replay.cancel": "Cancelled a replay",
  "replay.update": "Changed a replay's rate",
  discard: "Discarded",
  restore: "Restored",
  resolve: "Resolved",
  purge: "Purged",
  reclassify: "Reclassified",
  "group.update": "Changed a group's work",
  erase: "Erased",
  "encryption.start": "Began to use an encryption key",
  "encryption.finish": "Finished encrypting older data",
  "payload.read": "Read a raw payload",
  export: "Exported",
  import: "Imported",
  "approval.request": "Asked for approval",
  "approval.approve": "Approved a request",
  "approval.reject": "Rejected a request",
  "approval.expire": "Ended an expired request",
  sign_in: "Signed in",
  sign_out: "Signed out",
  "route.pause": "Paused the route",
  "route.resume": "Resumed the route",
};

/** The parameters that the address and the API share. */
const filterNames = ["route", "owner", "actor", "action", "noteContains", "since", "until"];

/** @param {Api.AuditEntry} entry */
function targetLink({ action, target, route }) {
  if (!target) return muted("–");
  if (action === "group.update") return h("a", { href: routeLink(route, "letters", { groupId: target }) }, "Group");
  if (action.startsWith("approval.")) return h("a", { href: approvalLink(target) }, `Request ${target}`);
  if (action.startsWith("replay") || action === "patch" || action === "repair") return h("a", { href: replayLink(target) }, `Replay ${target}`);
  return ["discard", "restore", "resolve", "purge", "payload.read"].includes(action) ? h("a", { href: letterLink(target) }, `Letter ${target}`) : target;
}

/** @param {Api.AuditEntry} entry */
function routeCell({ route, action }) {
  if (action.startsWith("sign_")) return muted("–");
  return route && route !== "-" ? h("a", { href: routeLink(route) }, route) : "All";
}

/** @param {Record<string, string>} filter */
function filterForm(filter) {
  const onsubmit = submitting((values) => {
    const chosen = { ...values, since: timeOf(values.since), until: timeOf(values.until) };
    applyFilter(withQuery("#/audit", Object.fromEntries(Object.entries(chosen).filter(([, value]) => value))));
  });
  return h("form", { class: "filters", role: "search", key: JSON.stringify(filter), onsubmit },
    h("div", { class: "fields" },
      field("Note", textInput("noteContains", filter.noteContains, { type: "search", placeholder: "Text in the note" })),
      field("Person", textInput("actor", filter.actor)),
      field("Route", select("route", [["", "Any route"], ...visibleRoutes().map((route) => [route, route])], filter.route ?? "")),
      field("Action", select("action", [["", "Any action"], ...Object.entries(deeds)], filter.action ?? ""))),
    h("div", { class: "fields even" },
      h(OwnerField, { owner: filter.owner ?? "" }),
      field("Since", timeInput("since", filter.since)),
      field("Until", timeInput("until", filter.until)),
      h("button", { id: "apply", class: "button" }, "Apply"),
      Object.keys(filter).length > 0 && linkButton("Clear", "#/audit", "quiet")));
}

/** @param {Api.AuditEntry[]} entries */
const entryTable = (entries) => table(entries, (entry) => entry.id, [
  {
    name: "Action", kind: "main",
    cell: ({ action, note, detail }) => [h("strong", {}, deeds[action] ?? action), note && ` “${note}”`, auditDetail(detail)],
  },
  { name: "Letters", kind: "number", cell: (entry) => (entry.count === "0" ? muted("–") : count(entry.count)) },
  { name: "Route", kind: "text", cell: routeCell },
  { name: "Target", cell: targetLink },
  { name: "By", kind: "text", cell: (entry) => entry.actor },
  { name: "When", cell: (entry) => exactly(entry.time) },
]);

/** @param {import("../lib/links.js").Page} page */
export function Audit({ query }) {
  const filter = Object.fromEntries([...query].filter(([name]) => name !== "page"));
  const unknown = Object.keys(filter).find((name) => !filterNames.includes(name));
  if (unknown) throw new AddressError(`The address has an unknown filter, "${unknown}".`);
  /** @type {import("../lib/load.js").Answer<Api.ListAuditEntriesResponse>} */
  const answer = useCall(search("audit", { ...filter, includeTotal: true, pageToken: pageToken(query) }), { every: 10_000 });
  const none = Object.keys(filter).length
    ? empty("No actions match", "Try fewer filters.")
    : empty("Nothing has been done yet", "Actions are recorded here whether they come from the console, the command line or the API.");
  return [
    pageHead({ title: "Audit", about: "Every replay, discard and read of a raw payload, with who did it.", actions: linkButton("Erasure and encryption", "#/privacy") }),
    filterForm(filter),
    h("section", { class: "card" }, show(answer, ({ entries, nextPageToken, totalSize }) =>
      paged({ rows: entries, nextPageToken, total: totalSize, noun: "action", none }, entryTable(entries)))),
  ];
}
