// Bar charts and progress bars, as SVG: the content security policy forbids inline styles.

import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, duration, moment, plural, sum } from "../lib/format.js";
import { hereWith } from "../lib/links.js";
import { card, choices, muted } from "./parts.js";

const windows = [
  { name: "1h", window: "3600s", buckets: 60 },
  { name: "6h", window: "21600s", buckets: 72 },
  { name: "24h", window: "86400s", buckets: 72 },
  { name: "7d", window: "604800s", buckets: 84 },
];

/** @param {URLSearchParams} query */
const chosenWindow = (query) => windows.find(({ name }) => name === query.get("window")) ?? windows[0];

/**
 * The call for the span of time that the address asks for.
 * @param {string} route
 * @param {URLSearchParams} query
 */
export function activityCall(route, query) {
  const { window, buckets } = chosenWindow(query);
  return get(path`routes/${route}/activity`, { window, buckets });
}

/**
 * @param {number[]} values
 * @param {number} top The value at full height.
 * @param {string} look
 * @param {import("../lib/dom.js").Content} [overlay]
 */
function bars(values, top, look, overlay) {
  // Any failure at all gets a bar tall enough to see.
  const shape = values.map((value, x) => (value ? `M${x + 0.12} 100v-${Math.max(3, (100 * value) / top).toFixed(1)}h.76V100z` : ""));
  const description = `${plural(sum(values), "failure")} over time`;
  return h("svg", { class: look, viewBox: `0 0 ${values.length} 100`, preserveAspectRatio: "none", role: "img", "aria-label": description },
    overlay, h("path", { d: shape.join("") }));
}

/** @param {Api.Int64[]} values */
export const sparkline = (values) => bars(values.map(Number), Math.max(...values.map(Number)), "sparkline");

/**
 * The next round, even number, so that the middle gridline is whole too.
 * @param {number} peak
 */
function axisTop(peak) {
  const step = Math.max(2, 10 ** Math.floor(Math.log10(peak)));
  return Math.max(2, Math.ceil(peak / step) * step);
}

/**
 * Charts the sum of some routes' failures.
 * @param {Api.Activity[]} series
 * @param {URLSearchParams} query
 */
export function activityCard(series, query) {
  if (!series.length) return null;
  const { startTime, step, failures } = series[0];
  const values = failures.map((_, index) => sum(series.map((route) => route.failures[index] ?? 0)));
  const top = axisTop(Math.max(...values));
  const chosen = chosenWindow(query);
  /** @param {number} index */
  const timeAt = (index) => Date.parse(startTime) + index * parseFloat(step) * 1000;
  /** @param {number} index */
  const tick = (index) => h("span", {}, new Date(timeAt(index))
    .toLocaleString(undefined, { weekday: chosen.name === "7d" ? "short" : undefined, hour: "numeric", minute: "2-digit" }));
  const tooltips = values.map((value, x) =>
    h("rect", { x, width: 1, height: 100 }, h("title", {}, `${plural(value, "failure")} from ${moment(timeAt(x))}`)));

  return card("Failures",
    [
      muted(sum(values) ? `${count(sum(values))} in all · ${duration(step)} a bar` : "None in this time"),
      choices("segments", "Time span", windows.map(({ name }) => ({ text: name, href: hereWith({ window: name }), current: name === chosen.name }))),
    ],
    h("div", { class: "chart" },
      h("div", { class: "y-axis" }, [top, top / 2, 0].map((value) => h("span", {}, count(value)))),
      bars(values, top, "plot", tooltips),
      h("div", { class: "x-axis" }, tick(0), tick(values.length / 2), h("span", {}, "now"))));
}

/**
 * A replay's letters by result.
 * @param {Api.ReplayCounts} counts
 */
export function progressBar({ selected, pending, sent, returned, skipped, failed, inDoubt }) {
  const shares = { good: Number(sent) - Number(returned), bad: sum([returned, failed]), warn: Number(inDoubt), plain: Number(skipped) };
  let offset = 0;
  const segments = Object.entries(shares).map(([tone, share]) => {
    const width = (100 * Math.max(0, share)) / (Number(selected) || 1);
    offset += width;
    return h("rect", { class: tone, x: offset - width, width, height: 1 });
  });
  return h("svg", {
    class: "progress", viewBox: "0 0 100 1", preserveAspectRatio: "none", role: "progressbar", "aria-label": "Letters with a result",
    "aria-valuemin": 0, "aria-valuemax": selected, "aria-valuenow": Number(selected) - Number(pending),
  }, segments);
}
