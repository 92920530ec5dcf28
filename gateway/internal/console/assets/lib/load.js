// Loads data for a component, keeps it fresh, and knows when it is not.

import { Code, hasCode, send } from "./api.js";
import { useLayoutEffect, useMemo, useState } from "./dom.js";
import { forget, recall, remember } from "./memory.js";

/** @typedef {import("./api.js").Progress} Progress */

/**
 * Data with an error is the last good data, from before that error.
 * `busy` is for a load that the reader asked for, and not for one on a timer.
 * @template T
 * @typedef {{data?: T, time?: number, error?: unknown, busy: boolean, progress?: Progress}} Loaded
 */
/**
 * @template T
 * @typedef {Loaded<T> & {reload: () => void}} Answer
 */
/**
 * @typedef {object} Options
 * @property {number} [every] Load again this many milliseconds after each answer, while the tab is in view.
 * @property {boolean} [once] Load again only when the key changes, or on reload. For what a person is about to approve.
 * @property {boolean} [remembered] On a later visit, show the last answer while the new one loads.
 */

const retryInterval = 3000;
const events = new EventTarget();

/** Loads everything on the page again, after an action. */
export function refresh() {
  forget("answer ");
  events.dispatchEvent(new Event("refresh"));
}

/**
 * The data on the screen that could not be loaded again.
 * @type {Map<object, Loaded<unknown>>}
 */
const stale = new Map();

/** @type {(owner: object, loaded?: Loaded<unknown>) => void} */
function noteStale(owner, loaded) {
  const wasStale = stale.delete(owner);
  if (loaded?.error && loaded.data !== undefined) stale.set(owner, loaded);
  if (wasStale || stale.has(owner)) events.dispatchEvent(new Event("stale"));
}

/** Returns the oldest data on the screen that could not be loaded again, if there is any. */
export function useStalest() {
  const [, redraw] = useState({});
  useLayoutEffect(() => {
    const onChange = () => redraw({});
    events.addEventListener("stale", onChange);
    return () => events.removeEventListener("stale", onChange);
  }, []);
  return [...stale.values()].sort((a, b) => (a.time ?? 0) - (b.time ?? 0)).at(0);
}

/** @param {unknown} error */
const isRefusal = (error) => hasCode(error, Code.invalidArgument, Code.notFound, Code.permissionDenied, Code.unauthenticated);

/**
 * The loads of one key.
 * @template T
 */
class Loader {
  #attempt = new AbortController();
  #listening = new AbortController();
  #timer = 0;

  /**
   * @param {string} key
   * @param {(signal: AbortSignal, onProgress: (progress: Progress) => void) => Promise<T>} load
   * @param {Options} options
   * @param {() => void} redraw
   */
  constructor(key, load, options, redraw) {
    this.key = `answer ${key}`;
    this.load = load;
    this.options = options;
    this.redraw = redraw;
    /** @type {Loaded<T>} */
    this.loaded = { ...(options.remembered ? recall(this.key) : {}), busy: true };
  }

  start() {
    const { signal } = this.#listening;
    if (!this.options.once) events.addEventListener("refresh", () => this.run(true), { signal });
    document.addEventListener("visibilitychange", () => this.#interval() && this.#runIfSeen(), { signal });
    this.run(true);
  }

  stop() {
    this.#listening.abort();
    this.#attempt.abort();
    clearTimeout(this.#timer);
    noteStale(this);
  }

  /** @param {boolean} busy */
  async run(busy) {
    clearTimeout(this.#timer);
    this.#attempt.abort();
    this.#attempt = new AbortController();
    const { signal } = this.#attempt;
    if (busy) this.#show({ ...this.loaded, busy, progress: undefined });
    /** @type {Loaded<T>} */
    let outcome;
    try {
      const data = await this.load(signal, (progress) => signal.aborted || this.#show({ ...this.loaded, progress }));
      outcome = { data, time: Date.now(), busy: false };
    } catch (error) {
      const { data, time } = this.loaded;
      outcome = isRefusal(error) || this.options.once ? { error, busy: false } : { data, time, error, busy: false };
    }
    if (signal.aborted) return;
    this.#show(outcome);
    if (this.options.remembered) remember(this.key, outcome.error ? {} : outcome);
    if (this.#interval()) this.#timer = setTimeout(() => this.#runIfSeen(), this.#interval());
  }

  /** A failure that can pass is tried again, even where good data would not be. */
  #interval() {
    const { every = 0, once } = this.options;
    const { error } = this.loaded;
    return every || (error && !isRefusal(error) && !once ? retryInterval : 0);
  }

  #runIfSeen() {
    if (!document.hidden) this.run(false);
  }

  /** @param {Loaded<T>} loaded */
  #show(loaded) {
    this.loaded = loaded;
    noteStale(this, loaded);
    this.redraw();
  }
}

/**
 * Loads data, and starts afresh whenever the key changes. Leaving the page or changing the key aborts the load.
 * @template T
 * @param {string | null} key Everything that the load depends on. Null loads nothing.
 * @param {(signal: AbortSignal, onProgress: (progress: Progress) => void) => Promise<T>} load
 * @param {Options} [options]
 * @returns {Answer<T>}
 */
export function useLoad(key, load, options = {}) {
  const [, redraw] = useState({});
  const loader = useMemo(() => (key === null ? null : new Loader(key, load, options, () => redraw({}))), [key]);
  if (loader) loader.options = options;
  useLayoutEffect(() => {
    loader?.start();
    return () => loader?.stop();
  }, [loader]);
  return { ...(loader?.loaded ?? { busy: false }), reload: () => loader?.run(true) };
}

/**
 * useLoad for one call.
 * @template T
 * @param {import("./api.js").Call | null} call
 * @param {Options} [options]
 * @returns {Answer<T>}
 */
export const useCall = (call, options) =>
  useLoad(call && JSON.stringify(call), (signal, onProgress) => send(/** @type {import("./api.js").Call} */ (call), signal, onProgress), options);

/**
 * Follows a text, once it has stopped changing.
 * @param {string} text
 * @param {number} pause In milliseconds.
 */
export function useSettled(text, pause) {
  const [settled, setSettled] = useState(text);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setSettled(text), pause);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}
