// Starts the console: finds out who is calling, then shows the app or asks for a token.

import { apiEvents, Code, get, hasCode } from "./lib/api.js";
import { h, render, useLayoutEffect, useState } from "./lib/dom.js";
import { useCall } from "./lib/load.js";
import { forget } from "./lib/memory.js";
import { setCaller } from "./lib/roles.js";
import { setToken, token } from "./lib/session.js";
import { Shell } from "./shell.js";
import { listenForShortcuts } from "./ui/keyboard.js";
import { show } from "./ui/loading.js";
import { applyTheme } from "./ui/theme.js";
import { SignIn } from "./views/sign-in.js";

/**
 * All that happens with one token.
 * @param {{startWith: (token: string) => void}} props
 */
function Session({ startWith }) {
  // A reload of the configuration can change the caller's roles.
  /** @type {import("./lib/load.js").Answer<Api.GetCallerResponse>} */
  const caller = useCall(get("caller"), { every: 10_000 });
  const refused = hasCode(caller.error, Code.unauthenticated);
  useLayoutEffect(() => {
    if (!caller.data) return undefined;
    apiEvents.addEventListener("unauthenticated", caller.reload, { once: true });
    return () => apiEvents.removeEventListener("unauthenticated", caller.reload);
  }, [caller.data]);

  if (refused) return h(SignIn, { refused: token() !== "", signIn: startWith });
  if (!caller.data) return h("main", {}, show(caller, () => null));
  setCaller(caller.data);
  return h(Shell, { caller: caller.data, signOut: () => startWith("") });
}

function App() {
  const [session, setSession] = useState(0);
  /** @param {string} value */
  function startWith(value) {
    setToken(value);
    forget();
    setSession(session + 1);
  }
  return h(Session, { key: String(session), startWith });
}

history.scrollRestoration = "manual";
applyTheme();
listenForShortcuts();
render(h(App), /** @type {HTMLElement} */ (document.getElementById("app")));
