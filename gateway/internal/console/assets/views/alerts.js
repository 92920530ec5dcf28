// The alerts that are firing.

import { get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { label } from "../lib/format.js";
import { routeLink } from "../lib/links.js";
import { badge, empty, muted, pageHead, when } from "../ui/parts.js";
import { region } from "../ui/region.js";
import { rowLink, table } from "../ui/table.js";

/**
 * The page on which to deal with an alert.
 * @param {Api.Alert} alert
 */
function alertLink({ route, kind, groupId }) {
  switch (kind) {
    case "ALERT_KIND_NEW_GROUP": return routeLink(route, "letters", { groupId });
    case "ALERT_KIND_IN_DOUBT": return routeLink(route, "letters", { state: "STATE_IN_DOUBT" });
    case "ALERT_KIND_PARKED": return routeLink(route, "letters", { state: "STATE_PARKED" });
    case "ALERT_KIND_EXPIRY": return routeLink(route, "letters", { state: "STATE_DEAD", order: "oldest" });
    default: return routeLink(route);
  }
}

/** @param {import("../lib/links.js").Page} page */
export const alertsView = ({ signal }) => [
  pageHead({ title: "Alerts", about: "An alert clears by itself when its cause is gone." }),
  h("section", { class: "card" }, region(signal, 3000, async () => {
    /** @type {{alerts: Api.Alert[]}} */
    const { alerts } = await send(get("alerts"), signal);
    if (!alerts.length) return empty("No alerts are firing", "Each route's thresholds are set in the configuration file, under “alerts”.");
    return table(alerts, (alert) => alert.id, [
      { name: "Alert", kind: "main", cell: (alert) => rowLink(alertLink(alert), alert.route, alert.summary) },
      { name: "Kind", cell: (alert) => badge(label(alert.kind), "bad") },
      { name: "Owner", cell: (alert) => alert.owner || muted("–") },
      { name: "Fired", cell: (alert) => when(alert.fireTime) },
    ]);
  })),
];
