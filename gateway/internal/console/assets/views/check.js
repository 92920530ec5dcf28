// What in a broker's settings could lose a route's messages.

import { path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { useCall } from "../lib/load.js";
import { curlButton } from "../ui/dialogs.js";
import { loading, show } from "../ui/loading.js";
import { button, card, cluster, empty, padded, status } from "../ui/parts.js";

/** @param {Api.Finding} finding */
const findingOf = ({ severity, code, message, fix }) => padded(
  cluster(status(severity), h("code", {}, code)),
  h("p", {}, message),
  fix && h("p", { class: "muted verbatim" }, h("strong", {}, "To fix it: "), fix));

/** @param {import("../lib/links.js").Page} page */
export function CheckTab({ id }) {
  const call = post(path`routes/${id}:check`);
  /** @type {import("../lib/load.js").Answer<Api.CheckRouteResponse>} */
  const answer = useCall(call);
  return card("The broker's settings", [curlButton(() => call), button("Check again", answer.reload)],
    answer.busy ? loading(undefined, "Checking…") : show(answer, ({ findings }) => (findings.length
      ? findings.map(findingOf)
      : empty("Nothing to fix", "The check found no setting that could lose this route's messages."))));
}
