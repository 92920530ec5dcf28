// How a replay went.

import { count, plural, sum } from "../lib/format.js";
import { badge, status } from "../ui/parts.js";

/** @param {Api.Replay} replay */
export const hasEnded = ({ state }) => ["REPLAY_STATE_DONE", "REPLAY_STATE_CANCELLED", "REPLAY_STATE_FAILED"].includes(state);

/**
 * How many letters the replay did not get to their consumer, as far as is known.
 * @param {Api.Replay} replay
 */
export const restOf = ({ counts }) => sum([counts.returned, counts.failed, counts.inDoubt, counts.skipped, counts.pending]);

/** @param {Api.Replay} replay */
export const hasFailures = ({ counts }) => sum([counts.returned, counts.failed, counts.inDoubt]) > 0;

/**
 * A replay is green only if every letter was sent and none came back.
 * @param {Api.Replay} replay
 */
export function replayBadge(replay) {
  if (replay.state === "REPLAY_STATE_RUNNING" && replay.watchEndTime) return badge("Watching", "info");
  if (replay.state !== "REPLAY_STATE_DONE") return status(replay.state);
  if (hasFailures(replay)) return badge("Ended with failures", "bad");
  return replay.counts.skipped === "0" ? badge("Done", "good") : badge(replay.counts.sent === "0" ? "Ended, all skipped" : "Done, some skipped", "warn");
}

/**
 * Says what became of the letters that did not get through.
 * @param {Api.Replay} replay
 */
export function outcome({ counts }) {
  /** @type {[Api.Int64, string, string][]} */
  const results = [
    [counts.returned, "came back", "came back"],
    [counts.failed, "was refused by the broker", "were refused by the broker"],
    [counts.inDoubt, "is in doubt", "are in doubt"],
    [counts.skipped, "was skipped", "were skipped"],
    [counts.pending, "was not sent", "were not sent"],
  ];
  const parts = results.filter(([letters]) => letters !== "0").map(([letters, one, many]) => `${count(letters)} ${letters === "1" ? one : many}`);
  return `Of ${plural(counts.selected, "letter")}, ${new Intl.ListFormat("en-GB").format(parts)}.`;
}
