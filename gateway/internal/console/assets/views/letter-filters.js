// The form above a list of letters. Submitting it changes the address.

import { h, submitting } from "../lib/dom.js";
import { describe, reasons, states } from "../lib/filter.js";
import { label } from "../lib/format.js";
import { hereWith, routeLink } from "../lib/links.js";
import { applyFilter, select, textInput, timeInput, timeOf } from "../ui/forms.js";
import { cluster, field, linkButton } from "../ui/parts.js";

/**
 * The conditions that come from links, and have no field in the form. Each is a list of a filter's fields.
 * @type {(keyof Api.Filter)[][]}
 */
const linkedConditions = [["ids"], ["groupId"], ["expression", "equals"], ["blocking"], ["expiring"], ["maxId"]];

/** @type {(filter: Api.Filter, names: (keyof Api.Filter)[]) => Api.Filter} */
const pick = (filter, names) => Object.fromEntries(names.filter((name) => name in filter).map((name) => [name, filter[name]]));

/** @param {Api.Filter} filter */
const linkedChips = (filter) => linkedConditions.map((names) => {
  const phrase = describe(pick(filter, names)).join(", ");
  const without = hereWith(Object.fromEntries(names.map((name) => [name, undefined])));
  return phrase && h("a", { class: "chip removable", href: without, "aria-label": `${phrase}: remove this filter` }, phrase);
});

/**
 * A choice among lists of enum values.
 * @param {string} name
 * @param {string[][]} options Pairs of a comma-separated list and its text.
 * @param {string[]} [chosen]
 */
const listSelect = (name, options, chosen = []) => select(name, options, String(chosen), chosen.map(label).join(" or "));

/** @param {string[]} names */
const named = (names) => names.map((name) => [name, label(name)]);

/** @param {string} value */
const listOf = (value) => value.split(",").filter(Boolean);

/**
 * @param {string} route
 * @param {Api.Filter} filter
 * @param {string | null} order
 */
export function filterForm(route, filter, order) {
  const onsubmit = submitting((values) => applyFilter(routeLink(route, "letters", {
    ...pick(filter, linkedConditions.flat()),
    state: listOf(values.state), reason: listOf(values.reason), order: values.order || undefined,
    contains: values.contains || undefined, errorType: values.errorType || undefined, where: values.where || undefined,
    since: timeOf(values.since), until: timeOf(values.until), failedSince: timeOf(values.failedSince), failedUntil: timeOf(values.failedUntil),
  })));
  const hasMore = !!(filter.errorType || filter.where || filter.since || filter.until || filter.failedSince || filter.failedUntil);
  // The key fills the fields anew when the address changes.
  return h("form", { class: "filters", role: "search", key: JSON.stringify([filter, order]), onsubmit },
    h("div", { class: "fields" },
      field("Search", textInput("contains", filter.contains, { type: "search", placeholder: "Any text, or a letter's number" })),
      field("State", listSelect("state", [["", "Open"], [String(states), "Any state"], ...named(states)], filter.state)),
      field("Reason", listSelect("reason", [["", "Any reason"], ...named(reasons)], filter.reason)),
      field("Order", select("order", [["", "Newest first"], ["oldest", "Oldest first"]], order ?? "")),
      h("button", { id: "apply", class: "button" }, "Apply"),
      Object.keys(filter).length > 0 && linkButton("Clear", routeLink(route, "letters"), "quiet")),
    h("details", { open: hasMore },
      h("summary", {}, "More filters"),
      h("div", { class: "fields" },
        field("Where (CEL)", textInput("where", filter.where, { class: "mono", placeholder: "payload.amount > 100" })),
        field("Error type", textInput("errorType", filter.errorType))),
      h("div", { class: "fields even" },
        field("Arrived since", timeInput("since", filter.since)), field("Arrived until", timeInput("until", filter.until)),
        field("Failed since", timeInput("failedSince", filter.failedSince)), field("Failed until", timeInput("failedUntil", filter.failedUntil)))),
    cluster(linkedChips(filter)));
}
