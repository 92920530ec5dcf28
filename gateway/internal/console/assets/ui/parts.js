// The small pieces that views are made of.

import { h } from "../lib/dom.js";
import { label, moment, plural, relative } from "../lib/format.js";
import { returnTo } from "../lib/position.js";

/** @typedef {import("../lib/dom.js").Content} Content */
/** @typedef {"good" | "bad" | "warn" | "info" | "plain"} Tone */

/** @type {Record<string, Tone>} */
const tones = {
  Dead: "bad", Failed: "bad", Danger: "bad", "Broker down": "bad", "Intake stopped": "bad", "Not found": "bad", Stalled: "bad",
  "In doubt": "warn", Paused: "warn", "Awaiting approval": "warn", Warning: "warn", Probing: "warn", Connecting: "warn", "Capture paused": "warn",
  Retrying: "info", Sending: "info", Running: "info", Info: "info",
  Sent: "good", Resolved: "good",
};

/** @type {(text: string, tone: Tone) => Content} */
export const badge = (text, tone) => h("span", { class: `badge ${tone}` }, text);

/** @param {string} name An enum value. */
export const status = (name) => badge(label(name), tones[label(name)] ?? "plain");

/** @param {Api.Route} route */
export const health = (route) => h("span", { class: "cluster", title: route.health.message },
  route.health.state === "HEALTH_STATE_OK" ? badge("Connected", "good") : status(route.health.state),
  route.health.dangers.length > 0 && badge(plural(route.health.dangers.length, "danger"), "bad"),
  route.paused && badge(route.pauseDetail ? "Paused by the gateway" : "Paused", "warn"));

/** @param {Content[]} content */
export const muted = (...content) => h("span", { class: "muted" }, ...content);

/** @param {Api.Time | undefined} time */
export const when = (time) => (time ? h("time", { datetime: time, title: moment(time) }, relative(time)) : muted("–"));

/** @param {Api.Time | undefined} time */
export const exactly = (time) => (time ? h("time", { datetime: time }, moment(time)) : muted("–"));

/** @type {(text: string, onclick: (event: Event) => unknown, kind?: string) => Content} */
export const button = (text, onclick, kind = "") => h("button", { type: "button", class: `button ${kind}`, onclick }, text);

/** @type {(text: string, href: string, kind?: string) => Content} */
export const linkButton = (text, href, kind = "") => h("a", { class: `button ${kind}`, href }, text);

/** @param {Content[]} content */
export const cluster = (...content) => h("div", { class: "cluster" }, ...content);

/** @param {string[]} phrases */
export const chips = (phrases) => phrases.length > 0 && cluster(phrases.map((phrase) => h("span", { class: "chip" }, phrase)));

/** @type {(name: string, control: Content, hint?: string) => Content} */
export const field = (name, control, hint) => h("label", { class: "field" }, h("span", {}, name), control, hint && h("small", {}, hint));

/** @type {(tone: Tone, ...content: Content[]) => Content} */
export const notice = (tone, ...content) => h("div", { class: `notice ${tone}`, role: tone === "bad" ? "alert" : "note" }, ...content);

/**
 * Warns that a result leaves out letters on which its filter could not be evaluated.
 * @param {Api.Int64} unreadable
 */
export const unreadableNotice = (unreadable) => unreadable !== "0" && notice("warn",
  h("strong", {}, `${plural(unreadable, "letter")} could not be checked`),
  ", so this may be incomplete. Either the body cannot be read or decoded, or the expression costs too much.");

/** @param {string[]} warnings */
export const warningNotices = (warnings) => warnings.map((warning) => notice("warn", warning));

/** @type {(title: string, ...advice: Content[]) => Content} */
export const empty = (title, ...advice) => h("div", { class: "empty" }, h("p", { class: "title" }, title), ...advice.map((part) => h("div", {}, part)));

/** @type {(title: string, tools: Content, ...content: Content[]) => Content} */
export const card = (title, tools, ...content) => h("section", { class: "card" },
  h("header", {}, h("h2", {}, title), tools && cluster(tools)), ...content);

/** @param {Content[]} content */
export const padded = (...content) => h("div", { class: "padded stack" }, ...content);

/** @type {(main: Content, side: Content) => Content} */
export const columns = (main, side) => h("div", { class: "columns" }, h("div", { class: "stack" }, main), h("div", { class: "stack" }, side));

/** @param {{title: string, trail?: [string, string][], badges?: Content, about?: Content, actions?: Content}} heading */
export const pageHead = ({ title, trail, badges, about, actions }) => h("header", { class: "page-head" },
  h("div", {},
    trail && h("nav", { class: "trail", "aria-label": "Breadcrumb" }, trail.map(([name, href]) => h("a", { href, onclick: () => returnTo(href) }, name))),
    cluster(h("h1", {}, title), badges),
    about && h("p", { class: "muted" }, about)),
  actions && cluster(actions));

/**
 * A list of names and values. Those with no value are left out.
 * @param {[string, Content][]} entries
 */
export const facts = (entries) => h("dl", { class: "facts" },
  entries.filter(([, value]) => value).map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));

/**
 * A row of headline figures. A tone shows only on a figure other than zero.
 * @param {{name: string, value: string, tone?: Tone, href?: string}[]} figures
 */
export const stats = (figures) => h("div", { class: "stats" }, figures.map(({ name, value, tone = "plain", href }) =>
  h(href ? "a" : "div", { class: `stat ${value === "0" ? "plain" : tone}`, href, key: name, "data-key": name },
    h("span", {}, name), h("strong", {}, value))));

/**
 * Links of which one is the present choice.
 * @param {"tabs" | "segments"} look
 * @param {string} name
 * @param {{text: string, href: string, current: boolean}[]} options
 */
export const choices = (look, name, options) => h("nav", { class: look, "aria-label": name },
  options.map(({ text, href, current }) => h("a", { href, "aria-current": current ? "page" : undefined }, text)));
