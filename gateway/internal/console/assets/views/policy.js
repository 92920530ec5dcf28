// A route's settings and schemas.

import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { useCall } from "../lib/load.js";
import { jsonBlock } from "../ui/code.js";
import { show } from "../ui/loading.js";
import { card, empty, facts, muted, padded } from "../ui/parts.js";
import { AutoReplays } from "./auto-replay.js";
import { topics } from "./policy-settings.js";

/** @param {Api.Schema} schema */
const schemaCard = ({ version, format, message, definition }) => card(`Schema ${version}`, muted(`${format} ${message}`),
  definition ? jsonBlock(definition) : empty("No text to show", "It comes from a registry or a descriptor set."));

/** @param {{route: string}} props */
function Schemas({ route }) {
  /** @type {import("../lib/load.js").Answer<Api.GetSchemaResponse>} */
  const answer = useCall(get(path`routes/${route}/schema`), { every: 30_000 });
  return show(answer, ({ schemas }) =>
    (schemas.length ? schemas.map(schemaCard) : card("Schema", null, empty("No schema", "Payloads on this route are not checked."))));
}

/** @param {import("./route.js").Tab} tab */
export function PolicyTab({ route }) {
  const { policy } = route;
  if (route.removed || !policy) return empty("No policy", "This route is no longer configured. Its letters stay readable.");
  return [
    h("div", { class: "cards" }, Object.entries(topics).map(([title, topic]) => card(title, null, padded(facts(topic(policy, route)))))),
    h(AutoReplays, { route: route.name }),
    h(Schemas, { route: route.name }),
  ];
}
