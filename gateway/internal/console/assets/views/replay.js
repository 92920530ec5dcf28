// A replay's progress and results.

import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { describe } from "../lib/filter.js";
import { count, duration, label, moment, plural, rate, sentence, span } from "../lib/format.js";
import { approvalLink, hereWith, letterLink, replayLink, routeLink } from "../lib/links.js";
import { useCall } from "../lib/load.js";
import { progressBar } from "../ui/charts.js";
import { jsonBlock } from "../ui/code.js";
import { curlButton } from "../ui/dialogs.js";
import { show } from "../ui/loading.js";
import { paged, pageToken } from "../ui/pages.js";
import { badge, card, chips, choices, columns, empty, facts, muted, notice, padded, pageHead, stats, status } from "../ui/parts.js";
import { skipTable } from "../ui/skips.js";
import { rowLink, table } from "../ui/table.js";
import { stepList } from "./repair.js";
import { replayControls } from "./replay-controls.js";
import { hasEnded, hasFailures, outcome, replayBadge, restOf } from "./replay-outcome.js";

/** Letters can still come back after a replay has ended, so the page never stops asking. */
const every = 1000;

/** @param {Api.Replay} replay */
function stateNotices(replay) {
  const { state, stateDetail, watchEndTime } = replay;
  if (state === "REPLAY_STATE_AWAITING_APPROVAL") {
    return notice("warn", h("strong", {}, "Nothing is sent until another person approves. "), `It waits because ${replay.approvalReason}. `,
      h("a", { href: approvalLink(replay.approvalId) }, "See the plan and decide."));
  }
  if (watchEndTime) {
    const left = (Date.parse(watchEndTime) - Date.now()) / 1000;
    return notice("info", h("strong", {}, "The canary is watching for letters that come back. "),
      `If they stay away, the next step starts ${left >= 1 ? `in ${span(left)}` : "now"}.`);
  }
  return [
    state !== "REPLAY_STATE_DONE" && stateDetail && notice(state === "REPLAY_STATE_FAILED" ? "bad" : "warn", sentence(stateDetail)),
    hasEnded(replay) && restOf(replay) > 0 && notice(hasFailures(replay) ? "bad" : "warn", outcome(replay),
      replay.counts.returned !== "0" && [" ", h("a", { href: hereWith({ result: "ITEM_STATE_RETURNED" }) }, "See their errors.")]),
  ];
}

/** @param {Api.Replay} replay */
function progress(replay) {
  const { counts, state, estimatedDuration } = replay;
  const timeLeft = state === "REPLAY_STATE_RUNNING" && estimatedDuration && `, about ${duration(estimatedDuration)}`;
  return [
    card(`${count(counts.sent)} of ${plural(counts.selected, "letter")} sent`,
      counts.pending !== "0" && muted(`${count(counts.pending)} ${hasEnded(replay) ? "not sent" : "left"}`, timeLeft),
      padded(progressBar(counts))),
    stats([
      { name: "Sent", value: count(counts.sent), tone: counts.returned === "0" ? "good" : "plain" },
      { name: "Resolved", value: count(counts.resolved), tone: "good" },
      { name: "Came back", value: count(counts.returned), tone: "bad" },
      { name: "Skipped", value: count(counts.skipped), tone: "warn" },
      { name: "Refused", value: count(counts.failed), tone: "bad" },
      { name: "In doubt", value: count(counts.inDoubt), tone: "warn" },
    ]),
  ];
}

/** @param {string} id */
const otherReplay = (id) => id && h("a", { href: replayLink(id) }, `Replay ${id}`);

