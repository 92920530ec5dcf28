// The buttons that steer a replay.

import { path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { routeLink } from "../lib/links.js";
import { canOperate } from "../lib/roles.js";
import { confirmCall } from "../ui/dialogs.js";
import { button, field, linkButton, muted } from "../ui/parts.js";
import { readRate } from "./plan-options.js";
import { hasEnded, restOf } from "./replay-outcome.js";

/** @param {Api.Replay} replay */
const pause = ({ id }) => confirmCall({
  title: `Pause replay ${id}?`,
  body: muted("It stops after the batch under way, and can be resumed."),
  verb: "Pause",
  call: () => post(path`replays/${id}:pause`),
  done: () => "Paused the replay.",
});

/** @param {Api.Replay} replay */
const resume = ({ id, counts }) => confirmCall({
  title: `Resume replay ${id}?`,
  body: [
    muted(`${plural(counts.pending, "letter")} to go.`),
    counts.returned !== "0" && h("label", { class: "check" }, h("input", { name: "skipReturned", type: "checkbox" }), "Leave the letters that came back dead"),
  ],
  verb: "Resume",
  call: (values) => post(path`replays/${id}:resume`, { skipReturned: "skipReturned" in values }),
  done: () => "Resumed the replay.",
});

/** @param {Api.Replay} replay */
const changeRate = ({ id }) => confirmCall({
  title: "Change the rate",
  body: field("Rate", h("input", { name: "rate", required: true, autocomplete: "off" }),
    "Letters a second, or a rate such as 10/m. The route's own limit always applies; 0 leaves only that."),
  verb: "Set rate",
  call: ({ rate }) => ({ method: "PATCH", path: path`replays/${id}`, body: { rate: readRate(rate) } }),
  done: () => "Changed the rate.",
});

/** @param {Api.Replay} replay */
const cancel = ({ id }) => confirmCall({
  title: `Cancel replay ${id}?`,
  body: muted("Letters that were sent stay sent. The rest keep their state, and can go in another replay."),
  verb: "Cancel replay",
  danger: true,
  call: () => post(path`replays/${id}:cancel`),
  done: () => "Cancelled the replay.",
});

/** @param {Api.Replay} replay */
export function replayControls(replay) {
  if (!canOperate(replay.route)) return null;
  if (hasEnded(replay)) return restOf(replay) > 0 && linkButton("Replay the rest", routeLink(replay.route, "plan", { restOf: replay.id }), "primary plan-replay");
  const isPaused = replay.state === "REPLAY_STATE_PAUSED";
  return (isPaused || replay.state === "REPLAY_STATE_RUNNING") && [
    button("Change rate", () => changeRate(replay)),
    button("Cancel", () => cancel(replay)),
    isPaused ? button("Resume", () => resume(replay), "primary") : button("Pause", () => pause(replay), "primary"),
  ];
}
