// Who did what, newest first.

import { get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { letterLink, replayLink, routeLink } from "../lib/links.js";
import { empty, muted, pageHead, when } from "../ui/parts.js";
import { region } from "../ui/region.js";
import { pager, table } from "../ui/table.js";

/** @type {Record<string, string>} */
const deeds = {
  replay: "Started a replay", patch: "Started a replay with a patch", "replay.pause": "Paused a replay", "replay.resume": "Resumed a replay",
  "replay.cancel": "Cancelled a replay", "replay.update": "Changed a replay's rate", discard: "Discarded", restore: "Restored",
  resolve: "Resolved", purge: "Purged", "payload.read": "Read a raw payload", export: "Exported", import: "Imported",
  "route.pause": "Paused the route", "route.resume": "Resumed the route",
};

/** @param {Api.AuditEntry} entry */
function targetLink({ action, target }) {
  if (!target) return muted("–");
  return action.startsWith("replay") || action === "patch"
    ? h("a", { href: replayLink(target) }, `Replay ${target}`)
    : h("a", { href: letterLink(target) }, `Letter ${target}`);
}

/** @param {import("../lib/links.js").Page} page */
export const auditView = ({ query, signal }) => [
  pageHead({ title: "Audit", about: "Every replay, discard and read of a raw payload, with who did it." }),
  h("section", { class: "card" }, region(signal, 10_000, async () => {
    /** @type {Api.Paged<{entries: Api.AuditEntry[]}>} */
    const { entries, nextPageToken } = await send(get("audit", { pageToken: query.get("page") }), signal);
    if (!entries.length) return empty("Nothing has been done yet", "Actions are recorded here whether they come from the console, the command line or the API.");
    return [table(entries, (entry) => entry.id, [
      {
        name: "Action", kind: "main",
        cell: ({ action, note, detail }) => [
          h("strong", {}, deeds[action] ?? action), note && ` “${note}”`, detail && h("div", { class: "detail mono", title: detail }, detail),
        ],
      },
      { name: "Letters", kind: "number", cell: (entry) => (entry.count === "0" ? muted("–") : count(entry.count)) },
      { name: "Route", cell: ({ route }) => (route === "-" ? "All" : h("a", { href: routeLink(route) }, route)) },
      { name: "Target", cell: targetLink },
      { name: "By", cell: (entry) => entry.actor },
      { name: "When", cell: (entry) => when(entry.time) },
    ]), pager(nextPageToken)];
  })),
];
