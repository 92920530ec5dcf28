// One letter: its failure, payload, headers and timeline.

import { get, path, request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, count, label, moment, textOrData } from "../lib/format.js";
import { letterLink, replayLink, routeLink } from "../lib/links.js";
import { useCall } from "../lib/load.js";
import { canOperate } from "../lib/roles.js";
import { hexBlock, jsonBlock, textBlock, violationList } from "../ui/code.js";
import { attempt, curlButton } from "../ui/dialogs.js";
import { letterActions } from "../ui/letter-actions.js";
import { show } from "../ui/loading.js";
import { badge, button, card, columns, empty, exactly, facts, muted, notice, padded, pageHead, status, when } from "../ui/parts.js";
import { lastList } from "./letters.js";

/** @type {Record<string, string>} */
const absentPayloads = {
  PAYLOAD_STATE_NULL: "The message had a null body.",
  PAYLOAD_STATE_MISSING: "The broker no longer had the message when the gateway came for it.",
  PAYLOAD_STATE_OMITTED: "This route is set to keep no bodies.",
};

/** @param {Api.Letter} letter */
function failureCard({ error, violations, reason, failureClass, nativeReason }) {
  return label(reason) && card("Failure", [badge(label(reason), "bad"), badge(label(failureClass), "plain")],
    padded(
      !error && !violations.length && !nativeReason && muted("No error text came with it."),
      error?.type && h("h3", {}, error.type),
      error?.message && h("p", { class: "verbatim" }, error.message),
      violationList(violations, true),
      nativeReason && muted(`The broker's reason: ${nativeReason}`),
      error?.stack && h("details", { open: true }, h("summary", {}, "Stack trace"), textBlock(error.stack))));
}

/** @param {string} id */
async function download(id) {
  const payload = await request({ ...get(path`letters/${id}/payload`), long: true }, (response) => response.arrayBuffer());
  // As plain bytes, so that the browser never renders a payload as a page of this origin.
  const href = URL.createObjectURL(new Blob([payload], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: `letter-${id}.bin` }).click();
  URL.revokeObjectURL(href);
}

/** @param {Api.Letter} letter */
function payloadCard({ id, route, message, decodedPayload, payloadState, payloadProblem, payloadSize, violations }) {
  if (payloadState === "PAYLOAD_STATE_UNREADABLE") return card("Payload", null, padded(notice("bad", `The payload cannot be read: ${payloadProblem}.`)));
  if (payloadState in absentPayloads) return card("Payload", null, empty("No payload", absentPayloads[payloadState]));
  const text = decodedPayload || message.text;
  const redacted = payloadState === "PAYLOAD_STATE_REDACTED";
  return card("Payload",
    [
      redacted && badge("Redacted", "warn"),
      muted([message.contentType, bytes(payloadSize), decodedPayload && "shown as JSON", payloadProblem].filter(Boolean).join(" · ")),
      canOperate(route) && button("Download", attempt(() => download(id)), "quiet"),
    ],
    text ? jsonBlock(text, violations) : message.data ? hexBlock(message.data) : empty(redacted ? "The body is hidden" : "The body is empty"));
}

/** @param {Api.Header} header */
function headerValue({ text, data, integer, unsigned, real, boolean, time, wireType }) {
  const value = text ?? integer ?? unsigned ?? real ?? boolean ?? time ?? (data && textOrData("", data));
  const shown = value === undefined ? muted("null") : String(value) || muted("empty");
  return [shown, wireType && muted(` (${wireType})`)];
}

/** @param {Api.Header[]} headers */
const headersCard = (headers) => card("Headers", null, h("div", { class: "padded" }, headers.length
  ? h("div", { class: "mono" }, facts(headers.map((header) => [textOrData(header.name, header.nameData), headerValue(header)])))
  : muted("The message has none.")));

/** @param {Api.Letter} letter */
function propertiesCard({ brokerProperties }) {
  const entries = Object.entries(brokerProperties);
  return entries.length > 0 && card("Broker properties", null, padded(h("div", { class: "mono" }, facts(entries))));
}

/** @param {Api.Letter} letter */
function detailsCard(letter) {
  const { id, idData, key, keyData, origin } = letter.message;
  return card("Details", null, padded(facts([
    ["Message id", textOrData(id, idData)],
    ["Key", textOrData(key, keyData)],
    ["Origin", origin?.address],
    ["Partition", origin?.partition?.toString()],
    ["Position", origin?.position],
    ["Consumer", origin?.consumer],
    ["Envelopes", letter.envelopes.join(", ")],
    ["Idempotency key", letter.idempotencyKey],
    ["Ordering key", letter.orderingKey],
    ["Group", letter.groupId && h("a", { href: routeLink(letter.route, "letters", { groupId: letter.groupId }) }, "Letters that failed alike")],
    ["Attempts", letter.attempts?.toString()],
    ["Replays", count(letter.replayCount)],
    ["First failed", letter.firstFailureTime && moment(letter.firstFailureTime)],
    ["Last failed", letter.lastFailureTime && moment(letter.lastFailureTime)],
    ["Arrived", moment(letter.createTime)],
    ["Next retry", letter.retryTime && [moment(letter.retryTime), " (", when(letter.retryTime), ")"]],
    ["Expires", letter.expireTime && [moment(letter.expireTime), " (", when(letter.expireTime), ")"]],
  ])));
}

/** @param {Api.Event} event */
const timelineEntry = ({ kind, time, actor, reason, error, detail, destination, replayId }) => h("li", {},
  h("div", {}, h("strong", {}, label(kind)), actor && ` by ${actor}`, " ", muted(exactly(time))),
  [[label(reason), error?.message].filter(Boolean).join(": "), detail, destination && `To ${destination}`]
    .map((line) => line && h("div", { class: "detail" }, line)),
  replayId && h("a", { href: replayLink(replayId) }, `Replay ${replayId}`));

/** @param {Api.Letter} letter */
const stateNotice = ({ blockedBy, stateDetail }) => (blockedBy
  ? notice("info", "This letter has not failed. It waits behind ", h("a", { href: letterLink(blockedBy) }, `letter ${blockedBy}`),
    ", which has the same key. It is sent when that one is completed, resolved or discarded.")
  : stateDetail && notice("info", stateDetail));

/** @param {import("../lib/links.js").Page} page */
export function Letter({ id }) {
  const call = get(path`letters/${id}`);
  /** @type {import("../lib/load.js").Answer<{letter: Api.Letter}>} */
  const answer = useCall({ ...call, long: true });
  return show(answer, ({ letter }) => [
    pageHead({
      title: `Letter ${letter.id}`,
      trail: [["Routes", "#/"], [letter.route, routeLink(letter.route)], ["Letters", lastList(letter.route)]],
      badges: [status(letter.state), letter.possibleDuplicate && badge("Possible duplicate", "warn")],
      actions: [curlButton(() => call), letterActions(letter.route, { ids: [letter.id] }, [letter.state])],
    }),
    stateNotice(letter),
    columns(
      [failureCard(letter), h("div", { id: "payload", tabindex: -1 }, payloadCard(letter)), headersCard(letter.message.headers), propertiesCard(letter)],
      [detailsCard(letter), card("Timeline", null, h("ol", { class: "timeline padded" }, letter.history.map(timelineEntry)))]),
  ]);
}
