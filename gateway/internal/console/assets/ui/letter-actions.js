// Discarding, restoring and resolving letters: count, ask, then change exactly that many.

import { path, post, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { describe } from "../lib/filter.js";
import { plural } from "../lib/format.js";
import { freeze } from "../lib/selection.js";
import { attempt, confirmCall, inform } from "./dialogs.js";
import { button, chips, field, unreadableNotice } from "./parts.js";

const actions = {
  discard: { verb: "Discard", past: "Discarded", effect: "Discarded letters are not sent. You can restore them until they are purged." },
  restore: { verb: "Restore", past: "Restored", effect: "Restored letters are dead again, ready to be replayed. Nothing is sent." },
  resolve: { verb: "Resolve", past: "Resolved", effect: "For letters that were dealt with some other way. Resolved letters cannot be restored or replayed." },
};

/**
 * @param {keyof typeof actions} action
 * @param {string} route
 * @param {() => Api.Filter} selection
 */
export function actionButton(action, route, selection) {
  const { verb, past, effect } = actions[action];
  const resource = path`routes/${route}/letters:${action}`;
  return button(verb, attempt(async () => {
    const chosen = selection();
    const filter = await freeze(route, chosen);
    /** @type {Api.DiscardLettersResponse} */
    const { count, unreadable } = await send(post(resource, { filter, validateOnly: true }));
    if (count === "0" && unreadable !== "0") {
      return inform(`Nothing to ${action}`, `${plural(unreadable, "letter")} could not be checked against the filter, and no other letter matches.`);
    }
    if (count === "0") return inform(`Nothing to ${action}`, `None of these letters is in a state that can be ${past.toLowerCase()}.`);
    const note = h("input", { name: "note", maxlength: 1024, required: action === "discard", autocomplete: "off" });
    confirmCall({
      title: `${verb} ${plural(count, "letter")} of ${route}?`,
      body: [
        chips(describe(chosen)), unreadableNotice(unreadable), h("p", { class: "muted" }, effect),
        field("Note", note, "Kept in each letter's timeline and in the audit log."),
      ],
      verb: `${verb} ${plural(count, "letter")}`,
      danger: action === "discard",
      call: () => post(resource, { filter, note: note.value, expectedCount: count }),
      done: (/** @type {{count: Api.Int64}} */ changed) => `${past} ${plural(changed.count, "letter")}.`,
    });
  }));
}
