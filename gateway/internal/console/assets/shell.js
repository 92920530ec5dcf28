// The frame around every view: navigation, the caller and the footer.

import { get, send } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { count } from "./lib/format.js";
import { token } from "./lib/session.js";
import { showShortcuts } from "./ui/keyboard.js";
import { badge, button, cluster, linkButton, muted } from "./ui/parts.js";
import { region } from "./ui/region.js";
import { themeButton } from "./ui/theme.js";

/** @param {AbortSignal} signal */
const alertCount = (signal) => region(signal, 10_000, async () => {
  // The view below reports failures; this count only disappears.
  /** @type {{alerts: Api.Alert[]}} */
  const { alerts } = await send(get("alerts"), signal).catch(() => ({ alerts: [] }));
  return alerts.length > 0 && badge(count(alerts.length), "bad");
});

/**
 * @param {Api.GetCallerResponse} caller
 * @param {HTMLElement} main
 * @param {() => void} signOut
 * @param {AbortSignal} signal
 */
export const shell = (caller, main, signOut, signal) => [
  button("Skip to content", () => main.focus(), "skip"),
  h("header", { class: "topbar" },
    h("a", { class: "brand", href: "#/" }, h("img", { src: "assets/icon.svg", alt: "" }), "DLQ Gateway"),
    h("nav", { class: "tabs", "aria-label": "Sections" },
      h("a", { href: "#/", "data-section": "routes" }, "Routes"),
      h("a", { href: "#/replays", "data-section": "replays" }, "Replays"),
      h("a", { href: "#/alerts", "data-section": "alerts" }, "Alerts", alertCount(signal)),
      h("a", { href: "#/audit", "data-section": "audit" }, "Audit")),
    cluster(h("span", { class: "caller" }, caller.name, " ", muted(caller.roles.at(-1))), token() && button("Sign out", signOut, "quiet"))),
  main,
  h("footer", { class: "page-foot cluster" },
    muted(`DLQ Gateway ${caller.version}`),
    linkButton("API", "openapi.json", "quiet"), button("Shortcuts", showShortcuts, "quiet"), themeButton()),
  h("div", { class: "toasts", role: "status" }),
];
