// Narrows a page to the routes of one owner.

import { get } from "../lib/api.js";
import { h, submitting } from "../lib/dom.js";
import { hereWith } from "../lib/links.js";
import { useCall } from "../lib/load.js";
import { applyFilter, select } from "./forms.js";
import { field } from "./parts.js";

/**
 * A field named "owner", for a form. It shows nothing if no route has an owner.
 * @param {{owner: string}} props
 */
export function OwnerField({ owner }) {
  /** @type {import("../lib/load.js").Answer<Api.ListRoutesResponse>} */
  const { data } = useCall(get("routes"), { remembered: true });
  const owners = [...new Set(data?.routes.map((route) => route.owner))].filter(Boolean).sort();
  return (owners.length > 0 || !!owner) && field("Owner", select("owner", [["", "Any owner"], ...owners.map((name) => [name, name])], owner));
}

/** @param {string} owner */
export const ownerForm = (owner) => h("form", { key: `owner ${owner}`, onsubmit: submitting((values) => applyFilter(hereWith({ owner: values.owner }))) },
  h(OwnerField, { owner }));
