// Every route, worst first.

import { curl, get, path, post, send } from "../lib/api.js";
import { h, useState } from "../lib/dom.js";
import { age, count, plural, sum } from "../lib/format.js";
import { here, hereWith, routeLink } from "../lib/links.js";
import { useLoad } from "../lib/load.js";
import { canOperate } from "../lib/roles.js";
import { activityCall, activityCard, sparkline } from "../ui/charts.js";
import { textBlock } from "../ui/code.js";
import { show } from "../ui/loading.js";
import { ownerForm } from "../ui/owner.js";
import { badge, card, empty, health, muted, notice, pageHead, stats } from "../ui/parts.js";
import { rowLink, table } from "../ui/table.js";

const broken = ["HEALTH_STATE_BROKER_DOWN", "HEALTH_STATE_INTAKE_STOPPED", "HEALTH_STATE_NOT_FOUND", "HEALTH_STATE_STALLED"];

/** @typedef {{route: Api.Route, alerts: number, failures: Api.Int64[]}} Row */

/**
 * A route that cannot take in failures is worst, then one with an alert, then the deepest.
 * @param {Row} row
 */
const severity = ({ route: { health, counts }, alerts }) =>
  [Number(broken.includes(health.state)), Math.sign(alerts), sum([counts.dead, counts.inDoubt]), sum([counts.retrying, counts.parked])];

/** @type {(a: Row, b: Row) => number} */
const worstFirst = (a, b) => severity(b).map((value, index) => value - severity(a)[index]).find(Boolean) ?? 0;

/** @param {Api.Int64} value */
const depth = (value) => (value === "0" ? muted("0") : h("strong", {}, count(value)));

/** @param {Row[]} rows */
const routeTable = (rows) => table(rows, ({ route }) => route.name, [
  {
    name: "Route", kind: "main",
    cell: ({ route, alerts }) => rowLink(routeLink(route.name),
      [route.name, " ", alerts > 0 && badge(plural(alerts, "alert"), "bad")], [route.driver, route.source].filter(Boolean).join(" · ")),
  },
  { name: "Health", cell: ({ route }) => health(route) },
  { name: "Dead", kind: "number", cell: ({ route }) => depth(route.counts.dead) },
  { name: "In doubt", kind: "number", cell: ({ route }) => depth(route.counts.inDoubt) },
  { name: "Retrying", kind: "number", cell: ({ route }) => depth(route.counts.retrying) },
  { name: "Parked", kind: "number", cell: ({ route }) => depth(route.counts.parked) },
  { name: "On the broker", kind: "number", cell: ({ route }) => (route.backlog === undefined ? muted("–") : depth(route.backlog)) },
  { name: "Oldest", kind: "number", cell: ({ route }) => (route.oldestDeadTime ? age(route.oldestDeadTime) : muted("–")) },
  { name: "Failures", kind: "wide", cell: ({ failures }) => sparkline(failures) },
  { name: "Owner", kind: "text", cell: ({ route }) => route.owner || muted("–") },
]);

/** @param {Api.Route} route */
const firstSteps = ({ name }) => card("No failures yet", null, empty("Send one to see how it works",
  "Letters appear here when a broker dead-letters a message or a consumer reports a failure, like this:",
  textBlock(curl(post(path`routes/${name}/failures`, {
    message: { id: "example-1", text: '{"hello":"world"}' }, error: { type: "Example", message: "a first failure" }, reason: "REASON_REJECTED",
  })))));

/** @typedef {{routes: Api.Route[], activity: Api.Activity[], alerts: Api.Alert[]}} Everything */

/**
 * @param {Everything} everything
 * @param {string} wanted The text in the search field.
 * @param {URLSearchParams} query
 */
function content({ routes, activity, alerts }, wanted, query) {
  if (!routes.length && query.get("owner")) return empty("No route has this owner", "The name must match exactly.");
  if (!routes.length) return empty("No routes", "None is configured, or your token covers none. Add routes in the configuration file, under “routes”.");
  const rows = routes
    .filter(({ name, owner, broker, driver, source }) => [name, owner, broker, driver, source].join("\n").toLowerCase().includes(wanted.trim().toLowerCase()))
    .map((route) => ({
      route,
      alerts: alerts.filter((alert) => alert.route === route.name).length,
      failures: activity.find((series) => series.route === route.name)?.failures ?? [],
    })).sort(worstFirst);
  if (!rows.length) return empty("No route matches", "The search looks at names, owners, brokers and sources.");
  /** @param {keyof Api.Counts} state */
  const total = (state) => count(sum(rows.map(({ route }) => route.counts[state])));
  const firstRoute = routes.every((route) => route.counts.received === "0") && routes.find((route) => canOperate(route.name));
  const selfPaused = rows.map(({ route }) => route).filter((route) => route.pauseDetail);
  return [
    selfPaused.length > 0 && notice("warn", `The gateway paused ${plural(selfPaused.length, "route")}. ${selfPaused[0].name}: ${selfPaused[0].pauseDetail}`),
    stats([
      { name: "Dead", value: total("dead"), tone: "bad" },
      { name: "In doubt", value: total("inDoubt"), tone: "warn" },
      { name: "Retrying", value: total("retrying") },
      { name: "Parked", value: total("parked") },
      { name: "Alerts firing", value: count(sum(rows.map((row) => row.alerts))), tone: "bad", href: "#/alerts" },
    ]),
    firstRoute ? firstSteps(firstRoute) : activityCard(activity.filter((series) => rows.some(({ route }) => route.name === series.route)), query),
    card(plural(rows.length, "route"), null, routeTable(rows)),
  ];
}

/** @param {import("../lib/links.js").Page} page */
export function Overview({ query }) {
  const [, redraw] = useState({});
  const wanted = here().query.get("q") ?? "";
  const owner = query.get("owner") || undefined;
  const calls = [get("routes", { owner }), activityCall("-", query), get("alerts", { owner })];
  /** @type {import("../lib/load.js").Answer<Everything>} */
  const answer = useLoad(JSON.stringify(calls),
    async (signal) => Object.assign({}, ...await Promise.all(calls.map((call) => send(call, signal)))), { every: 3000 });
  const search = h("input", {
    type: "search", placeholder: "Find a route, owner or broker", "aria-label": "Find a route", value: wanted,
    oninput(/** @type {Event} */ event) {
      history.replaceState(history.state, "", hereWith({ q: /** @type {HTMLInputElement} */ (event.currentTarget).value }));
      redraw({});
    },
  });
  return [
    pageHead({ title: "Routes", about: "Failed messages across all brokers, worst first.", actions: [ownerForm(owner ?? ""), search] }),
    show(answer, (everything) => content(everything, wanted, query)),
  ];
}
