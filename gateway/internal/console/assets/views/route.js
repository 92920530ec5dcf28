// The heading and tabs that all of a route's pages share.

import { get, path, post, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { routeLink } from "../lib/links.js";
import { canOperate } from "../lib/session.js";
import { confirmCall } from "../ui/dialogs.js";
import { button, choices, field, health, notice, pageHead } from "../ui/parts.js";
import { region } from "../ui/region.js";

const tabs = { "": "Groups", letters: "Letters", replays: "Replays", check: "Check", policy: "Policy" };

/**
 * @param {string} name
 * @param {AbortSignal} signal
 */
export async function getRoute(name, signal) {
  /** @type {{route: Api.Route}} */
  const { route } = await send(get(path`routes/${name}`), signal);
  return route;
}

/** @param {Api.Route} route */
function pauseButton({ name, paused }) {
  const verb = paused ? "Resume" : "Pause";
  return button(`${verb} route`, () => {
    const note = h("input", { name: "note", maxlength: 1024, autocomplete: "off" });
    const effect = paused ? "Its retries and replays start sending again." : "Its retries and replays stop sending. It still takes in failures.";
    confirmCall({
      title: `${verb} ${name}?`,
      body: [h("p", { class: "muted" }, effect), field("Note", note, "Kept in the audit log.")],
      verb,
      call: () => post(path`routes/${name}:${verb.toLowerCase()}`, { note: note.value }),
      done: () => `${verb}d ${name}.`,
    });
  });
}

/**
 * Makes a view of one tab.
 * @param {keyof typeof tabs} current
 * @param {import("../router.js").View} tab
 * @returns {import("../router.js").View}
 */
export const inRoute = (current, tab) => (page) => [
  h("div", { class: "route-head" }, region(page.signal, 5000, async () => {
    const route = await getRoute(page.id, page.signal);
    return [
      pageHead({
        title: route.name,
        trail: [["Routes", "#/"]],
        badges: health(route),
        about: [route.driver, route.source, route.owner && `owned by ${route.owner}`,
          Number(route.backlog) > 0 && `${count(route.backlog ?? "0")} waiting on the broker`].filter(Boolean).join(" · "),
        actions: canOperate() && !route.removed && pauseButton(route),
      }),
      route.health.message && notice("warn", route.health.message),
      route.pauseDetail && notice("warn", `The gateway paused this route: ${route.pauseDetail}`),
      route.health.dangers.map(({ message, fix }) => notice("warn", h("strong", {}, "Messages can be lost. "), message, fix && ` To fix it: ${fix}`)),
    ];
  })),
  choices("tabs", "Route", Object.entries(tabs)
    .filter(([name]) => name !== "check" || canOperate())
    .map(([name, text]) => ({ text, href: routeLink(page.id, name), current: name === current }))),
  tab(page),
];
