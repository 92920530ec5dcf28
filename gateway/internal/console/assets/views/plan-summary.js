// What a replay would do.

import { h } from "../lib/dom.js";
import { count, duration } from "../lib/format.js";
import { diffBlock, violationList } from "../ui/code.js";
import { badge, card, empty, notice, padded, stats, unreadableNotice, warningNotices } from "../ui/parts.js";
import { skipTable } from "../ui/skips.js";
import { headersAt } from "./repair.js";

/**
 * The first preview is unfolded, and so is any that shows a failure.
 * @param {Api.PatchPreview} preview
 * @param {number} index
 */
const previewOf = ({ letterId, before, after, violations, problem, headerChanges }, index) =>
  h("details", { class: "padded", open: index === 0 || !!problem || violations.length > 0 },
    h("summary", {}, `Letter ${letterId} `, violations.length > 0 && badge("Still invalid", "bad")),
    h("div", { class: "stack" }, problem ? notice("bad", problem) : diffBlock(before, after),
      headerChanges.length > 0 && diffBlock(headersAt("before", headerChanges), headersAt("after", headerChanges)), violationList(violations)));

/** @param {Api.Replay} plan */
function timeNeeded({ counts, estimatedDuration }) {
  if (counts.pending === "0") return "–";
  if (!estimatedDuration) return "No limit";
  return parseFloat(estimatedDuration) < 1 ? "< 1 s" : duration(estimatedDuration);
}

/**
 * @param {Api.Replay} plan
 * @param {(cause: string) => import("../lib/dom.js").Content} [override] Draws the control that forces a cause.
 */
export function planSummary(plan, override) {
  const { counts, skips, warnings, previews, unreadable } = plan;
  if (counts.selected === "0") {
    return card("Plan", null, unreadableNotice(unreadable),
      empty("Nothing to replay", "No dead, retrying or in-doubt letter matches. A discarded letter must be restored first."));
  }
  return [
    stats([
      { name: "Selected", value: count(counts.selected) },
      { name: "Will be sent", value: count(counts.pending), tone: "good" },
      { name: "Skipped", value: count(counts.skipped), tone: "warn" },
      { name: "Time needed", value: timeNeeded(plan) },
    ]),
    unreadableNotice(unreadable),
    warningNotices(warnings),
    card("Checks", null, skips.length
      ? skipTable(plan, override)
      : padded(h("p", { class: "muted" }, "No letter is held back. The checks run again as each one is sent."))),
    previews.length > 0 && card(`What the ${plan.repair.length ? "repair" : "patch"} changes`, null, previews.map(previewOf)),
  ];
}
