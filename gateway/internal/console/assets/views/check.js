// What in a broker's settings could lose a route's messages.

import { path, post, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { curlButton } from "../ui/dialogs.js";
import { button, card, cluster, empty, padded, status } from "../ui/parts.js";
import { refresh, region } from "../ui/region.js";

/** @param {import("../lib/links.js").Page} page */
export function checkTab({ id, signal }) {
  const call = post(path`routes/${id}:check`);
  return card("The broker's settings", [curlButton(() => call), button("Check again", refresh)], region(signal, 0, async () => {
    /** @type {{findings: Api.Finding[]}} */
    const { findings } = await send(call, signal);
    if (!findings.length) return empty("Nothing to fix", "The check found no setting that could lose this route's messages.");
    return findings.map(({ severity, code, message, fix }) => padded(
      cluster(status(severity), h("code", {}, code)),
      h("p", {}, message),
      fix && h("p", { class: "muted verbatim" }, h("strong", {}, "To fix it: "), fix)));
  }));
}
