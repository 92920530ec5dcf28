// Erasing a person's letters, and where encryption stands.

import { get, path, post, send } from "../lib/api.js";
import { h, submitting } from "../lib/dom.js";
import { describe } from "../lib/filter.js";
import { plural } from "../lib/format.js";
import { useCall, useLoad } from "../lib/load.js";
import { forget } from "../lib/memory.js";
import { isAdmin, visibleRoutes } from "../lib/roles.js";
import { approvalNotice, openIfHeld } from "../ui/approval.js";
import { Confirmation, dialogButtons, dialogTitle, inform, noteField, openDialog } from "../ui/dialogs.js";
import { textInput } from "../ui/forms.js";
import { loading, problem, show } from "../ui/loading.js";
import { badge, button, card, chips, facts, field, muted, notice, padded, pageHead, warningNotices } from "../ui/parts.js";

/** @param {Api.Int64} unreadable */
const unreadableText = (unreadable) => `${plural(unreadable, "letter")} could not be read, and may hold the value.`;

/** @param {{route: string, filter: Api.Filter, onDone: () => void, close: () => void}} props */
function EraseDialog({ route, filter, onDone, close }) {
  const resource = path`routes/${route}/letters:erase`;
  const routes = route === "-" ? "all your routes" : route;
  /** @type {import("../lib/load.js").Answer<Api.EraseLettersResponse>} */
  const counted = useLoad(resource, (signal, onProgress) => send(post(resource, { filter, validateOnly: true }), signal, onProgress), { once: true });
  if (!counted.data) {
    return [dialogTitle(`Erase letters of ${routes}`), counted.busy ? loading(counted.progress, "Counting…") : problem(counted.error, counted.reload),
      dialogButtons(button("Close", close))];
  }
  const { count, unreadable, warnings, approvalReason } = counted.data;
  return h(Confirmation, {
    title: `Erase ${plural(count, "letter")} of ${routes}?`,
    body: [
      chips(describe(filter)),
      warningNotices(warnings),
      unreadable !== "0" && notice("warn", unreadableText(unreadable)),
      h("p", { class: "muted" }, "This cannot be undone. The letters go in any state, and their values are taken out of replays, alerts and the audit log."),
      approvalNotice(approvalReason),
      noteField("Kept in the audit log, without the erased values.", true),
    ],
    verb: approvalReason ? "Ask for approval" : `Erase ${plural(count, "letter")}`,
    danger: true,
    disabled: counted.busy,
    call: ({ note }) => post(resource, { filter, note, expectedCount: count }),
    done(/** @type {Api.EraseLettersResponse} */ response) {
      onDone();
      return [`Erased ${plural(response.count, "letter")}.`, response.unreadable !== "0" && unreadableText(response.unreadable)].filter(Boolean).join(" ");
    },
    recover(error) {
      const held = openIfHeld(error);
      // The count may have changed, and another try needs the new one.
      if (!held) counted.reload();
      return held;
    },
    close,
  });
}

/** The values stay out of the address, and so out of the browser's history. */
function eraseForm() {
  const routes = visibleRoutes().filter(isAdmin);
  if (!routes.length) return padded(muted("Only an admin can erase letters."));
  const onsubmit = submitting(({ route, contains, where }) => {
    const filter = { contains: contains.trim() || undefined, where: where.trim() || undefined };
    if (!filter.contains && !filter.where) return inform("There is nothing to look for", "Give a text or a condition.");
    const onDone = () => {
      forget();
      document.querySelector("form")?.reset();
    };
    return openDialog("Erase letters", (close) => h(EraseDialog, { route, filter, onDone, close }));
  });
  return h("form", { class: "padded stack", autocomplete: "off", onsubmit },
    field("Text", textInput("contains", "", { maxlength: 1024 }), "Such as an email address. It is found anywhere in a letter, in hidden fields too."),
    field("Condition", textInput("where", "", { maxlength: 4096 }), 'Optional, in CEL: payload.customer_id == "c-42"'),
    field("Route", h("select", { id: "route", name: "route" },
      h("option", { value: "-" }, "All your routes"), routes.map((route) => h("option", { key: route, value: route }, route)))),
    h("div", {}, h("button", { class: "button" }, "Find letters to erase")));
}

/** @param {Api.EncryptionKey} key */
const keyUse = ({ current, needed }) => (current ? "For new data" : needed ? "Still needed" : "Not in use");

/** @param {Api.GetEncryptionResponse} encryption */
function stateBadge({ state, percentDone }) {
  if (state === "ENCRYPTION_STATE_REWRITING") return badge(`Rewriting, ${percentDone}% done`, "warn");
  if (state === "ENCRYPTION_STATE_WAITING") return badge("Waiting", "warn");
  return state === "ENCRYPTION_STATE_ENCRYPTED" ? badge("Encrypted", "good") : badge("Off", "plain");
}

export function Privacy() {
  /** @type {import("../lib/load.js").Answer<Api.GetEncryptionResponse>} */
  const answer = useCall(get("encryption"), { every: 3000 });
  return [
    pageHead({ title: "Erasure and encryption", trail: [["Audit", "#/audit"]] }),
    card("Erase letters", null, eraseForm()),
    card("Encryption at rest", answer.data && stateBadge(answer.data), show(answer, ({ detail, keys }) =>
      padded(h("p", {}, detail), keys.length > 0 && facts(keys.map((key) => [`Key ${key.id}`, keyUse(key)]))))),
  ];
}
