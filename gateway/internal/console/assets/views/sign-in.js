// Asks for a bearer token.

import { h, submitting, useLayoutEffect, useRef } from "../lib/dom.js";
import { field, notice } from "../ui/parts.js";

/**
 * refused says that the gateway has just refused a token.
 * @param {{refused: boolean, signIn: (token: string) => void}} props
 */
export function SignIn({ refused, signIn }) {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  useLayoutEffect(() => input.current?.focus(), []);
  return h("main", { class: "sign-in" }, h("form", { class: "card padded stack", onsubmit: submitting(({ token }) => signIn(token)) },
    h("img", { src: "assets/icon.svg", alt: "" }),
    h("h1", {}, "Sign in to DLQ Gateway"),
    refused && notice("bad", "The gateway did not accept that token. It may be mistyped or expired."),
    field("Token", h("input", {
      name: "token", type: "password", required: true, autocomplete: "current-password", ref: input,
      // A header can carry nothing else.
      pattern: "\\s*[!-~][ -~]*\\s*", title: "A token has only ASCII letters, digits and punctuation.",
    }), "An API token, or one from your identity provider. It is kept until you close this tab."),
    h("button", { class: "button primary" }, "Sign in")));
}
