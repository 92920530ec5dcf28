// Prepares a filter for a call that changes letters.

import { get, path, send } from "./api.js";

/**
 * Ends a filter at the route's newest letter. During an incident letters keep
 * arriving, and the count that a person approved would never hold otherwise.
 * The time is the gateway's, so the browser's clock does not matter.
 * @param {string} route
 * @param {Api.Filter} filter
 * @returns {Promise<Api.Filter>}
 */
export async function freeze(route, filter) {
  if (filter.ids || filter.until !== undefined) return filter;
  /** @type {{letters: Api.Letter[]}} */
  const { letters: [newest] } = await send(get(path`routes/${route}/letters`, { newestFirst: true, pageSize: 1 }));
  if (newest) return { ...filter, until: new Date(Date.parse(newest.createTime) + 1).toISOString() };
  return Object.keys(filter).length ? filter : { all: true };
}
