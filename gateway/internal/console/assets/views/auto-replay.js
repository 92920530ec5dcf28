// A route's rules that replay letters by themselves.

import { get, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { duration, label, sentence } from "../lib/format.js";
import { replayLink } from "../lib/links.js";
import { useCall } from "../lib/load.js";
import { canOperate } from "../lib/roles.js";
import { confirmCall, noteField } from "../ui/dialogs.js";
import { show } from "../ui/loading.js";
import { badge, button, card, muted, when } from "../ui/parts.js";
import { table } from "../ui/table.js";

/** @param {Api.AutoReplay} rule */
function steerButton({ route, name, state }) {
  const [verb, effect] = state === "AUTO_REPLAY_STATE_ACTIVE"
    ? ["Pause", "It starts no more replays, and the one under way is cancelled."]
    : ["Resume", "It sends its dead letters again, so fix the cause first. A replay that it left paused is cancelled."];
  return button(verb, () => confirmCall({
    title: `${verb} the rule ${name}?`,
    body: [h("p", { class: "muted" }, effect), noteField("Kept in the audit log.")],
    verb: `${verb} rule`,
    call: ({ note }) => post(path`routes/${route}/autoReplays/${name}:${verb.toLowerCase()}`, { note }),
    done: () => `${verb}d the rule ${name}.`,
  }));
}

/** @type {Record<string, import("../ui/parts.js").Tone>} */
const tones = { AUTO_REPLAY_STATE_ACTIVE: "good", AUTO_REPLAY_STATE_PAUSED: "warn", AUTO_REPLAY_STATE_STOPPED: "bad" };

/** @param {Api.AutoReplay} rule */
const timing = ({ after, schedule, timeZone, nextRunTime }) => (after
  ? `${duration(after)} after a letter dies`
  : [h("code", {}, schedule), ` ${timeZone}`, nextRunTime && h("div", { class: "muted" }, "Next ", when(nextRunTime))]);

/** @param {{route: string}} props */
export function AutoReplays({ route }) {
  /** @type {import("../lib/load.js").Answer<Api.ListAutoReplaysResponse>} */
  const answer = useCall(get(path`routes/${route}/autoReplays`), { every: 2000 });
  // Most routes have no rule, so nothing stands in for the card while it loads.
  if (!answer.data && !answer.error) return null;
  return show(answer, ({ autoReplays }) => autoReplays.length > 0 && card("Automatic replay", null, table(autoReplays, (rule) => rule.name, [
    { name: "Rule", kind: "main", cell: ({ name, where, stateDetail }) => [
      h("strong", {}, name),
      h("div", { class: "detail" }, where ? h("code", {}, where) : "Every dead letter"),
      stateDetail && h("div", {}, sentence(stateDetail)),
    ] },
    { name: "State", cell: ({ state }) => badge(label(state), tones[state]) },
    { name: "When", kind: "text", cell: timing },
    { name: "Last replay", cell: ({ lastReplayId: id, lastReplayTime }) => (id ? [h("a", { href: replayLink(id) }, `Replay ${id}`), h("div", { class: "muted" }, when(lastReplayTime))] : muted("–")) },
    canOperate(route) && { name: "Steer", kind: "actions", cell: steerButton },
  ])));
}
