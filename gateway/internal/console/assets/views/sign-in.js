// Asks for a bearer token.

import { h } from "../lib/dom.js";
import { field, notice } from "../ui/parts.js";

/**
 * @param {boolean} refused Whether the gateway has just refused a token.
 * @param {(token: string) => void} signIn
 */
export function signInView(refused, signIn) {
  const input = h("input", {
    name: "token", type: "password", required: true, autocomplete: "current-password",
    // A header can carry nothing else.
    pattern: "\\s*[!-~][ -~]*\\s*", title: "A token has only ASCII letters, digits and punctuation.",
  });
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    signIn(input.value.trim());
  }
  return h("main", { class: "sign-in" }, h("form", { class: "card padded stack", onsubmit },
    h("img", { src: "assets/icon.svg", alt: "" }),
    h("h1", {}, "Sign in to DLQ Gateway"),
    refused && notice("bad", "The gateway did not accept that token. It may be mistyped or expired."),
    field("Token", input, "An API token, or one from your identity provider. It is kept until you close this tab."),
    h("button", { class: "button primary" }, "Sign in")));
}
