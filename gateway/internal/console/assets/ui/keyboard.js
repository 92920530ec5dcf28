// Keyboard shortcuts. They only move around; none changes anything.

import { h } from "../lib/dom.js";
import { dialogButtons, dialogTitle, openDialog } from "./dialogs.js";
import { button } from "./parts.js";

/** @param {number} step */
function moveRow(step) {
  const links = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("main .row-link")]);
  const current = links.findIndex((link) => link.closest("tr")?.contains(document.activeElement));
  links[Math.max(0, current + step)]?.focus();
}

/** @param {string} selector */
const inMain = (selector) => /** @type {HTMLElement | null} */ (document.querySelector(`main ${selector}`));

/** @type {Record<string, [string, () => void]>} */
const shortcuts = {
  j: ["Next row; Enter opens it", () => moveRow(1)],
  k: ["Previous row", () => moveRow(-1)],
  "/": ["Search", () => inMain("input[type=search]")?.focus()],
  r: ["Plan a replay of what is shown", () => inMain(".plan-replay")?.click()],
  "g o": ["Go to the overview", () => location.assign("#/")],
  "g r": ["Go to replays", () => location.assign("#/replays")],
  "g a": ["Go to alerts", () => location.assign("#/alerts")],
  "g l": ["Go to the audit log", () => location.assign("#/audit")],
  "?": ["Show this list", showShortcuts],
};

export function showShortcuts() {
  openDialog("Keyboard shortcuts", (close) => [
    dialogTitle("Keyboard shortcuts"),
    h("dl", { class: "facts" }, Object.entries(shortcuts).map(([keys, [purpose]]) =>
      [h("dt", {}, keys.split(" ").map((key) => h("kbd", {}, key))), h("dd", {}, purpose)])),
    dialogButtons(button("Close", close, "primary")),
  ]);
}

export function listenForShortcuts() {
  let previous = "";
  document.addEventListener("keydown", (event) => {
    const typing = event.target instanceof Element && event.target.matches("input:not([type=checkbox]), textarea, select");
    if (typing || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
    const shortcut = shortcuts[`${previous} ${event.key}`] ?? shortcuts[event.key];
    previous = event.key;
    if (!shortcut) return;
    event.preventDefault();
    shortcut[1]();
  });
}
