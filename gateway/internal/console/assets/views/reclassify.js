// Applies today's schema, rules and grouping to a route's letters: a dry run, then the change.

import { path, post, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, label, plural } from "../lib/format.js";
import { useLoad } from "../lib/load.js";
import { Confirmation, dialogButtons, dialogTitle, noteField, openDialog } from "../ui/dialogs.js";
import { loading, problem } from "../ui/loading.js";
import { button, muted, notice } from "../ui/parts.js";

/** @param {Api.Reclassification} change */
const changeLine = ({ fromReason, toReason, count: letters }) => h("li", {},
  `${plural(letters, "letter")}: `, fromReason === toReason ? `${label(toReason)}, in another group` : `${label(fromReason)} becomes ${label(toReason).toLowerCase()}`);

/** @param {{route: string, close: () => void}} props */
function ReclassifyDialog({ route, close }) {
  const resource = path`routes/${route}/letters:reclassify`;
  const filter = { all: true };
  /** @type {import("../lib/load.js").Answer<Api.ReclassifyLettersResponse>} */
  const dryRun = useLoad(resource, (signal, onProgress) => send(post(resource, { filter, validateOnly: true }), signal, onProgress), { once: true });
  /** @type {(title: string, content: import("../lib/dom.js").Content) => import("../lib/dom.js").Content} */
  const only = (title, content) => [dialogTitle(title), content, dialogButtons(button("Close", close))];
  if (!dryRun.data) return only(`Reclassify letters of ${route}`, dryRun.busy ? loading(dryRun.progress, "Checking…") : problem(dryRun.error, dryRun.reload));

  const { count: letters, unchanged, unreadable, changes } = dryRun.data;
  const unread = unreadable !== "0" && notice("warn", `A body or a schema could not be read for ${plural(unreadable, "letter")}. Those stay as they are.`);
  if (letters === "0") return only("Nothing to reclassify", [muted(`Already up to date: ${plural(unchanged, "letter")}.`), unread]);
  return h(Confirmation, {
    title: `Reclassify ${plural(letters, "letter")} of ${route}?`,
    body: [
      h("ul", {}, changes.map(changeLine)), unread,
      h("p", { class: "muted" }, `This applies today's schema, rules and grouping. Nothing is sent. Already up to date: ${count(unchanged)}.`),
      noteField("Kept in the audit log."),
    ],
    verb: `Reclassify ${plural(letters, "letter")}`,
    call: ({ note }) => post(resource, { filter, note }),
    done: (/** @type {Api.ReclassifyLettersResponse} */ response) => `Reclassified ${plural(response.count, "letter")}.`,
    close,
  });
}

/** @param {string} route */
export const reclassifyButton = (route) => button("Reclassify", () => openDialog("Reclassify letters", (close) => h(ReclassifyDialog, { route, close })));
