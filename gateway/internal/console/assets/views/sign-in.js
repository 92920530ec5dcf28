// Offers the identity provider, if there is one, and always a token.

import { Code, hasCode } from "../lib/api.js";
import { h, submitting, useLayoutEffect, useRef, useState } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { signInWithProvider, signInWithToken } from "../lib/session.js";
import { explain } from "../ui/loading.js";
import { button, field, notice } from "../ui/parts.js";

/**
 * problem says why the page is shown, if that needs saying.
 * @param {{loginUrl: string, problem: string, onSignedIn: () => void}} props
 */
export function SignIn({ loginUrl, problem, onSignedIn }) {
  const form = useRef(/** @type {HTMLFormElement | null} */ (null));
  const [{ sending, error }, setProgress] = useState(/** @type {{sending?: boolean, error?: unknown}} */ ({}));
  useLayoutEffect(() => /** @type {HTMLElement | null | undefined} */ (form.current?.querySelector("button, input"))?.focus(), []);
  document.title = "Sign in · DLQ Gateway";

  /** @param {Record<string, string>} values */
  async function submit({ token }) {
    if (sending) return;
    setProgress({ sending: true });
    await signInWithToken(token).then(onSignedIn, (failure) => setProgress({ error: failure }));
  }
  const refusal = hasCode(error, Code.unauthenticated) ? "The gateway did not accept that token. It may be mistyped or expired." : !!error && explain(error);
  const message = refusal || (problem && sentence(problem));
  return h("main", { class: "sign-in" }, h("form", { class: "card padded stack", ref: form, onsubmit: submitting(submit) },
    h("img", { src: "assets/icon.svg", alt: "" }),
    h("h1", {}, "Sign in to DLQ Gateway"),
    message && notice("bad", message),
    loginUrl && button("Sign in with your organisation", () => signInWithProvider(loginUrl), "primary"),
    field(loginUrl ? "Or use a token" : "Token", h("input", {
      name: "token", type: "password", required: true, autocomplete: "current-password",
      // A header can carry nothing else.
      pattern: "\\s*[!-~][ -~]*\\s*", title: "A token has only ASCII letters, digits and punctuation.",
    }), loginUrl ? "A static token works even while the identity provider is down." : "You stay signed in on this browser, in every tab, until you sign out or the session ends."),
    h("button", { class: `button ${loginUrl ? "" : "primary"}`, "aria-busy": !!sending }, loginUrl ? "Sign in with the token" : "Sign in")));
}
