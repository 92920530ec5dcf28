// Signing in and out. The session is a cookie that the page cannot read, so every tab shares it.

import { send } from "./api.js";

/**
 * loginUrl is empty without an identity provider. problem says why the last sign-in there failed.
 * @typedef {{loginUrl: string, hasSession: boolean, problem: string}} Status
 */

const returnKey = "dlq.return";
const otherTabs = new BroadcastChannel("dlq.session");

/** @type {(signal?: AbortSignal) => Promise<Status>} */
export const sessionStatus = (signal) => send({ method: "GET", path: "../auth/status" }, signal);

/** @param {() => void} listener It is called when another tab signs in or out. */
export function onSessionChange(listener) {
  otherTabs.onmessage = listener;
}

/** @param {string} token */
export async function signInWithToken(token) {
  await send({ method: "POST", path: "../auth/session", token });
  otherTabs.postMessage("changed");
}

/**
 * Leaves for the identity provider.
 * @param {string} loginUrl
 */
export function signInWithProvider(loginUrl) {
  sessionStorage.setItem(returnKey, location.hash);
  location.assign(loginUrl);
}

/** After a visit to the identity provider, goes back to the address that was open before. */
export function returnFromProvider() {
  const address = sessionStorage.getItem(returnKey);
  if (address === null) return;
  sessionStorage.removeItem(returnKey);
  if (address && !location.hash) history.replaceState(null, "", address);
  otherTabs.postMessage("changed");
}

/**
 * Ends the session. providerUrl, if there is one, ends the session at the identity provider too.
 * @returns {Promise<{providerUrl: string, problem: string}>}
 */
export async function signOut() {
  const result = await send({ method: "POST", path: "../auth/logout" });
  otherTabs.postMessage("changed");
  return /** @type {{providerUrl: string, problem: string}} */ (result);
}
