// Dialogs, passing messages, and the curl form of a call.

import { curl, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { textBlock } from "./code.js";
import { button, explain, muted, notice } from "./parts.js";
import { refresh } from "./region.js";

/** @typedef {import("../lib/api.js").Call} Call */
/** @typedef {import("../lib/dom.js").Content} Content */

/**
 * Opens a modal dialog, which closes on Escape and when the address changes.
 * @param {string} title
 * @param {(close: () => void) => Content} draw
 */
export function openDialog(title, draw) {
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() });
  document.body.append(fill(dialog, h("div", { class: "stack" }, h("h2", {}, title), draw(() => dialog.close()))));
  dialog.showModal();
}

/** @param {Content[]} buttons */
export const dialogButtons = (...buttons) => h("footer", { class: "cluster" }, ...buttons);

/** @param {string} text */
export function toast(text) {
  /** @type {HTMLElement} */
  const message = h("div", { class: "toast", onanimationend: () => message.remove() }, text);
  document.querySelector(".toasts")?.append(message);
}

/** @param {Call} call */
function showCurl(call) {
  const command = curl(call);
  const block = textBlock(command);
  const outcome = h("span", { class: "muted", role: "status" });
  openDialog("Copy as curl", (close) => [block, dialogButtons(outcome, button("Close", close, "primary"))]);
  // Browsers offer the clipboard only over HTTPS and on loopback, and may refuse it.
  (navigator.clipboard?.writeText(command) ?? Promise.reject()).then(
    () => fill(outcome, "Copied to the clipboard."),
    () => {
      getSelection()?.selectAllChildren(block);
      fill(outcome, "Copy the selected command.");
    });
}

/** @param {() => Call} call */
export const curlButton = (call) => button("Copy as curl", () => showCurl(call()), "quiet");

/**
 * Asks before making a call. A failure stays in the dialog, with what was typed.
 * @template T
 * @param {object} action
 * @param {string} action.title
 * @param {Content} action.body
 * @param {string} action.verb The text of the confirming button.
 * @param {boolean} [action.danger]
 * @param {() => Call} action.call
 * @param {(response: T) => string} action.done Says what happened.
 */
export function confirmCall({ title, body, verb, danger, call, done }) {
  openDialog(title, (close) => {
    const failure = h("div", { class: "stack" });
    const confirm = h("button", { class: `button ${danger ? "danger" : "primary"}` }, verb);
    /** @param {Event} event */
    async function onsubmit(event) {
      event.preventDefault();
      confirm.disabled = true;
      try {
        toast(done(await send(call())));
        close();
        refresh();
      } catch (error) {
        fill(failure, notice("bad", explain(error)));
      }
      confirm.disabled = false;
    }
    return h("form", { class: "stack", onsubmit }, body, failure, dialogButtons(curlButton(call), button("Close", close), confirm));
  });
}

/** @type {(title: string, text: string) => void} */
export const inform = (title, text) => openDialog(title, (close) => [muted(text), dialogButtons(button("Close", close, "primary"))]);

/**
 * Makes a click handler that reports its failure, and ignores clicks while it works.
 * @param {() => Promise<unknown>} work
 */
export const attempt = (work) => async (/** @type {Event} */ event) => {
  const control = /** @type {HTMLElement} */ (event.currentTarget);
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  await work().catch((error) => inform("That did not work", explain(error)));
  control.ariaBusy = null;
};
