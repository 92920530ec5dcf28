// A replay's progress and controls.

import { get, path, post, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { describe } from "../lib/filter.js";
import { count, duration, label, moment, plural } from "../lib/format.js";
import { hereWith, letterLink, routeLink } from "../lib/links.js";
import { canOperate } from "../lib/session.js";
import { progressBar } from "../ui/charts.js";
import { jsonBlock } from "../ui/code.js";
import { confirmCall, curlButton } from "../ui/dialogs.js";
import { button, card, chips, choices, columns, empty, facts, field, muted, notice, padded, pageHead, stats, status } from "../ui/parts.js";
import { region } from "../ui/region.js";
import { skipTable } from "../ui/skips.js";
import { pager, rowLink, table } from "../ui/table.js";

const results = ["SENT", "RESOLVED", "RETURNED", "SKIPPED", "FAILED", "IN_DOUBT", "PENDING"].map((name) => `ITEM_STATE_${name}`);

/** @param {Api.Replay} replay */
const isActive = ({ state }) => state === "REPLAY_STATE_RUNNING" || state === "REPLAY_STATE_PAUSED";

/** @param {Api.Replay} replay */
const pause = ({ id }) => confirmCall({
  title: `Pause replay ${id}?`,
  body: muted("It stops after the batch under way, and can be resumed."),
  verb: "Pause",
  call: () => post(path`replays/${id}:pause`),
  done: () => "Paused the replay.",
});

/** @param {Api.Replay} replay */
function resume({ id, counts }) {
  const skipReturned = h("input", { type: "checkbox" });
  confirmCall({
    title: `Resume replay ${id}?`,
    body: [
      muted(`${plural(counts.pending, "letter")} to go.`),
      counts.returned !== "0" && h("label", { class: "check" }, skipReturned, "Leave the letters that came back dead"),
    ],
    verb: "Resume",
    call: () => post(path`replays/${id}:resume`, { skipReturned: skipReturned.checked }),
    done: () => "Resumed the replay.",
  });
}

/** @param {Api.Replay} replay */
function changeRate({ id, rate }) {
  const input = h("input", { name: "rate", type: "number", min: 0, step: "any", required: true, value: rate });
  confirmCall({
    title: "Change the rate",
    body: field("Letters a second", input, "The route's own limit always applies; 0 leaves only that."),
    verb: "Set rate",
    call: () => ({ method: "PATCH", path: path`replays/${id}`, body: { rate: input.valueAsNumber } }),
    done: () => "Changed the rate.",
  });
}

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
const controls = (replay) => canOperate() && isActive(replay) && [
  button("Change rate", () => changeRate(replay)),
  button("Cancel", () => cancel(replay)),
  replay.state === "REPLAY_STATE_PAUSED" ? button("Resume", () => resume(replay), "primary") : button("Pause", () => pause(replay), "primary"),
];

/** @param {Api.Replay} replay */
function progress({ counts, state, estimatedDuration }) {
  const running = state === "REPLAY_STATE_RUNNING";
  return [
    card(`${count(counts.sent)} of ${plural(counts.selected, "letter")} sent`,
      counts.pending !== "0" && muted(`${count(counts.pending)} left`, running && estimatedDuration && `, about ${duration(estimatedDuration)}`),
      padded(progressBar(counts))),
    stats([
      { name: "Sent", value: count(counts.sent), tone: "good" },
      { name: "Resolved", value: count(counts.resolved), tone: "good" },
      { name: "Returned", value: count(counts.returned), tone: "bad" },
      { name: "Skipped", value: count(counts.skipped), tone: "warn" },
      { name: "Failed", value: count(counts.failed), tone: "bad" },
      { name: "In doubt", value: count(counts.inDoubt), tone: "warn" },
    ]),
  ];
}

/** @param {Api.Replay} replay */
const settingsCard = (replay) => card("Details", null, padded(
  facts([
    ["Route", h("a", { href: routeLink(replay.route) }, replay.route)],
    ["Started by", replay.creator],
    ["Started", replay.createTime && moment(replay.createTime)],
    ["Ended", replay.endTime && moment(replay.endTime)],
    ["Rate", replay.rate ? `${replay.rate} a second` : "The route's limit"],
    ["Canary", replay.canary && "Starts with a few letters"],
    ["Destination", replay.destination],
    ["Overrides", replay.force.map(label).join(", ")],
    ["Note", replay.note],
  ]),
  chips(describe(replay.filter ?? {})),
  replay.patch && [h("h3", {}, "Patch"), jsonBlock(replay.patch)]));

/**
 * @param {Api.Paged<{items: Api.ReplayItem[]}>} page
 * @param {string} result
 */
const itemsCard = ({ items, nextPageToken }, result) => card("Letters",
  choices("segments", "Result", ["", ...results].map((name) => ({ text: label(name) || "All", href: hereWith({ result: name }), current: name === result }))),
  items.length ? table(items, (item) => item.letterId, [
    {
      name: "Letter", kind: "main",
      cell: (item) => rowLink(letterLink(item.letterId), `Letter ${item.letterId}`, [label(item.skip), item.detail].filter(Boolean).join(": ")),
    },
    { name: "Result", cell: (item) => status(item.state) },
  ]) : empty("No letter has this result"),
  pager(nextPageToken));

/** @param {import("../lib/links.js").Page} page */
export const replayView = ({ id, query, signal }) => region(signal, 1000, async () => {
  const call = get(path`replays/${id}`);
  const result = query.get("result");
  /** @type {[{replay: Api.Replay}, Api.Paged<{items: Api.ReplayItem[]}>]} */
  const [{ replay }, items] = await Promise.all(
    [send(call, signal), send(get(path`replays/${id}/items`, { state: result, pageSize: 10, pageToken: query.get("page") }), signal)]);
  return [
    pageHead({
      title: `Replay ${replay.id}`,
      trail: [["Routes", "#/"], [replay.route, routeLink(replay.route)], ["Replays", routeLink(replay.route, "replays")]],
      badges: h("span", { role: "status" }, status(replay.state)),
      actions: [curlButton(() => call), controls(replay)],
    }),
    replay.stateDetail && notice(replay.state === "REPLAY_STATE_FAILED" ? "bad" : "warn", replay.stateDetail),
    progress(replay),
    columns([replay.skips.length > 0 && card("Checks", null, skipTable(replay)), itemsCard(items, result ?? "")], settingsCard(replay)),
  ];
});
