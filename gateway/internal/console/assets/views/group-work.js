// A group's place in the work list, and the values behind its masks.

import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, plural } from "../lib/format.js";
import { canOperate } from "../lib/roles.js";
import { confirmCall } from "../ui/dialogs.js";
import { badge, button, card, chips, facts, field, muted, notice, padded, when } from "../ui/parts.js";

/** @param {Api.Group} group */
export const regressionBadge = (group) => group.regression && badge("Regression", "bad");

/** @param {Api.Group} group */
const ticketLink = ({ ticketUrl }) => /^https?:\/\//i.test(ticketUrl) && h("a", { href: ticketUrl, target: "_blank", rel: "noopener noreferrer" }, ticketUrl);

/** @param {Api.Group} group */
function edit(group) {
  const names = /** @type {const} */ (["assignee", "ticketUrl", "note"]);
  confirmCall({
    title: "Assign this group",
    body: [
      field("Assignee", h("input", { name: "assignee", defaultValue: group.assignee, maxlength: 256, autocomplete: "off" })),
      field("Ticket", h("input", { name: "ticketUrl", type: "url", defaultValue: group.ticketUrl, maxlength: 1024, placeholder: "https://" })),
      field("Note", h("textarea", { name: "note", defaultValue: group.note, maxlength: 1024, rows: 3 }), "Kept with the group and in the audit log."),
    ],
    verb: "Save",
    call(values) {
      // A field that was not touched is not sent: someone else may have changed it, or it may be shown redacted.
      const changed = names.filter((name) => values[name].replaceAll("\r\n", "\n") !== group[name]);
      const body = Object.fromEntries((changed.length ? changed : ["assignee"]).map((name) => [name, values[name].trim()]));
      return { method: "PATCH", path: path`routes/${group.route}/groups/${group.id}`, body };
    },
    done: () => "Saved.",
  });
}

/**
 * @param {Api.MaskedPart} part
 * @returns {[string, import("../lib/dom.js").Content]}
 */
const maskedFact = ({ position, values, sampled, distinct }) => [`Mask ${position}`, [
  chips(values.map((common) => `${common.value || "(empty)"} × ${count(common.count)}`)),
  muted(`${plural(distinct, "value")} in the newest ${plural(sampled, "letter")}`),
]];

/** @param {Api.Group} group */
export const groupWork = (group) => [
  group.regression && notice("warn", h("strong", {}, "Regression. "), "This group was cleared ", when(group.clearTime), ", and has failed again."),
  card("Work", canOperate(group.route) && button(group.assignee ? "Edit" : "Assign", () => edit(group)), padded(facts([
    ["Assignee", group.assignee || muted("Nobody")],
    ["Ticket", ticketLink(group)],
    ["Note", group.note],
    ...group.masked.map(maskedFact),
  ]))),
];
