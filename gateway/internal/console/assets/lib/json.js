// Lays out JSON as text. No value passes through a JavaScript
// number or object, so digits, key order and repeated keys all survive.

/**
 * One line of laid-out JSON. Its pointer is that of the value it holds, opens or closes.
 * @typedef {{pointer: string, depth: number, key: string, value: string, comma: boolean}} Line
 */

const token = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;
const maxLines = 200_000;
const maxDepth = 64;

/**
 * Returns null for text that is not JSON, or is too long or deep to lay out.
 * @param {string} text
 * @returns {Line[] | null}
 */
export function layOut(text) {
  try {
    JSON.parse(text);
  } catch {
    return null;
  }
  /** @type {Line[]} */
  const lines = [];
  /** @type {{pointer: string, isArray: boolean, length: number}[]} */
  const open = [];
  let key = "";
  for (const [value] of text.matchAll(token)) {
    if (lines.length > maxLines || open.length > maxDepth) return null;
    const parent = open.at(-1);
    if (value === ":") continue;
    if (value === ",") {
      lines[lines.length - 1].comma = true;
    } else if (parent && (value === "}" || value === "]")) {
      open.pop();
      lines.push({ pointer: parent.pointer, depth: open.length, key: "", value, comma: false });
    } else if (parent && !parent.isArray && !key) {
      key = value;
    } else {
      const pointer = parent ? `${parent.pointer}/${parent.isArray ? parent.length++ : pointerStep(key)}` : "";
      lines.push({ pointer, depth: open.length, key: readable(key), value: readable(value), comma: false });
      if (value === "{" || value === "[") open.push({ pointer, isArray: value === "[", length: 0 });
      key = "";
    }
  }
  return lines;
}

// A surrogate pair, one \u escape, or any other escape.
const escape = /\\ud[89ab]..\\ud[c-f]..|\\u....|\\./gi;

/**
 * Writes \u escapes as their characters, except those that JSON must escape or that cannot be seen.
 * @param {string} token
 */
const readable = (token) => token.replace(escape, (escaped) => {
  const char = JSON.parse(`"${escaped}"`);
  return escaped[1] === "u" && /[^\p{C}\p{Z}"\\]/u.test(char) ? char : escaped;
});

/** @param {string} quotedKey */
const pointerStep = (quotedKey) => JSON.parse(quotedKey).replaceAll("~", "~0").replaceAll("/", "~1");

/**
 * Finds the line of a JSON Pointer or, for a missing field, of its nearest parent.
 * @param {Line[]} lines
 * @param {string} pointer
 * @returns {Line}
 */
export function lineAt(lines, pointer) {
  const parent = pointer.slice(0, Math.max(0, pointer.lastIndexOf("/")));
  return lines.find((line) => line.pointer === pointer) ?? lineAt(lines, parent);
}

/** @param {Line} line */
export const opens = ({ value }) => value === "{" || value === "[";

/** @param {Line} line */
export const closes = ({ value }) => value === "}" || value === "]";

/**
 * Adds to some wanted lines the brackets around them, so that each is seen in its true place.
 * @param {Line[]} lines
 * @param {boolean[]} wanted
 */
export function withBrackets(lines, wanted) {
  const shown = [...wanted];
  /** @type {number[]} */
  const open = [];
  lines.forEach((line, index) => {
    if (closes(line)) {
      const start = open.pop() ?? index;
      shown[start] = shown[index] = shown[start] || shown[index];
    }
    if (opens(line)) open.push(index);
    if (shown[index]) open.forEach((parent) => (shown[parent] = true));
  });
  return shown;
}
