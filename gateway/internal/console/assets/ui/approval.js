// What other views say about approval.

import { ApiError } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { approvalLink } from "../lib/links.js";
import { notice } from "./parts.js";

/**
 * Warns, before a call is made, that it will wait.
 * @param {string} reason From its dry run. Empty if it will not wait.
 */
export const approvalNotice = (reason) => reason && notice("warn",
  h("strong", {}, "This needs another person's approval"), `, because ${reason}. Nothing happens until then.`);

/**
 * If a call failed because it is held, opens its request and returns true.
 * @param {unknown} error
 */
export function openIfHeld(error) {
  const held = error instanceof ApiError && error.details.find(({ reason }) => reason === "APPROVAL_REQUIRED");
  if (!held) return false;
  const ids = held.metadata?.approvalIds.split(",") ?? [];
  location.assign(ids.length === 1 ? approvalLink(ids[0]) : "#/approvals");
  return true;
}
