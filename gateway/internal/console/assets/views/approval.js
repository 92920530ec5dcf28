// One request for approval: what it would do, and the decision.

import { get, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { describe } from "../lib/filter.js";
import { count, label, moment, plural, sentence } from "../lib/format.js";
import { letterLink, replayLink, routeLink } from "../lib/links.js";
import { useCall } from "../lib/load.js";
import { confirmCall, noteField } from "../ui/dialogs.js";
import { show } from "../ui/loading.js";
import { button, card, chips, cluster, columns, facts, muted, notice, padded, pageHead } from "../ui/parts.js";
import { approvalBadge, approvalTitle, isOpen } from "./approvals.js";
import { planSummary } from "./plan-summary.js";
import { settingsCard } from "./replay.js";

/** @typedef {Required<Api.GetApprovalResponse>} Found */

/** @type {Record<string, string>} */
const effects = {
  APPROVAL_ACTION_REPLAY: "The replay starts at once.",
  APPROVAL_ACTION_DISCARD: "The letters are discarded at once. They can be restored until they are purged.",
  APPROVAL_ACTION_RESOLVE: "The letters are resolved at once. They cannot be restored.",
  APPROVAL_ACTION_PURGE: "The letters are deleted for good. This cannot be undone.",
  APPROVAL_ACTION_ERASE: "The letters and every copy of them are deleted for good. This cannot be undone.",
};

/** @param {Api.Approval} approval */
const approve = (approval) => confirmCall({
  title: `${approvalTitle(approval)}?`,
  body: [muted(effects[approval.action]), noteField(`For ${approval.requester} and the audit log.`)],
  verb: "Approve",
  danger: !approval.replayId,
  call: ({ note }) => post(path`approvals/${approval.id}:approve`, { note }),
  done: () => "Approved the request.",
});

/** @type {(approval: Api.Approval, verb: string) => void} */
const reject = ({ id }, verb) => confirmCall({
  title: `${verb} request ${id}?`,
  body: [muted("No letter is changed or sent."), noteField("Kept with the request and in the audit log.")],
  verb,
  call: ({ note }) => post(path`approvals/${id}:reject`, { note }),
  done: () => "Ended the request. No letter was changed.",
});

/** @param {Found} found */
function decisions({ approval, mayDecide, own }) {
  const refusal = own ? "Withdraw" : "Reject";
  return mayDecide && isOpen(approval) && [
    approval.state === "APPROVAL_STATE_PENDING" && button(refusal, () => reject(approval, refusal)),
    !own && button("Approve", () => approve(approval), "primary"),
  ];
}

/** @param {Found} found */
function stateNotice({ approval, mayDecide, own }) {
  const { state, reason, decider, replayId, changed } = approval;
  switch (state) {
    case "APPROVAL_STATE_PENDING":
      return notice("warn", h("strong", {}, "Nothing has happened yet. "), `This needs approval because ${reason}. `,
        own ? "You asked for it, so another person must approve it. Send them this page's address." : !mayDecide && "Your role on this route cannot decide on it.");
    case "APPROVAL_STATE_APPLYING":
      return notice("warn", `${decider} approved this, and the change is not finished. The gateway keeps trying.`);
    case "APPROVAL_STATE_APPROVED":
      return notice("info", `${decider} approved this. `, replayId
        ? h("a", { href: replayLink(replayId) }, `Follow replay ${replayId}.`)
        : `It changed ${count(changed)} of ${plural(approval.count, "letter")}.`);
    case "APPROVAL_STATE_REJECTED":
      return notice("info", `${decider} ${decider === approval.requester ? "withdrew" : "rejected"} this. No letter was changed.`);
    default:
      return notice("warn", decider ? `${decider} approved this, but the change was cut short and never finished.` : "Nobody decided in time. No letter was changed.");
  }
}

/**
 * @param {Api.Approval} approval
 * @param {boolean} whole False leaves out what a replay's own details say.
 */
const requestCard = (approval, whole) => card("Request", null, padded(facts([
  ["Replay", approval.replayId && h("a", { href: replayLink(approval.replayId) }, `Replay ${approval.replayId}`)],
  ["Route", whole && h("a", { href: routeLink(approval.route) }, approval.route)],
  ["Asked by", whole && approval.requester],
  ["Asked", whole && approval.createTime && moment(approval.createTime)],
  ["Note", whole && approval.note],
  ["Held because", sentence(approval.reason)],
  ["Expires", approval.expireTime && moment(approval.expireTime)],
  [label(approval.state), approval.decideTime && moment(approval.decideTime)],
  ["Decision note", approval.decisionNote],
])));

/** @param {Api.Approval} approval */
function lettersCard({ filter, letterIds, count: letters, replayId, state }) {
  const more = Number(letters) - letterIds.length;
  const mayBeGone = state === "APPROVAL_STATE_APPROVED" || state === "APPROVAL_STATE_APPLYING";
  return card(plural(letters, "letter"), null, padded(
    filter && chips(describe(filter)),
    h("p", { class: "muted" }, "They were fixed when the request was made. Letters that match later are left out."),
    !replayId && !mayBeGone && cluster(letterIds.map((id) => h("a", { href: letterLink(id) }, `Letter ${id}`)), more > 0 && muted(`and ${count(more)} more`))));
}

/** @param {import("../lib/links.js").Page} page */
export function Approval({ id }) {
  /** @type {import("../lib/load.js").Answer<Found>} */
  const answer = useCall(get(path`approvals/${id}`), { every: 2000 });
  const heldId = answer.data?.approval.state === "APPROVAL_STATE_PENDING" && answer.data.approval.replayId;
  /** @type {import("../lib/load.js").Answer<{replay: Api.Replay}>} */
  const held = useCall(heldId ? get(path`replays/${heldId}`) : null);
  return show(answer, (found) => [
    // Nobody can approve a replay whose plan is not on the screen.
    pageHead({
      title: approvalTitle(found.approval), trail: [["Approvals", "#/approvals"]],
      badges: h("span", { role: "status" }, approvalBadge(found.approval)), actions: (!heldId || held.data) && decisions(found),
    }),
    stateNotice(found),
    columns(
      heldId ? show(held, ({ replay }) => planSummary(replay)) : lettersCard(found.approval),
      [held.data && settingsCard(held.data.replay), requestCard(found.approval, !held.data)]),
  ]);
}
