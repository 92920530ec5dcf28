// Prepares a filter for a call that changes letters.

import { get, path, send } from "./api.js";

/**
 * Ends a filter at the route's newest letter. During an incident letters keep
 * arriving, and the count that a person approved would never hold otherwise.
 * It goes by id, because an imported letter is new here and yet has an old time.
 * @param {string} route
 * @param {Api.Filter} filter
 * @param {AbortSignal} signal
 * @returns {Promise<Api.Filter>}
 */
export async function freeze(route, filter, signal) {
  if (filter.ids || filter.maxId !== undefined) return filter;
  /** @type {Api.ListLettersResponse} */
  const { letters: [newest] } = await send(get(path`routes/${route}/letters`, { newestFirst: true, pageSize: 1 }), signal);
  return { ...filter, maxId: newest?.id ?? "0" };
}
