// Replays, newest first: of every route, or of one.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { replayLink } from "../lib/links.js";
import { useCall } from "../lib/load.js";
import { progressBar } from "../ui/charts.js";
import { show } from "../ui/loading.js";
import { paged, pageToken } from "../ui/pages.js";
import { empty, pageHead, when } from "../ui/parts.js";
import { rowLink, table } from "../ui/table.js";
import { AutoReplays } from "./auto-replay.js";
import { replayBadge } from "./replay-outcome.js";

/** @param {Api.Replay[]} replays */
const replayTable = (replays) => table(replays, (replay) => replay.id, [
  { name: "Replay", kind: "main", cell: (replay) => rowLink(replayLink(replay.id), `Replay ${replay.id} of ${replay.route}`, replay.note) },
  { name: "State", cell: replayBadge },
  { name: "Progress", kind: "wide", cell: (replay) => progressBar(replay.counts) },
  { name: "Sent", kind: "number", cell: ({ counts }) => `${count(counts.sent)} of ${count(counts.selected)}` },
  { name: "Came back", kind: "number", cell: ({ counts }) => count(counts.returned) },
  { name: "By", kind: "text", cell: (replay) => replay.creator },
  { name: "Started", cell: (replay) => when(replay.createTime) },
]);

/** @param {import("../lib/links.js").Page} page */
export function ReplaysTab({ id: route, query }) {
  /** @type {import("../lib/load.js").Answer<Api.ListReplaysResponse>} */
  const answer = useCall(get("replays", { route: route || undefined, pageToken: pageToken(query) }), { every: 2000 });
  const none = empty("No replays yet", "Choose Replay on a group or a list of letters. You see the plan before anything is sent.");
  return [
    route && h(AutoReplays, { route }),
    h("section", { class: "card" }, show(answer, ({ replays, nextPageToken, totalSize }) =>
      paged({ rows: replays, nextPageToken, total: totalSize, noun: "replay", none }, replayTable(replays)))),
  ];
}

/** @param {import("../lib/links.js").Page} page */
export const Replays = (page) => [pageHead({ title: "Replays", about: "They keep running when you leave this page." }), h(ReplaysTab, page)];
