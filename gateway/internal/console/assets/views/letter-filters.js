// The form above a list of letters. Submitting it changes the address.

import { h } from "../lib/dom.js";
import { reasons, states } from "../lib/filter.js";
import { label } from "../lib/format.js";
import { routeLink } from "../lib/links.js";
import { field, linkButton } from "../ui/parts.js";

/**
 * A choice among lists of enum values. A list that the address gives and the options lack is added.
 * @param {string} id
 * @param {string[][]} options Pairs of a comma-separated list and its name.
 * @param {string[]} [chosen]
 */
function select(id, options, chosen = []) {
  const known = options.some(([value]) => value === String(chosen));
  const all = known ? options : [...options, [String(chosen), chosen.map(label).join(" or ")]];
  /** @type {HTMLSelectElement} */
  const control = h("select", { id, onchange: () => control.form?.requestSubmit() },
    all.map(([value, text]) => h("option", { value, selected: value === String(chosen) }, text)));
  return control;
}

/** @param {string[]} names */
const named = (names) => names.map((name) => [name, label(name)]);

/** @param {HTMLSelectElement} control */
const listOf = (control) => control.value.split(",").filter(Boolean);

/**
 * Shows an instant in local time.
 * @param {string} id
 * @param {string} [time]
 */
function timeInput(id, time = "") {
  const instant = new Date(time);
  const local = new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000);
  return h("input", { id, type: "datetime-local", step: 1, value: local.toJSON()?.slice(0, 19) });
}

/** @param {HTMLInputElement} input */
const timeOf = (input) => (input.value ? new Date(input.value).toISOString() : undefined);

/**
 * @param {string} route
 * @param {Api.Filter} filter
 * @param {string | null} order
 */
export function filterForm(route, filter, order) {
  const contains = h("input", { id: "contains", type: "search", value: filter.contains, placeholder: "Text in the payload, id, key, headers or error" });
  const state = select("state", [["", "Open"], [String(states), "Any state"], ...named(states)], filter.state);
  const reason = select("reason", [["", "Any reason"], ...named(reasons)], filter.reason);
  const sort = select("order", [["", "Newest first"], ["oldest", "Oldest first"]], order ? [order] : []);
  const errorType = h("input", { id: "errorType", value: filter.errorType });
  const where = h("input", { id: "where", class: "mono", value: filter.where, placeholder: "payload.amount > 100", spellcheck: "false" });
  const since = timeInput("since", filter.since);
  const until = timeInput("until", filter.until);
  const failedSince = timeInput("failedSince", filter.failedSince);
  const failedUntil = timeInput("failedUntil", filter.failedUntil);

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    location.assign(routeLink(route, "letters", {
      ids: filter.ids, groupId: filter.groupId, state: listOf(state), reason: listOf(reason),
      contains: contains.value.trim() || undefined, errorType: errorType.value.trim() || undefined, where: where.value.trim() || undefined,
      since: timeOf(since), until: timeOf(until), failedSince: timeOf(failedSince), failedUntil: timeOf(failedUntil), order: listOf(sort),
    }));
  }
  return h("form", { class: "filters", role: "search", onsubmit },
    h("div", { class: "fields" },
      field("Search", contains), field("State", state), field("Reason", reason), field("Order", sort),
      h("button", { class: "button" }, "Apply"),
      Object.keys(filter).length > 0 && linkButton("Clear", routeLink(route, "letters"), "quiet")),
    h("details", { open: !!(filter.errorType || filter.where || filter.since || filter.until || filter.failedSince || filter.failedUntil) },
      h("summary", {}, "More filters"),
      h("div", { class: "fields" }, field("Where (CEL)", where), field("Error type", errorType)),
      h("div", { class: "fields" },
        field("Arrived since", since), field("Arrived until", until), field("Failed since", failedSince), field("Failed until", failedUntil))));
}
