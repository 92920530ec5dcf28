// Explains why a replay holds letters back.

import { h } from "../lib/dom.js";
import { count, label } from "../lib/format.js";
import { letterLink } from "../lib/links.js";
import { table } from "./table.js";

/** @type {Record<string, string>} */
const forcible = {
  SKIP_ALREADY_PROCESSED: "A consumer already completed this key with this payload.",
  SKIP_DUPLICATE: "Another letter with the same key and payload is sent in its place.",
  SKIP_KEY_CONFLICT: "Its key was completed or sent with a different payload.",
  SKIP_SUPERSEDED: "A later message with the same ordering key was completed.",
  SKIP_STILL_INVALID: "It fails the route's schema. A repair or a patch can fix it.",
  SKIP_REPLAY_LIMIT: "It has been replayed as often as the route allows.",
  SKIP_IN_DOUBT: "It may already have been delivered.",
  SKIP_ALREADY_SENT: "It was sent before. Sending it again flags it as a possible duplicate.",
  SKIP_IN_ANOTHER_REPLAY: "Another replay holds it. Resume, approve or cancel that one.",
  SKIP_NO_WAY_BACK: "If it failed again, it would vanish. The route's check says how to fix that.",
};

/** @type {Record<string, string>} */
const explanations = {
  ...forcible,
  SKIP_WRONG_STATE: "It is not waiting to be sent.",
  SKIP_NO_PAYLOAD: "The gateway does not have its body.",
  SKIP_NO_DESTINATION: "Its origin is unknown or outside the route's source. Name a destination.",
  SKIP_KEY_HELD: "An earlier letter of its key waits for a person.",
  SKIP_PATCH_FAILED: "The patch cannot be applied to its payload.",
  SKIP_REPAIR_FAILED: "A step of the repair cannot be applied to it.",
  SKIP_WOULD_BE_DROPPED: "The broker would take it and deliver it to no one.",
  SKIP_UNREADABLE: "Its stored body cannot be read.",
  SKIP_NOT_A_MESSAGE: "It only tells of a failure, and is not a message for the consumer.",
};

/** @param {string} cause */
export const canForce = (cause) => cause in forcible;

/**
 * @param {Api.Replay} replay
 * @param {(cause: string) => import("../lib/dom.js").Content} [override] Draws a control for a cause.
 */
export const skipTable = ({ skips, skipExamples }, override) => table(skips, ({ cause }) => cause, [
  { name: "Skipped because", kind: "main", cell: ({ cause }) => [
    h("strong", {}, label(cause)),
    h("div", { class: "detail" }, explanations[cause]),
    skipExamples.filter(({ skip }) => skip === cause)
      .map(({ letterId, detail }) => h("div", { class: "detail" }, h("a", { href: letterLink(letterId) }, `Letter ${letterId}`), detail && `: ${detail}`)),
  ] },
  { name: "Letters", kind: "number", cell: (skip) => count(skip.count) },
  !!override && { name: "Override", kind: "actions", cell: ({ cause }) => override(cause) },
]);
