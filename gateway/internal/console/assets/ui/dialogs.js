// Dialogs, passing messages, and the curl form of a call.

import { Code, curl, hasCode, send } from "../lib/api.js";
import { h, render, submitting, useLayoutEffect, useRef, useState, valuesOf, visible } from "../lib/dom.js";
import { refresh } from "../lib/load.js";
import { textBlock } from "./code.js";
import { explain } from "./loading.js";
import { button, field, muted, notice } from "./parts.js";

/** @typedef {import("../lib/api.js").Call} Call */
/** @typedef {import("../lib/dom.js").Content} Content */
/** @typedef {Record<string, string>} Values */

/**
 * Opens a modal dialog, which closes on Escape and when the address changes.
 * @param {string} name What a screen reader calls it.
 * @param {(close: () => void) => Content} draw
 */
export function openDialog(name, draw) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.ariaLabel = name;
  dialog.addEventListener("close", () => {
    render(null, dialog);
    dialog.remove();
  });
  render(h("div", { class: "stack" }, draw(() => dialog.close())), dialog);
  dialog.showModal();
}

/** @param {string} title */
export const dialogTitle = (title) => h("h2", {}, title);

/** @param {Content[]} buttons */
export const dialogButtons = (...buttons) => h("div", { class: "cluster buttons" }, ...buttons);

/** @type {(title: string, text: string) => void} */
export const inform = (title, text) => openDialog(title, (close) => [dialogTitle(title), muted(text), dialogButtons(button("Close", close, "primary"))]);

/** @param {string} text */
function toast(text) {
  const message = Object.assign(document.createElement("div"), { className: "toast", textContent: visible(text) });
  message.addEventListener("animationend", () => message.remove());
  document.querySelector(".toasts")?.append(message);
}

/** @param {{command: string, close: () => void}} props */
function CurlDialog({ command, close }) {
  const [outcome, setOutcome] = useState("");
  const holder = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    // Browsers offer the clipboard only over HTTPS and on loopback, and may refuse it.
    (navigator.clipboard?.writeText(command) ?? Promise.reject()).then(
      () => setOutcome("Copied to the clipboard."),
      () => {
        if (holder.current) getSelection()?.selectAllChildren(holder.current);
        setOutcome("Copy the selected command.");
      });
  }, []);
  return [
    dialogTitle("Copy as curl"),
    h("div", { ref: holder }, textBlock(command)),
    dialogButtons(h("span", { class: "muted", role: "status" }, outcome), button("Close", close, "primary")),
  ];
}

/**
 * @param {(values: Values) => Call} call It is given the values of the form that the button is in.
 * @param {boolean} [disabled]
 */
export const curlButton = (call, disabled) => h("button", {
  type: "button", class: "button quiet curl", disabled,
  onclick(/** @type {Event} */ event) {
    const { form } = /** @type {HTMLButtonElement} */ (event.currentTarget);
    try {
      const command = curl(call(form ? valuesOf(form) : {}));
      openDialog("Copy as curl", (close) => h(CurlDialog, { command, close }));
    } catch (error) {
      inform("There is nothing to copy yet", explain(error));
    }
  },
}, "Copy as curl");

/**
 * The field named "note".
 * @param {string} hint
 * @param {boolean} [required]
 */
export const noteField = (hint, required = false) => field("Note", h("input", {
  name: "note", maxlength: 1024, required, autocomplete: "off", pattern: ".*\\S.*", title: "Say why. Spaces alone are not a note.",
}), hint);

/**
 * Says why a call that changes something failed. Without an answer, it may have worked.
 * @param {unknown} error
 */
export const failureNotice = (error) => notice("bad", hasCode(error, Code.unanswered)
  ? [h("strong", {}, "No answer came, so this may or may not have been done. "), "It is safe to try again: nothing is done twice."]
  : explain(error));

/**
 * @template T
 * @typedef {object} Action
 * @property {string} title
 * @property {Content} body Its fields need names, and a defaultValue in place of a value.
 * @property {string} verb The text of the confirming button.
 * @property {boolean} [danger]
 * @property {boolean} [disabled]
 * @property {(values: Values) => Call} call It must be safe to send twice.
 * @property {(response: T) => string} done Says what happened.
 * @property {(error: unknown) => boolean} [recover] Returns true if it has dealt with a failure.
 */

/**
 * A form that makes a call. A failure stays in it, with what was typed.
 * @param {Action<any> & {close: () => void}} props
 */
export function Confirmation({ title, body, verb, danger, disabled, call, done, recover, close }) {
  const [{ sending, error }, setProgress] = useState(/** @type {{sending?: boolean, error?: unknown}} */ ({}));
  const form = useRef(/** @type {HTMLFormElement | null} */ (null));
  // For a form that appears after its dialog has opened.
  useLayoutEffect(() => form.current?.querySelector("input")?.focus(), []);
  /** @param {Values} values */
  async function confirm(values) {
    if (sending || disabled) return;
    setProgress({ sending: true });
    try {
      toast(done(await send(call(values))));
      close();
    } catch (failure) {
      setProgress(recover?.(failure) ? {} : { error: failure });
    }
    refresh();
  }
  return h("form", { class: "stack", ref: form, onsubmit: submitting(confirm) },
    dialogTitle(title), body, !!error && failureNotice(error),
    dialogButtons(curlButton(call, disabled), button("Close", close),
      h("button", { class: `button ${danger ? "danger" : "primary"}`, disabled, "aria-busy": !!sending }, verb)));
}

/**
 * Asks before making a call.
 * @template T
 * @param {Action<T>} action
 */
export const confirmCall = (action) => openDialog(action.title, (close) => h(Confirmation, { ...action, close }));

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
