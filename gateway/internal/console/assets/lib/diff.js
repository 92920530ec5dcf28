// Compares two laid-out JSON documents, value by value.

import { closes, opens } from "./json.js";

/** @typedef {import("./json.js").Line} Line */
/** @typedef {{line: Line, change: "same" | "added" | "removed"}} DiffLine */
/** @typedef {{first: Line, members: Value[], last?: Line}} Value */

/** @param {Line[]} lines */
function valueOf(lines) {
  /** @type {Value[]} */
  const open = [{ first: lines[0], members: [] }];
  for (const line of lines) {
    const parent = open[open.length - 1];
    if (closes(line)) {
      parent.last = line;
      open.pop();
      continue;
    }
    const value = { first: line, members: [] };
    parent.members.push(value);
    if (opens(line)) open.push(value);
  }
  return open[0].members[0];
}

/** @type {(value: Value, change: DiffLine["change"]) => DiffLine[]} */
const whole = ({ first, members, last }, change) =>
  [{ line: first, change }, ...members.flatMap((member) => whole(member, change)), ...(last ? [{ line: last, change }] : [])];

/**
 * Members by name or index. A name that is repeated is told apart by its turn.
 * @param {Value[]} members
 */
function byName(members) {
  /** @type {Map<string, number>} */
  const turns = new Map();
  return new Map(members.map((member) => {
    const turn = (turns.get(member.first.pointer) ?? 0) + 1;
    turns.set(member.first.pointer, turn);
    return [`${turn} ${member.first.pointer}`, member];
  }));
}

/** @type {(before: Value, after: Value) => DiffLine[]} */
function compare(before, after) {
  if (before.first.value !== after.first.value) return [...whole(before, "removed"), ...whole(after, "added")];
  if (!after.last) return whole(after, "same");
  const [old, now] = [byName(before.members), byName(after.members)];
  // A removed member is drawn after the member that it followed, or else first.
  /** @type {Map<string, Value[]>} */
  const removedAfter = new Map([["", []]]);
  let kept = "";
  for (const [name, member] of old) {
    if (now.has(name)) {
      kept = name;
      removedAfter.set(kept, []);
    } else {
      removedAfter.get(kept)?.push(member);
    }
  }
  /** @param {string} name */
  const removed = (name) => (removedAfter.get(name) ?? []).flatMap((member) => whole(member, "removed"));
  const members = [...now].flatMap(([name, member]) => {
    const earlier = old.get(name);
    return [...(earlier ? compare(earlier, member) : whole(member, "added")), ...removed(name)];
  });
  return [{ line: after.first, change: "same" }, ...removed(""), ...members, { line: after.last, change: "same" }];
}

/**
 * Every line of both documents, in the order of the second. A field that only moved is not a change.
 * @type {(before: Line[], after: Line[]) => DiffLine[]}
 */
export const diff = (before, after) => compare(valueOf(before), valueOf(after));
