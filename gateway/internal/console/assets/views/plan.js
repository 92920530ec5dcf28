// Plans a replay, and starts exactly the one that is on the screen.

import { Code, hasCode, path, post, randomId, send } from "../lib/api.js";
import { h, submitting, useRef, useState } from "../lib/dom.js";
import { describe, readFilter } from "../lib/filter.js";
import { duration, label, plural } from "../lib/format.js";
import { AddressError, approvalLink, replayLink, routeLink } from "../lib/links.js";
import { useLoad, useSettled } from "../lib/load.js";
import { useSaved } from "../lib/memory.js";
import { canOperate } from "../lib/roles.js";
import { freeze } from "../lib/selection.js";
import { approvalNotice } from "../ui/approval.js";
import { curlButton, failureNotice } from "../ui/dialogs.js";
import { explain, loading } from "../ui/loading.js";
import { button, card, chips, cluster, empty, notice, padded, pageHead } from "../ui/parts.js";
import { canForce } from "../ui/skips.js";
import { GroupBanner } from "./group.js";
import { noOptions, optionsForm, requestOf } from "./plan-options.js";
import { planSummary } from "./plan-summary.js";
import { suggestionCard } from "./repair.js";

/** @typedef {import("./plan-options.js").Options} Options */
/**
 * A plan, with the request that would start it. Trying that again keeps its id, so it cannot start twice.
 * @typedef {{plan: Api.Replay, approved: Api.CreateReplayRequest}} Planned
 */

const typingPause = 400;

/**
 * Plans again whenever the options have settled. `shown` is the latest plan, and `current` is set only if that fits the options.
 * @param {string} route
 * @param {Api.CreateReplayRequest} selection
 * @param {Options} options
 */
function usePlan(route, selection, options) {
  const typed = JSON.stringify(options);
  const settled = useSettled(typed, typingPause);
  /** @type {import("../lib/load.js").Answer<Planned>} */
  const answer = useLoad(settled, async (signal, onProgress) => {
    const request = { ...requestOf(JSON.parse(settled)), ...selection, filter: await freeze(route, selection.filter ?? {}, signal) };
    /** @type {{replay: Api.Replay}} */
    const { replay } = await send(post(path`routes/${route}/replays`, { ...request, validateOnly: true }), signal, onProgress);
    return { plan: replay, approved: { ...request, expectedCount: replay.counts.selected, requestId: randomId() } };
  }, { once: true });
  const shown = useRef(/** @type {Planned | undefined} */ (undefined));
  if (!answer.busy) shown.current = answer.data;
  const busy = answer.busy || typed !== settled;
  return { ...answer, busy, shown: shown.current, current: busy ? undefined : answer.data };
}

/** @param {{route: string, planned: Planned | undefined, replan: () => void}} props */
function StartForm({ route, planned, replan }) {
  const [note, setNote] = useSaved("note", "");
  const [{ sending, error }, setProgress] = useState(/** @type {{sending?: boolean, error?: unknown}} */ ({}));
  const pending = planned?.plan.counts.pending;
  const call = () => post(path`routes/${route}/replays`, { ...planned?.approved, note: note.trim() || undefined });
  /** @param {unknown} failure */
  const isOutdated = (failure) => hasCode(failure, Code.failedPrecondition, Code.aborted);
  async function start() {
    setProgress({ sending: true });
    try {
      /** @type {{replay: Api.Replay}} */
      const { replay } = await send(call());
      location.assign(replay.approvalId ? approvalLink(replay.approvalId) : replayLink(replay.id));
    } catch (failure) {
      setProgress({ error: failure });
      if (isOutdated(failure)) replan();
    }
  }
  const cannotStart = !pending || pending === "0";
  return h("form", { class: "card start", onsubmit: submitting(start) }, padded(
    !!error && (isOutdated(error)
      ? notice("bad", h("strong", {}, "Nothing was sent, and the plan was made again. "),
        String(error).includes("expectedCount") ? "The number of letters changed in the meantime." : explain(error))
      : failureNotice(error)),
    !cannotStart && approvalNotice(planned.plan.approvalReason),
    cluster(
      h("input", {
        name: "note", value: note, maxlength: 1024, autocomplete: "off", placeholder: "Why, for the audit log", "aria-label": "Note",
        // A repeat must be the same request as the one whose answer was lost.
        readOnly: hasCode(error, Code.unanswered),
        oninput: (/** @type {Event} */ event) => setNote(/** @type {HTMLInputElement} */ (event.currentTarget).value),
      }),
      curlButton(call, cannotStart),
      h("button", { class: "button primary", disabled: cannotStart || sending },
        !pending ? "Start replay" : pending === "0" ? "Nothing to send" : planned.plan.approvalReason ? "Ask for approval" : `Replay ${plural(pending, "letter")}`))));
}

