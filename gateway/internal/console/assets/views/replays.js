// Replays, newest first: of every route, or of one.

import { get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { replayLink } from "../lib/links.js";
import { progressBar } from "../ui/charts.js";
import { empty, pageHead, status, when } from "../ui/parts.js";
import { region } from "../ui/region.js";
import { pager, rowLink, table } from "../ui/table.js";

/** @param {import("../lib/links.js").Page} page */
export const replaysTab = ({ id: route, query, signal }) => h("section", { class: "card" }, region(signal, 2000, async () => {
  /** @type {Api.Paged<{replays: Api.Replay[]}>} */
  const { replays, nextPageToken } = await send(get("replays", { route: route || undefined, pageToken: query.get("page") }), signal);
  if (!replays.length) return empty("No replays yet", "Choose Replay on a group or a list of letters. You see the plan before anything is sent.");
  return [table(replays, (replay) => replay.id, [
    { name: "Replay", kind: "main", cell: (replay) => rowLink(replayLink(replay.id), `Replay ${replay.id} of ${replay.route}`, replay.note) },
    { name: "State", cell: (replay) => status(replay.state) },
    { name: "Progress", kind: "wide", cell: (replay) => progressBar(replay.counts) },
    { name: "Sent", kind: "number", cell: ({ counts }) => `${count(counts.sent)} of ${count(counts.selected)}` },
    { name: "Returned", kind: "number", cell: ({ counts }) => count(counts.returned) },
    { name: "By", cell: (replay) => replay.creator },
    { name: "Started", cell: (replay) => when(replay.createTime) },
  ]), pager(nextPageToken)];
}));

/** @param {import("../lib/links.js").Page} page */
export const replaysView = (page) => [pageHead({ title: "Replays", about: "They keep running when you leave this page." }), replaysTab(page)];
