// A route's settings and schemas.

import { get, path, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, count, duration } from "../lib/format.js";
import { jsonBlock } from "../ui/code.js";
import { card, columns, empty, facts, muted, padded } from "../ui/parts.js";
import { region } from "../ui/region.js";
import { getRoute } from "./route.js";

/** @param {string[]} waits */
const ladder = (waits) => waits.map(duration).join(", ") || "None";

/** @param {Api.Duration | undefined} retention */
const kept = (retention) => (retention ? duration(retention) : "For ever");

/**
 * @param {Api.Route} route
 * @param {Api.RoutePolicy} policy
 */
const settings = (route, policy) => facts([
  ["Broker", `${route.broker} (${route.driver})`],
  ["Source", route.source],
  ["Dead letters", route.deadLetters],
  ["Replays go to", policy.replayTo || "Each letter's origin"],
  ["Consumers confirm", policy.confirms ? "Yes" : "No"],
  ["Inline retries", ladder(policy.inlineRetries)],
  ["Delayed retries", ladder(policy.delayedRetries)],
  ["Send rate", policy.replayRate ? `${policy.replayRate} a second` : "No limit"],
  ["Replays per letter", count(policy.maxPerLetter)],
  ["Business key", policy.idempotencyKey ? h("code", {}, policy.idempotencyKey) : "The message id"],
  ["Ordering", [policy.orderingMode, policy.orderingKey && [" by ", h("code", {}, policy.orderingKey)]]],
  ["Dead letters kept", kept(policy.deadRetention)],
  ["Closed letters kept", kept(policy.closedRetention)],
  ["Hidden fields", policy.redact.join(", ")],
  ["Stored", bytes(route.storedBytes)],
]);

/** @param {Api.Schema} schema */
const schemaCard = ({ version, format, message, definition }) => card(`Schema ${version}`, muted(`${format} ${message}`),
  definition ? jsonBlock(definition) : empty("No text to show", "It comes from a registry or a descriptor set."));

/** @param {import("../lib/links.js").Page} page */
export const policyTab = ({ id, signal }) => region(signal, 0, async () => {
  const route = await getRoute(id, signal);
  if (route.removed || !route.policy) return empty("No policy", "This route is no longer configured. Its letters stay readable.");
  /** @type {{schemas: Api.Schema[]}} */
  const { schemas } = await send(get(path`routes/${id}/schema`), signal);
  return columns(
    schemas.length ? schemas.map(schemaCard) : card("Schema", null, empty("No schema", "Payloads on this route are not checked.")),
    card("Settings", null, padded(settings(route, route.policy))));
});
