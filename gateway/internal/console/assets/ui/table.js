// Tables, which become lists of cards on a narrow screen.

import { h, useLayoutEffect } from "../lib/dom.js";

/** @typedef {import("../lib/dom.js").Content} Content */

/**
 * The main column takes the spare width. A wide one is left out on a narrow screen.
 * A text one wraps, so use it for names of any length.
 * @template T
 * @typedef {{name: string, cell: (row: T) => Content, kind?: "main" | "text" | "number" | "wide" | "actions" | "pick"}} Column
 */

/** @param {{head: Content, body: Content}} props */
function Table({ head, body }) {
  // Some browsers drop the focus from a row that moves.
  const focused = document.activeElement;
  useLayoutEffect(() => {
    if (focused instanceof HTMLElement && focused.isConnected && document.activeElement === document.body) focused.focus({ preventScroll: true });
  });
  return h("div", { class: "table" }, h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)));
}

/**
 * @template T
 * @param {T[]} rows
 * @param {(row: T) => string} key Identifies a row from one refresh to the next.
 * @param {(Column<T> | false)[]} columns
 */
export function table(rows, key, columns) {
  const shown = columns.filter((column) => column !== false);
  return h(Table, {
    head: shown.map(({ name, kind }) => h("th", { scope: "col", class: kind }, h("span", {}, name))),
    body: rows.map((row) => h("tr", { key: key(row), "data-key": key(row) },
      shown.map(({ name, kind, cell }) => h("td", { class: kind, "data-label": name }, kind === "text" ? h("div", {}, cell(row)) : cell(row))))),
  });
}

/**
 * A main cell. Its link covers the row, and is where j and k stop.
 * @type {(href: string, title: Content, detail?: Content) => Content}
 */
export const rowLink = (href, title, detail) => [
  h("a", { class: "row-link", href }, title),
  detail && h("div", { class: "detail" }, detail),
];
