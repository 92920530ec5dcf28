// Lays out and compares JSON as text. No value passes through a JavaScript
// number or object, so digits, key order and repeated keys all survive.

/**
 * One line of laid-out JSON. Its pointer is that of the value it holds, opens or closes.
 * @typedef {{pointer: string, depth: number, key: string, value: string, comma: boolean}} Line
 */
/** @typedef {{line: Line, change: "same" | "added" | "removed"}} DiffLine */

const token = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;
const maxLines = 5000;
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
      lines.push({ pointer, depth: open.length, key, value, comma: false });
      if (value === "{" || value === "[") open.push({ pointer, isArray: value === "[", length: 0 });
      key = "";
    }
  }
  return lines;
}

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

/**
 * Compares two documents by pointer, so a field that only moved is not a change.
 * @param {Line[]} before
 * @param {Line[]} after
 * @returns {DiffLine[]}
 */
export function diff(before, after) {
  /** @param {Line} line */
  const identity = (line) => `${line.pointer}\n${line.value}`;
  const inBefore = new Set(before.map(identity));
  const inAfter = new Set(after.map(identity));
  /** @type {DiffLine[]} */
  const result = [];
  let next = 0;
  const takeRemoved = () => {
    while (next < before.length && !inAfter.has(identity(before[next]))) result.push({ line: before[next++], change: "removed" });
  };
  for (const line of after) {
    takeRemoved();
    const kept = inBefore.has(identity(line));
    result.push({ line, change: kept ? "same" : "added" });
    if (kept) next++;
  }
  takeRemoved();
  return result;
}
