// Steps through a list. The address holds the token of each page so far, so there is always a way back.

import { h, useLayoutEffect } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { here, hereWith } from "../lib/links.js";
import { loading } from "./loading.js";
import { linkButton, muted } from "./parts.js";

/** @typedef {import("../lib/dom.js").Content} Content */

/** @param {URLSearchParams} query */
const tokensOf = (query) => query.get("page")?.split(".").filter(Boolean) ?? [];

/** @param {string[]} tokens */
const pageLink = (tokens) => hereWith({ page: tokens.join(".") });

/**
 * The pageToken for the page that an address names.
 * @param {URLSearchParams} query
 */
export const pageToken = (query) => tokensOf(query).at(-1);

/** The address changes at once, and the page only later. Until then, it must not step back again. */
let steppingBack = false;

/** A later page that has become empty gives way to the one before it. */
function EmptiedPage() {
  useLayoutEffect(() => {
    if (steppingBack) return;
    steppingBack = true;
    addEventListener("hashchange", () => (steppingBack = false), { once: true });
    location.replace(pageLink(tokensOf(here().query).slice(0, -1)));
  });
  return loading(undefined);
}

/**
 * One page of a list, with the total and the links to other pages.
 * @param {object} list
 * @param {unknown[]} list.rows
 * @param {string} list.nextPageToken
 * @param {Api.Int64 | number | undefined} list.total Of all pages, if known.
 * @param {string} list.noun What one row is.
 * @param {Content} list.none What to show if the whole list is empty.
 * @param {Content} content The page's rows, drawn.
 */
export function paged({ rows, nextPageToken, total, noun, none }, content) {
  const tokens = tokensOf(here().query);
  if (!rows.length && !nextPageToken) return tokens.length ? h(EmptiedPage) : none;
  const isPaged = tokens.length > 0 || nextPageToken !== "";
  return [content, h("nav", { class: "pager cluster", "aria-label": `Pages of ${noun}s` },
    muted([total !== undefined && plural(total, noun), isPaged && `page ${tokens.length + 1}`].filter(Boolean).join(" · ")),
    tokens.length > 1 && linkButton("First page", pageLink([]), "quiet"),
    tokens.length > 0 && linkButton("Previous page", pageLink(tokens.slice(0, -1))),
    nextPageToken && linkButton("Next page", pageLink([...tokens, nextPageToken])))];
}
