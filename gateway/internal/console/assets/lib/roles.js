// What the caller may do on each route. It decides which buttons to offer; the gateway still checks each call.

/** @type {Map<string, string>} */
let roles = new Map();

/** @param {Api.GetCallerResponse} caller */
export function setCaller(caller) {
  roles = new Map(Object.entries(caller.routeRoles));
}

/** @param {string} route */
export const isAdmin = (route) => roles.get(route) === "admin";

/** @param {string} route */
export const canOperate = (route) => roles.get(route) === "operator" || isAdmin(route);

/** The routes that the caller may look at, by name. */
export const visibleRoutes = () => [...roles].filter(([, role]) => role !== "consumer").map(([route]) => route).sort();