/** @param {Api.Replay} plan */
const planNotes = ({ restOf, patch, repair, destination, canary }) => [
  restOf && (patch || repair.length > 0 || destination)
    && notice("info", `Unless you give your own, this replay takes over the repair, the patch and the destination of replay ${restOf}.`),
  canary?.observe && notice("info", `The canary sends ${plural(canary.size, "letter")} first, and watches for ${duration(canary.observe)} after each step.`),
];

/** @param {{route: string, selection: Api.CreateReplayRequest}} props */
function Planner({ route, selection }) {
  const [options, setOptions] = useSaved("options", noOptions);
  const { shown, current, error, busy, progress, reload } = usePlan(route, selection, options);
  /** @param {Partial<Options>} changes */
  const change = (changes) => setOptions({ ...options, ...changes });
  /** @param {string} cause */
  const toggleForce = (cause) => change({ force: options.force.includes(cause) ? options.force.filter((other) => other !== cause) : [...options.force, cause] });
  return h("div", { class: "columns plan" },
    h("div", { class: "stack" },
      selection.filter?.groupId && h(GroupBanner, { route, filter: selection.filter }),
      busy && (progress || !shown) && loading(progress, "Checking every letter…"),
      !busy && !!error && notice("bad", cluster(explain(error), button("Plan again", reload))),
      h("div", { class: "stack", "aria-busy": busy }, shown && [
        suggestionCard(shown.plan, (repair) => change({ repair })),
        planNotes(shown.plan),
        planSummary(shown.plan, (cause) => canForce(cause) && button("Send anyway", () => toggleForce(cause))),
      ]),
      options.force.map((cause) => notice("bad", cluster(`The check “${label(cause)}” is overridden.`, button("Undo", () => toggleForce(cause)))))),
    card("Options", null, optionsForm(options, change)),
    h(StartForm, { route, planned: current, replan: reload }));
}

/** @param {import("../lib/links.js").Page} page */
export function Plan({ id: route, query }) {
  const filter = readFilter(query, ["restOf"]);
  const restOf = query.get("restOf") ?? undefined;
  if (restOf === "") throw new AddressError("The address does not say which replay to send the rest of.");
  const phrases = [...(restOf ? [`The rest of replay ${restOf}`] : []), ...describe(filter)];
  return [
    pageHead({
      title: "Plan a replay",
      trail: [["Routes", "#/"], [route, routeLink(route)], restOf ? [`Replay ${restOf}`, replayLink(restOf)] : ["Letters", routeLink(route, "letters", { ...filter })]],
      about: "Nothing is sent until you start it. Letters that arrive after the plan is made are left out.",
      actions: chips(phrases.length ? phrases : ["Every dead, retrying and in-doubt letter"]),
    }),
    canOperate(route)
      ? h(Planner, { key: String(query), route, selection: { filter, restOf } })
      : empty("You cannot replay this route", `There is no route ${route}, or you do not have the operator role on it.`),
  ];
}
