// Starts the console: finds out who is calling, then shows the app or the sign-in page.

import { apiEvents, Code, get, hasCode, setNeedsToken } from "./lib/api.js";
import { h, render, useLayoutEffect, useState } from "./lib/dom.js";
import { useCall, useLoad } from "./lib/load.js";
import { forget } from "./lib/memory.js";
import { setCaller } from "./lib/roles.js";
import { onSessionChange, returnFromProvider, sessionStatus, signOut } from "./lib/session.js";
import { Shell } from "./shell.js";
import { listenForShortcuts } from "./ui/keyboard.js";
import { explain, show } from "./ui/loading.js";
import { applyTheme } from "./ui/theme.js";
import { SignIn } from "./views/sign-in.js";

/**
 * All that happens between one sign-in or sign-out and the next. notice is for the sign-in page.
 * @param {{notice: string, restart: (notice?: string) => void}} props
 */
function Session({ notice, restart }) {
  const status = useLoad("session", sessionStatus);
  // A reload of the configuration can change the caller's roles.
  /** @type {import("./lib/load.js").Answer<Api.GetCallerResponse>} */
  const caller = useCall(get("caller"), { every: 10_000 });
  useLayoutEffect(() => {
    if (!caller.data) return undefined;
    apiEvents.addEventListener("unauthenticated", caller.reload, { once: true });
    return () => apiEvents.removeEventListener("unauthenticated", caller.reload);
  }, [caller.data]);

  async function leave() {
    const { providerUrl, problem } = await signOut();
    if (providerUrl) location.assign(providerUrl);
    else restart(problem);
  }

  if (!status.data) return h("main", {}, show(status, () => null));
  const { loginUrl, hasSession } = status.data;
  if (caller.data) {
    setCaller(caller.data);
    setNeedsToken(hasSession);
    return h(Shell, { caller: caller.data, signOut: hasSession ? leave : undefined });
  }
  const refused = hasCode(caller.error, Code.unauthenticated);
  // A session that the identity provider cannot renew must not stand in the way of an emergency token.
  if (refused || (caller.error && hasSession && loginUrl && !status.error)) {
    const cause = refused ? "Your session has ended. Sign in again." : explain(caller.error);
    return h(SignIn, { loginUrl, problem: status.data.problem || notice || (hasSession ? cause : ""), onSignedIn: () => restart() });
  }
  return h("main", {}, show(caller, () => null));
}

function App() {
  const [{ number, notice }, setSession] = useState({ number: 0, notice: "" });
  function restart(next = "") {
    forget();
    document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
    setSession({ number: number + 1, notice: next });
  }
  onSessionChange(() => restart());
  return h(Session, { key: String(number), notice, restart });
}

history.scrollRestoration = "manual";
returnFromProvider();
applyTheme();
listenForShortcuts();
render(h(App), /** @type {HTMLElement} */ (document.getElementById("app")));
