// The heading and tabs that all of a route's pages share.

import { get, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, sentence } from "../lib/format.js";
import { here, routeLink } from "../lib/links.js";
import { useCall } from "../lib/load.js";
import { canOperate } from "../lib/roles.js";
import { confirmCall, noteField } from "../ui/dialogs.js";
import { show } from "../ui/loading.js";
import { button, choices, health, notice, pageHead } from "../ui/parts.js";
import { CheckTab } from "./check.js";
import { GroupsTab } from "./groups.js";
import { LettersTab } from "./letters.js";
import { PolicyTab } from "./policy.js";
import { ReplaysTab } from "./replays.js";

/**
 * What a tab is given. The route is kept fresh.
 * @typedef {import("../lib/links.js").Page & {route: Api.Route}} Tab
 */

/**
 * A tab's name is the end of its address.
 * @type {{name: string, text: string, view: (tab: Tab) => import("../lib/dom.js").Content, offered?: (route: Api.Route) => boolean}[]}
 */
export const routeTabs = [
  { name: "", text: "Groups", view: GroupsTab },
  { name: "letters", text: "Letters", view: LettersTab },
  { name: "replays", text: "Replays", view: ReplaysTab },
  { name: "check", text: "Check", view: CheckTab, offered: (route) => canOperate(route.name) && !route.removed },
  { name: "policy", text: "Policy", view: PolicyTab },
];

/** @param {Api.Route} route */
function pauseButton({ name, paused }) {
  const verb = paused ? "Resume" : "Pause";
  const effect = paused ? "Its retries and replays start sending again." : "Its retries and replays stop sending. It still takes in failures.";
  return button(`${verb} route`, () => confirmCall({
    title: `${verb} ${name}?`,
    body: [h("p", { class: "muted" }, effect), noteField("Kept in the audit log.")],
    verb,
    call: ({ note }) => post(path`routes/${name}:${verb.toLowerCase()}`, { note }),
    done: () => `${verb}d ${name}.`,
  }));
}

/** @param {Api.Route} route */
const heading = (route) => [
  pageHead({
    title: route.name,
    trail: [["Routes", "#/"]],
    badges: health(route),
    about: [route.driver, route.source, route.owner && `owned by ${route.owner}`,
      Number(route.backlog) > 0 && `${count(route.backlog ?? "0")} waiting on the broker`].filter(Boolean).join(" · "),
    actions: [
      route.runbook && h("a", { class: "button", href: route.runbook, target: "_blank", rel: "noreferrer" }, "Runbook"),
      canOperate(route.name) && !route.removed && pauseButton(route),
    ],
  }),
  route.health.message && notice("warn", sentence(route.health.message)),
  route.pauseDetail && notice("warn", `The gateway paused this route: ${route.pauseDetail}`),
  route.health.dangers.map(({ message, fix }) => notice("warn", h("strong", {}, "Messages can be lost. "), message, fix && ` To fix it: ${fix}`)),
];

/** @param {import("../lib/links.js").Page} page */
export function Route({ id, query }) {
  /** @type {import("../lib/load.js").Answer<{route: Api.Route}>} */
  const answer = useCall(get(path`routes/${id}`), { every: 3000 });
  const current = routeTabs.find(({ name }) => name === here().pathname.split("/").filter(Boolean)[3]) ?? routeTabs[0];
  return show(answer, ({ route }) => [
    heading(route),
    choices("tabs", "Route", routeTabs
      .filter(({ offered }) => offered?.(route) ?? true)
      .map(({ name, text }) => ({ text, href: routeLink(id, name), current: name === current.name }))),
    h(current.view, { id, query, route }),
  ]);
}
