// Tables, which become lists of cards on a narrow screen, and their paging.

import { h } from "../lib/dom.js";
import { here, hereWith } from "../lib/links.js";
import { linkButton } from "./parts.js";

/** @typedef {import("../lib/dom.js").Content} Content */

/**
 * The main column takes the spare width. A wide one is left out on a narrow screen.
 * @template T
 * @typedef {{name: string, cell: (row: T) => Content, kind?: "main" | "number" | "wide" | "actions" | "pick"}} Column
 */

/**
 * @template T
 * @param {T[]} rows
 * @param {(row: T) => string} key Identifies a row from one refresh to the next.
 * @param {(Column<T> | false)[]} columns
 */
export function table(rows, key, columns) {
  const shown = columns.filter((column) => column !== false);
  return h("div", { class: "table" }, h("table", {},
    h("thead", {}, h("tr", {}, shown.map(({ name, kind }) => h("th", { scope: "col", class: kind }, h("span", {}, name))))),
    h("tbody", {}, rows.map((row) => h("tr", { "data-key": key(row) },
      shown.map(({ name, kind, cell }) => h("td", { class: kind, "data-label": name }, cell(row))))))));
}

/**
 * A main cell. Its link covers the row, and is where j and k stop.
 * @type {(href: string, title: Content, detail?: Content) => Content}
 */
export const rowLink = (href, title, detail) => [
  h("a", { class: "row-link", href }, title),
  detail && h("div", { class: "detail" }, detail),
];

/**
 * Links to the first and next pages. The page token is kept in the address.
 * @param {string} nextPageToken
 */
export function pager(nextPageToken) {
  const later = here().query.has("page");
  return (later || nextPageToken) && h("nav", { class: "pager cluster", "aria-label": "Pages" },
    later && linkButton("First page", hereWith({})),
    nextPageToken && linkButton("Next page", hereWith({ page: nextPageToken })));
}
