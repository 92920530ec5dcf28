// Who is signed in. The token lives as long as the browser tab.

const tokenKey = "dlq.token";

/** @type {string[]} */
let roles = [];

export const token = () => sessionStorage.getItem(tokenKey) ?? "";

/** @param {string} value The empty string signs out. */
export function setToken(value) {
  sessionStorage.setItem(tokenKey, value);
}

/** @param {Api.GetCallerResponse} caller */
export function setCaller(caller) {
  roles = caller.roles;
}

/** Whether to offer actions. The gateway still decides, route by route. */
export const canOperate = () => roles.includes("operator") || roles.includes("admin");
