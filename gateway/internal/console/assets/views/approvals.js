// Requests for approval, newest first.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, label, plural } from "../lib/format.js";
import { approvalLink, hereWith } from "../lib/links.js";
import { useCall } from "../lib/load.js";
import { show } from "../ui/loading.js";
import { paged, pageToken } from "../ui/pages.js";
import { badge, card, choices, empty, pageHead, when } from "../ui/parts.js";
import { rowLink, table } from "../ui/table.js";

const openStates = ["APPROVAL_STATE_PENDING", "APPROVAL_STATE_APPLYING"];

/** @type {Record<string, [string, import("../ui/parts.js").Tone]>} */
const states = {
  APPROVAL_STATE_PENDING: ["Waiting", "warn"],
  APPROVAL_STATE_APPLYING: ["Approved, not finished", "warn"],
  APPROVAL_STATE_APPROVED: ["Approved", "good"],
};

/** @param {Api.Approval} approval */
export const approvalBadge = ({ state }) => (states[state] ? badge(...states[state]) : badge(label(state), "plain"));

/** @param {Api.Approval} approval */
export const isOpen = ({ state }) => openStates.includes(state);

/** @param {Api.Approval} approval */
export const approvalTitle = (approval) => `${label(approval.action)} ${plural(approval.count, "letter")} of ${approval.route}`;

/** For the top bar. */
export function ApprovalCount() {
  /** @type {import("../lib/load.js").Answer<Api.ListApprovalsResponse>} */
  const { data, error } = useCall(get("approvals", { state: openStates }), { every: 5000 });
  const waiting = data?.approvals.length ?? 0;
  return waiting > 0 && badge(`${count(waiting)}${data?.nextPageToken ? "+" : ""}${error ? "?" : ""}`, "warn");
}

/** @param {Api.Approval[]} approvals */
const approvalTable = (approvals) => table(approvals, (approval) => approval.id, [
  { name: "Request", kind: "main", cell: (approval) => rowLink(approvalLink(approval.id), approvalTitle(approval), approval.note) },
  { name: "State", cell: approvalBadge },
  { name: "By", kind: "text", cell: (approval) => approval.requester },
  { name: "Asked", cell: (approval) => when(approval.createTime) },
]);

/** @param {import("../lib/links.js").Page} page */
export function Approvals({ query }) {
  const all = query.get("show") === "all";
  /** @type {import("../lib/load.js").Answer<Api.ListApprovalsResponse>} */
  const answer = useCall(get("approvals", { state: all ? undefined : openStates, pageToken: pageToken(query) }), { every: 3000 });
  const none = answer.error
    ? empty("It is not known whether anything waits", "Nothing did when the gateway last answered.")
    : empty(all ? "No requests yet" : "Nothing waits for approval", "A route's Policy tab shows when it needs approval.");
  return [
    pageHead({ title: "Approvals", about: "Large or unusual changes wait here for a second person." }),
    card("Requests",
      choices("segments", "Requests to show", [
        { text: "Waiting", href: hereWith({ show: undefined }), current: !all }, { text: "All", href: hereWith({ show: "all" }), current: all },
      ]),
      h("div", {}, show(answer, ({ approvals, nextPageToken }) => paged(
        { rows: approvals, nextPageToken, total: nextPageToken || pageToken(query) ? undefined : approvals.length, noun: "request", none },
        approvalTable(approvals))))),
  ];
}
