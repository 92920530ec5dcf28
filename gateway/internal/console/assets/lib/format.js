// Turns the API's values into words.

/** @param {Api.Int64 | number} value */
export const count = (value) => BigInt(value).toLocaleString("en-US");

/** @type {(value: Api.Int64 | number, noun: string) => string} */
export const plural = (value, noun) => `${count(value)} ${noun}${Number(value) === 1 ? "" : "s"}`;

/** @param {(Api.Int64 | number)[]} values */
export const sum = (values) => values.map(Number).reduce((total, value) => total + value, 0);

const enumPrefix = /^(REASON|STATE|FAILURE_CLASS|HEALTH_STATE|REPLAY_STATE|ITEM_STATE|EVENT_KIND|ALERT_KIND|AUTO_REPLAY_STATE|APPROVAL_ACTION|APPROVAL_STATE|SEVERITY|SKIP)_/;

/**
 * "STATE_IN_DOUBT" becomes "In doubt", and an unspecified value nothing.
 * @param {string} name
 */
export function label(name) {
  const words = name.replace(enumPrefix, "").replaceAll("_", " ");
  return words === "UNSPECIFIED" ? "" : words.charAt(0) + words.slice(1).toLowerCase();
}

/** @type {[string, number][]} */
const timeUnits = [["d", 86400], ["h", 3600], ["min", 60], ["s", 1]];

/**
 * Writes a length of time in its largest units.
 * @param {number} seconds
 * @param {number} [units] How many units at most.
 */
export function span(seconds, units = 2) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  const largest = timeUnits.findIndex(([, size]) => seconds >= size);
  let rest = seconds;
  return timeUnits.slice(largest, largest + units).flatMap(([unit, size]) => {
    const whole = Math.floor(rest / size);
    rest -= whole * size;
    return whole ? [`${whole} ${unit}`] : [];
  }).join(" ");
}

/** @param {string} value A Protobuf duration, such as "90s". */
export const duration = (value) => span(parseFloat(value));

/** @param {string} time */
export const age = (time) => span(Math.max(1, (Date.now() - Date.parse(time)) / 1000), 1);

/** @param {string} time */
export function relative(time) {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  if (Math.abs(seconds) < 5) return "just now";
  return seconds > 0 ? `in ${span(seconds, 1)}` : `${age(time)} ago`;
}

/** @param {string | number} time */
export const moment = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @type {[string, number][]} */
const rateUnits = [["a second", 1], ["a minute", 60], ["an hour", 3600], ["a day", 86400]];

/**
 * Writes a rate in the first unit that makes it a short number: 1/6 is "10 a minute".
 * @param {number} perSecond
 */
export function rate(perSecond) {
  /** @param {number} value */
  const isWhole = (value) => Math.abs(value - Math.round(value)) < 1e-9 * value;
  const whole = rateUnits.find(([, seconds]) => isWhole(perSecond * seconds));
  const [unit, seconds] = isWhole(perSecond * 100) ? rateUnits[0] : whole ?? rateUnits[0];
  return `${(perSecond * seconds).toLocaleString("en-US", { maximumSignificantDigits: whole ? 12 : 3 })} ${unit}`;
}

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");

/** @param {Api.Int64} value */
export function bytes(value) {
  const size = Number(value);
  if (size < 1024) return plural(size, "byte");
  const power = Math.min(4, Math.floor(Math.log2(size) / 10));
  return `${(size / 1024 ** power).toFixed(1)} ${"KMGT"[power - 1]}iB`;
}

/**
 * A field that is text when it is valid UTF-8 and bytes otherwise.
 * @type {(text: string | undefined, data: string | undefined) => string}
 */
export const textOrData = (text, data) => (data ? `base64:${data}` : text ?? "");