/** @param {Api.Replay} replay */
export const settingsCard = (replay) => card("Details", null, padded(
  facts([
    ["Route", h("a", { href: routeLink(replay.route) }, replay.route)],
    [replay.approvalId ? "Asked by" : "Started by", replay.creator],
    [replay.approvalId ? "Asked" : "Started", replay.createTime && moment(replay.createTime)],
    ["Approval", replay.approvalId && h("a", { href: approvalLink(replay.approvalId) }, `Request ${replay.approvalId}`)],
    ["Ended", replay.endTime && moment(replay.endTime)],
    ["The rest of", otherReplay(replay.restOf)],
    ["Repeats", otherReplay(replay.redoOf)],
    ["Rate", replay.rate ? rate(replay.rate) : "The route's limit"],
    ["Canary", replay.canary?.observe && `${plural(replay.canary.size, "letter")} first, and a watch of ${duration(replay.canary.observe)} after each step`],
    ["Destination", replay.destination],
    ["Overrides", replay.force.map(label).join(", ")],
    ["Note", replay.note],
  ]),
  chips(describe(replay.filter ?? {})),
  replay.patch && [h("h3", {}, "Patch"), jsonBlock(replay.patch)],
  replay.repair.length > 0 && [h("h3", {}, "Repair"), stepList(replay.repair)]));

/**
 * Each result that a letter can have, by its name in the API: what to call it, and how many letters have it.
 * @param {Api.Replay} replay
 * @returns {Record<string, [string, number]>}
 */
function resultsOf(replay) {
  const { selected, sent, resolved, returned, skipped, failed, inDoubt, pending } = replay.counts;
  return {
    "": ["All", Number(selected)],
    ITEM_STATE_SENT: ["Sent", Number(sent) - Number(resolved) - Number(returned)],
    ITEM_STATE_RESOLVED: ["Resolved", Number(resolved)],
    ITEM_STATE_RETURNED: ["Came back", Number(returned)],
    ITEM_STATE_SKIPPED: ["Skipped", Number(skipped)],
    ITEM_STATE_FAILED: ["Refused", Number(failed)],
    ITEM_STATE_IN_DOUBT: ["In doubt", Number(inDoubt)],
    ITEM_STATE_PENDING: [hasEnded(replay) ? "Not sent" : "Waiting", Number(pending)],
  };
}

/** @param {Api.ReplayItem} item */
const itemDetail = ({ skip, detail, reason, error }) =>
  (label(reason) ? [error?.type || label(reason), error?.message] : [label(skip), detail]).filter(Boolean).join(": ");

/** @param {{replay: Api.Replay, query: URLSearchParams}} props */
function Items({ replay, query }) {
  const result = query.get("result") ?? "";
  /** @type {import("../lib/load.js").Answer<Api.ListReplayItemsResponse>} */
  const answer = useCall(get(path`replays/${replay.id}/items`, { state: result || undefined, pageSize: 10, pageToken: pageToken(query) }), { every });
  const results = resultsOf(replay);
  const offered = Object.entries(results).filter(([name, [, letters]]) => letters > 0 || name === result);
  /** @param {string} state */
  const resultBadge = (state) => (["ITEM_STATE_RETURNED", "ITEM_STATE_FAILED", "ITEM_STATE_PENDING"].includes(state)
    ? badge(results[state][0], state === "ITEM_STATE_PENDING" ? "plain" : "bad")
    : status(state));
  return card("Letters",
    choices("segments", "Result", offered.map(([name, [text]]) => ({ text, href: hereWith({ result: name }), current: name === result }))),
    show(answer, ({ items, nextPageToken }) => paged(
      { rows: items, nextPageToken, total: results[result]?.[1], noun: "letter", none: empty("No letter has this result") },
      table(items, (item) => item.letterId, [
        { name: "Letter", kind: "main", cell: (item) => rowLink(letterLink(item.letterId), `Letter ${item.letterId}`, itemDetail(item)) },
        { name: "Result", cell: (item) => resultBadge(item.state) },
      ]))));
}

/** @param {import("../lib/links.js").Page} page */
export function Replay({ id, query }) {
  const call = get(path`replays/${id}`);
  /** @type {import("../lib/load.js").Answer<{replay: Api.Replay}>} */
  const answer = useCall(call, { every });
  return show(answer, ({ replay }) => [
    pageHead({
      title: `Replay ${replay.id}`,
      trail: [["Routes", "#/"], [replay.route, routeLink(replay.route)], ["Replays", routeLink(replay.route, "replays")]],
      badges: h("span", { role: "status" }, replayBadge(replay)),
      actions: [curlButton(() => call), replayControls(replay)],
    }),
    stateNotices(replay),
    progress(replay),
    columns([replay.skips.length > 0 && card("Checks", null, skipTable(replay)), h(Items, { replay, query })], settingsCard(replay)),
  ]);
}
