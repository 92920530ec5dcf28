// A route's settings in words, by topic.

import { h } from "../lib/dom.js";
import { bytes, count, duration, label, plural, rate } from "../lib/format.js";

/** @typedef {[string, import("../lib/dom.js").Content][]} Settings */
/** @typedef {(policy: Api.RoutePolicy, route: Api.Route) => Settings} Topic */

/** @param {string} source */
const code = (source) => h("code", {}, source);

/** @param {boolean} value */
const yesOrNo = (value) => (value ? "Yes" : "No");

/** @param {Api.Duration[]} waits */
const ladder = (waits) => waits.map(duration).join(", ") || "None";

/** @param {Api.Duration | undefined} retention */
const kept = (retention) => (retention ? duration(retention) : "For ever");

/** @type {(limit: Api.Duration | undefined, say: (time: string) => string) => string} */
const unlessOff = (limit, say) => (limit ? say(duration(limit)) : "Off");

/** @type {Topic} */
const source = (policy, route) => [
  ["Broker", `${route.broker} (${route.driver})`],
  ["Source", route.source],
  ["Dead-letter queue", route.deadLetters || "The broker's usual one"],
  ["Owner", route.owner],
  ["Runbook", route.runbook],
  ["Consumers confirm", policy.confirmTimeout ? `Yes, within ${duration(policy.confirmTimeout)}` : "No"],
  ["Held for receivers", `Up to ${plural(policy.maxInFlight, "message")} on each replica`],
];

/** @type {Topic} */
function capture({ capture: settings, unwrap, redact }, { counts, storedBytes }) {
  if (!settings) return [];
  const { paused, payload, threshold, maxLetters, maxBytes, catchAll } = settings;
  const stored = Number(counts.received) - Number(counts.purged);
  return [
    ["Capture", paused ? "Paused" : "On"],
    ["Takes", catchAll ? "Its own letters, and those of its queue that no route claims" : "Its own letters"],
    ["Bodies", payload === "none" ? "Not kept" : payload === "pointer" ? `Kept, in a bucket when over ${bytes(threshold)}` : "Kept in the store"],
    ["Letter quota", `${maxLetters === "0" ? "None" : count(maxLetters)} (${count(stored)} stored)`],
    ["Size quota", `${maxBytes === "0" ? "None" : bytes(maxBytes)} (${bytes(storedBytes)} stored)`],
    ["Envelopes opened", String(unwrap) === "none" ? "None" : ["The usual ones", ...unwrap].join(", ")],
    ["Redacted fields", redact.length ? code(redact.join(", ")) : "None"],
  ];
}

/** @type {Topic} */
const retries = (policy) => [
  ["Inline retries", ladder(policy.inlineRetries)],
  ["Delayed retries", ladder(policy.delayedRetries)],
  ["Captured letters are retried", yesOrNo(policy.retryCaptured)],
  ["Retries may fan out", yesOrNo(policy.allowFanOut)],
  ["In an outage", policy.probeInterval && unlessOff(policy.outageLimit, (limit) => `One probe every ${duration(policy.probeInterval ?? "")}, for up to ${limit}`)],
  ["Letters group by", policy.groupBy && code(policy.groupBy)],
  ...policy.rules.map(({ when, reason }, index) => /** @type {Settings[0]} */ ([`Rule ${index + 1}`, [`${label(reason)}, if `, code(when)]])),
];

/** @type {Topic} */
const replays = (policy) => [
  ["Replays go to", policy.replayTo || "Each letter's origin"],
  ["Send rate", policy.replayRate ? rate(policy.replayRate) : "No limit"],
  ["Replays per letter", count(policy.maxPerLetter)],
  ["Letters in doubt", policy.resendInDoubt ? "Are sent again, flagged" : "Wait for a person"],
  ["Idempotency key", policy.idempotencyKey ? code(policy.idempotencyKey) : "The message id"],
  ["Completions are remembered", policy.idempotencyWindow && `For ${duration(policy.idempotencyWindow)}`],
  ["Ordering", policy.orderingMode === "none" ? "None" : [
    policy.orderingMode === "hold" ? "Later messages wait behind a failed one, by " : "A completed message supersedes earlier ones, by ",
    policy.orderingKey ? code(policy.orderingKey) : "the message's key",
  ]],
];

/** @type {Topic} */
const approval = ({ approval: rule }) => (rule ? [
  ["Changes that wait", `More than ${plural(rule.over, "letter")} by one person in ${duration(rule.window ?? "")}`],
  ["Replays that always wait", "Those with a patch, a repair, an override or another destination"],
  ["Requests expire", `After ${duration(rule.expiry ?? "")}`],
] : [["A second person", "Is never needed"]]);

/** @type {Topic} */
const retention = ({ reasonRetention, deadRetention, closedRetention, auditRetention, orderingMode }) => [
  ...reasonRetention.map(({ reason, keep }) => /** @type {Settings[0]} */ ([`Dead letters: ${label(reason).toLowerCase()}`, kept(keep)])),
  [reasonRetention.length ? "Other dead letters" : "Dead letters", kept(deadRetention)],
  ["Dead letters with an ordering key", orderingMode === "hold" && (!!deadRetention || reasonRetention.length > 0) && "For ever"],
  ["Closed letters", kept(closedRetention)],
  ["Audit entries", kept(auditRetention)],
];

/** @type {Topic} */
const alerts = ({ alerts: limits, expiryWarning }) => (limits ? [
  ["Depth", limits.depth === "0" ? "Off" : `At ${plural(limits.depth, "dead letter")}`],
  ["Age", unlessOff(limits.age, (time) => `A dead letter is ${time} old`)],
  ["Rate", unlessOff(limits.rateWindow, (time) => `${plural(limits.rateCount, "failure")} in ${time}`)],
  ["New group", unlessOff(limits.newGroup, (time) => `Stays up for at most ${time}`)],
  ["Regression", limits.regression ? "A cleared group fails again" : "Off"],
  ["Expiry", unlessOff(expiryWarning, (time) => `${time} before a dead letter is discarded`)],
  ["In doubt", limits.inDoubt ? "Any letter" : "Off"],
  ["Parked", unlessOff(limits.parked, (time) => `A letter is parked for ${time}`)],
  ["Capture stalled", unlessOff(limits.stalled, (time) => `For ${time}`)],
  ["Webhooks", limits.webhooks ? count(limits.webhooks) : "None"],
] : []);

/**
 * Each is a card of the Policy tab. A setting with no value is left out.
 * @type {Record<string, Topic>}
 */
export const topics = {
  Source: source,
  Capture: capture,
  Retries: retries,
  Replays: replays,
  Approval: approval,
  "How long letters are kept": retention,
  "When alerts fire": alerts,
};
