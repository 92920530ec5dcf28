// The alerts that are firing.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { label, plural } from "../lib/format.js";
import { approvalLink, routeLink } from "../lib/links.js";
import { useCall } from "../lib/load.js";
import { show } from "../ui/loading.js";
import { ownerForm } from "../ui/owner.js";
import { badge, card, empty, muted, pageHead, when } from "../ui/parts.js";
import { rowLink, table } from "../ui/table.js";

/**
 * The page on which to deal with an alert.
 * @param {Api.Alert} alert
 */
export function alertLink({ route, kind, groupId, approvalId }) {
  if (approvalId) return approvalLink(approvalId);
  if (groupId) return routeLink(route, "letters", { groupId });
  switch (kind) {
    case "ALERT_KIND_IN_DOUBT": return routeLink(route, "letters", { state: "STATE_IN_DOUBT" });
    case "ALERT_KIND_PARKED": return routeLink(route, "letters", { blocking: true });
    case "ALERT_KIND_EXPIRY": return routeLink(route, "letters", { expiring: true, order: "oldest" });
    case "ALERT_KIND_AGE": return routeLink(route, "letters", { state: "STATE_DEAD", order: "oldest" });
    case "ALERT_KIND_AUTO_REPLAY_STOPPED": return routeLink(route, "replays");
    default: return routeLink(route);
  }
}

/** @param {Api.Alert[]} alerts */
const alertTable = (alerts) => table(alerts, (alert) => alert.id, [
  { name: "Alert", kind: "main", cell: (alert) => rowLink(alertLink(alert), alert.route, alert.summary) },
  { name: "Kind", cell: (alert) => badge(label(alert.kind), "bad") },
  { name: "Owner", kind: "text", cell: (alert) => alert.owner || muted("–") },
  { name: "Fired", cell: (alert) => when(alert.fireTime) },
]);

/** @param {import("../lib/links.js").Page} page */
export function Alerts({ query }) {
  const owner = query.get("owner") ?? "";
  /** @type {import("../lib/load.js").Answer<Api.ListAlertsResponse>} */
  const answer = useCall(get("alerts", { owner: owner || undefined }), { every: 3000 });
  const none = answer.error
    ? empty("It is not known whether alerts are firing", "None was when the gateway last answered.")
    : empty(owner ? `No alerts are firing for ${owner}` : "No alerts are firing", "A route's Policy tab shows when its alerts fire.");
  return [
    pageHead({ title: "Alerts", about: "An alert clears by itself when its cause is gone.", actions: ownerForm(owner) }),
    show(answer, ({ alerts }) => (alerts.length ? card(plural(alerts.length, "alert"), null, alertTable(alerts)) : h("section", { class: "card" }, none))),
  ];
}
