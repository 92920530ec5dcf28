// Who is signed in. The token lives as long as the browser tab.

const tokenKey = "dlq.token";

export const token = () => sessionStorage.getItem(tokenKey) ?? "";

/** @param {string} value The empty string signs out. */
export function setToken(value) {
  sessionStorage.setItem(tokenKey, value);
}
