// What the reader left on a page, kept for when they come back to it.

import { useState } from "./dom.js";

const maxEntries = 100;

/** @type {Map<string, unknown>} */
const memory = new Map();

/**
 * Keeps a value until the page is reloaded, or until many newer ones have been kept.
 * @type {(key: string, value: unknown) => void}
 */
export function remember(key, value) {
  memory.delete(key);
  memory.set(key, value);
  if (memory.size > maxEntries) memory.delete([...memory.keys()][0]);
}

/**
 * @template T
 * @param {string} key
 */
export const recall = (key) => /** @type {T | undefined} */ (memory.get(key));

/** @param {string} [prefix] Which keys to forget. By default all, as when another person signs in. */
export function forget(prefix = "") {
  for (const key of memory.keys()) if (key.startsWith(prefix)) memory.delete(key);
}

/**
 * State that outlives its component. Each key has a value of its own.
 * @template T
 * @param {string} key
 * @param {T} initial
 * @returns {[T, (value: T) => void]}
 */
export function useRemembered(key, initial) {
  const [, redraw] = useState({});
  return [recall(key) ?? initial, (value) => {
    remember(key, value);
    redraw({});
  }];
}

/**
 * Keeps a value with the present entry of the browser's history.
 * @type {(name: string, value: unknown) => void}
 */
export function saveInHistory(name, value) {
  try {
    history.replaceState({ ...history.state, [name]: value }, "");
  } catch {
    // Safari limits how often this can be done. The next change saves it.
  }
}

/**
 * State that survives a reload and Back, and that a new visit to the same address does not inherit.
 * @template T
 * @param {string} name
 * @param {T} initial
 * @returns {[T, (value: T) => void]}
 */
export function useSaved(name, initial) {
  const [value, setValue] = useState(/** @type {T} */ (history.state?.[name] ?? initial));
  return [value, (next) => {
    saveInHistory(name, next);
    setValue(next);
  }];
}
