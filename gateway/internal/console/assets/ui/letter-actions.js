// Discarding, restoring and resolving letters: count, ask, then change exactly that many.

import { Code, hasCode, path, post, randomId, send } from "../lib/api.js";
import { h, useRef, useState } from "../lib/dom.js";
import { describe, openByDefault, openStates } from "../lib/filter.js";
import { count, plural } from "../lib/format.js";
import { routeLink } from "../lib/links.js";
import { useLoad } from "../lib/load.js";
import { canOperate } from "../lib/roles.js";
import { freeze } from "../lib/selection.js";
import { approvalNotice, openIfHeld } from "./approval.js";
import { Confirmation, dialogButtons, dialogTitle, noteField, openDialog } from "./dialogs.js";
import { loading, problem } from "./loading.js";
import { button, chips, linkButton, muted, notice, unreadableNotice } from "./parts.js";

const actions = {
  discard: { verb: "Discard", past: "Discarded", effect: "Discarded letters are not sent. You can restore them until they are purged." },
  restore: { verb: "Restore", past: "Restored", effect: "Restored letters are dead again, ready to be replayed. Nothing is sent." },
  resolve: { verb: "Resolve", past: "Resolved", effect: "For letters that were dealt with some other way. Resolved letters cannot be restored or replayed." },
};

/**
 * @typedef {object} Change
 * @property {keyof typeof actions} action
 * @property {string} route
 * @property {Api.Filter} chosen
 * @property {boolean} [hasParked] Whether the letters may include parked ones.
 * @property {() => void} [onDone]
 */

/** @param {Change & {close: () => void}} props */
function ChangeDialog({ action, route, chosen, hasParked, onDone, close }) {
  const { verb, past, effect } = actions[action];
  const resource = path`routes/${route}/letters:${action}`;
  const frozen = useRef(/** @type {Api.Filter | undefined} */ (undefined));
  const [refusedCount, setRefusedCount] = useState("");
  const counted = useLoad(resource, async (signal, onProgress) => {
    const filter = frozen.current ??= await freeze(route, chosen, signal);
    /** @type {Api.DiscardLettersResponse} */
    const response = await send(post(resource, { filter, validateOnly: true }), signal, onProgress);
    // Each try with this count has the same id, so a repeat gets the first one's answer.
    return { ...response, filter, requestId: randomId() };
  }, { once: true });

  /** @type {(title: string, content: import("../lib/dom.js").Content) => import("../lib/dom.js").Content} */
  const only = (title, content) => [dialogTitle(title), content, dialogButtons(button("Close", close))];
  if (!counted.data) return only(`${verb} letters of ${route}`, counted.busy ? loading(counted.progress, "Counting…") : problem(counted.error, counted.reload));

  const { filter, requestId, unreadable, approvalReason, count: letters } = counted.data;
  const changed = refusedCount !== "" && !counted.busy && notice("warn",
    h("strong", {}, "Nothing was changed yet. "), `The number of letters went from ${count(refusedCount)} to ${count(letters)} in the meantime.`);
  if (letters === "0") {
    return only(`Nothing to ${action}`, [changed, muted(unreadable === "0"
      ? `None of these letters is in a state that can be ${past.toLowerCase()}.`
      : `${plural(unreadable, "letter")} could not be checked against the filter, and no other letter matches.`)]);
  }
  return h(Confirmation, {
    title: `${verb} ${plural(letters, "letter")} of ${route}?`,
    body: [
      changed, counted.busy && loading(counted.progress, "Counting again…"),
      chips(describe(chosen)), unreadableNotice(unreadable), h("p", { class: "muted" }, effect),
      hasParked && action !== "restore" && notice("warn", "Parked letters have not failed: they wait behind a letter that has. ",
        h("a", { href: routeLink(route, "letters", { blocking: true }) }, "See the letters that block them.")),
      approvalNotice(approvalReason),
      noteField("Kept in each letter's timeline and in the audit log.", action === "discard"),
    ],
    verb: approvalReason ? "Ask for approval" : `${verb} ${plural(letters, "letter")}`,
    danger: action === "discard",
    disabled: counted.busy,
    call: ({ note }) => post(resource, { filter, note, expectedCount: letters, requestId }),
    done(/** @type {Api.DiscardLettersResponse} */ response) {
      onDone?.();
      return `${past} ${plural(response.count, "letter")}.`;
    },
    recover(error) {
      const countChanged = hasCode(error, Code.failedPrecondition) && String(error).includes("expectedCount");
      if (countChanged) {
        setRefusedCount(letters);
        counted.reload();
      }
      return countChanged || openIfHeld(error);
    },
    close,
  });
}

/**
 * The actions that the caller can take on letters in some states.
 * @param {string} route
 * @param {Api.Filter} filter
 * @param {string[]} present The states that the letters may be in.
 * @param {() => void} [onDone]
 */
export function letterActions(route, filter, present, onDone) {
  /** @param {string[]} wanted */
  const any = (...wanted) => present.some((state) => wanted.includes(state));
  /** @param {keyof typeof actions} action */
  const actionButton = (action) => button(actions[action].verb, () => openDialog(`${actions[action].verb} letters`, (close) =>
    h(ChangeDialog, { action, route, chosen: openByDefault(filter), hasParked: any("STATE_PARKED"), onDone, close })));
  return canOperate(route) && [
    any("STATE_DISCARDED") && actionButton("restore"),
    any(...openStates, "STATE_SENT") && actionButton("resolve"),
    any(...openStates) && actionButton("discard"),
    any("STATE_DEAD", "STATE_RETRYING", "STATE_IN_DOUBT") && linkButton("Replay", routeLink(route, "plan", { ...filter }), "primary plan-replay"),
  ];
}
