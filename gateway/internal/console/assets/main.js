// Starts the console: finds out who is calling, then shows the app or asks for a token.

import { apiEvents, Code, get, hasCode, send } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { setCaller, setToken, token } from "./lib/session.js";
import { startRouter } from "./router.js";
import { shell } from "./shell.js";
import { listenForShortcuts } from "./ui/keyboard.js";
import { problem } from "./ui/parts.js";
import { applyTheme } from "./ui/theme.js";
import { signInView } from "./views/sign-in.js";

let session = new AbortController();

/** @param {string} value */
function startWith(value) {
  setToken(value);
  start();
}

async function start() {
  session.abort();
  session = new AbortController();
  const { signal } = session;
  try {
    /** @type {Api.GetCallerResponse} */
    const caller = await send(get("caller"), signal);
    setCaller(caller);
    const main = h("main", { class: "stack", tabindex: -1 });
    fill(document.body, shell(caller, main, () => startWith(""), signal));
    apiEvents.addEventListener("unauthenticated", start, { signal });
    startRouter(main, signal);
  } catch (error) {
    if (signal.aborted) return;
    if (!hasCode(error, Code.unauthenticated)) {
      fill(document.body, h("main", {}, problem(error, start)));
      return;
    }
    fill(document.body, signInView(token() !== "", startWith)).querySelector("input")?.focus();
    setToken("");
  }
}

applyTheme();
listenForShortcuts();
start();
