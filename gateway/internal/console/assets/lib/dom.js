// The console's one door to Preact. Strings only ever become text nodes.

import * as hooksModule from "../vendor/hooks.js";
import * as preactModule from "../vendor/preact.js";

const preact = /** @type {typeof import("preact")} */ (/** @type {unknown} */ (preactModule));
const hooks = /** @type {typeof import("preact/hooks")} */ (/** @type {unknown} */ (hooksModule));

export const { render, Fragment } = preact;
export const { useErrorBoundary, useLayoutEffect, useMemo, useRef, useState } = hooks;

/** @typedef {import("preact").ComponentChildren} Content */

// Control characters other than tabs and line ends, and those that hide or reorder text.
const invisible = /\r(?!\n)|[\0-\x08\v\f\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]/g;

/**
 * Spells out invisible characters as JSON escapes.
 * @param {string} text
 */
export function visible(text) {
  return text.replace(invisible, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** @type {(content: Content) => Content} */
const shown = (content) => (typeof content === "string" ? visible(content) : Array.isArray(content) ? content.map(shown) : content);

/**
 * Preact's h, with every string among the content made visible.
 * @template {object} [P=Record<string, unknown>]
 * @param {string | ((props: P) => Content)} type An HTML or SVG tag, or a component.
 * @param {NoInfer<Omit<P, "children">> & {key?: string}} [props]
 * @param {Content[]} content
 * @returns {import("preact").VNode<any>}
 */
export function h(type, props, ...content) {
  return preact.h(/** @type {string} */ (type), /** @type {{}} */ (props ?? {}), ...content.map(shown));
}

/**
 * The text fields of a form, by name and without outer spaces. A checkbox is there only when ticked.
 * @param {HTMLFormElement} form
 * @returns {Record<string, string>}
 */
export const valuesOf = (form) => Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()]));

/**
 * Makes a form's onsubmit.
 * @param {(values: Record<string, string>) => unknown} handle
 */
export const submitting = (handle) => (/** @type {Event} */ event) => {
  event.preventDefault();
  handle(valuesOf(/** @type {HTMLFormElement} */ (event.currentTarget)));
};
