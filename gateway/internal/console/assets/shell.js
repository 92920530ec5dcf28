// The frame around every view: navigation, the caller, the warning of stale data and the footer.

import { get } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { count, moment } from "./lib/format.js";
import { useCall, useStalest } from "./lib/load.js";
import { currentSection, Router, useAddress } from "./router.js";
import { attempt } from "./ui/dialogs.js";
import { showShortcuts } from "./ui/keyboard.js";
import { explain } from "./ui/loading.js";
import { badge, button, cluster, linkButton, muted, notice } from "./ui/parts.js";
import { ThemeButton } from "./ui/theme.js";
import { ApprovalCount } from "./views/approvals.js";

/** A count that cannot be loaded is unknown, and must not look as if the alerts had cleared. */
function AlertCount() {
  /** @type {import("./lib/load.js").Answer<Api.ListAlertsResponse>} */
  const { data, error } = useCall(get("alerts"), { every: 5000 });
  const firing = data?.alerts.length ?? 0;
  if (error) return badge(firing ? `${count(firing)}?` : "unknown", "warn");
  return firing > 0 && badge(count(firing), "bad");
}

function StaleNotice() {
  const stale = useStalest();
  return h("div", { class: "stale", role: "status" }, stale && notice("warn",
    h("strong", {}, "This page may be out of date. "), `It was last current at ${moment(stale.time ?? 0)}. ${explain(stale.error)}`));
}

/** @type {(section: string, href: string, ...content: import("./lib/dom.js").Content[]) => import("./lib/dom.js").Content} */
const sectionLink = (section, href, ...content) => h("a", { href, "aria-current": section === currentSection() ? "page" : undefined }, ...content);

/** @param {{caller: Api.GetCallerResponse, signOut?: () => Promise<void>}} props */
export function Shell({ caller, signOut }) {
  const address = useAddress();
  return [
    h("header", { class: "topbar" },
      button("Skip to content", () => document.querySelector("main")?.focus(), "skip"),
      h("a", { class: "brand", href: "#/" }, h("img", { src: "assets/icon.svg", alt: "" }), "DLQ Gateway"),
      h("nav", { class: "tabs", "aria-label": "Sections" },
        sectionLink("routes", "#/", "Routes"),
        sectionLink("summary", "#/summary", "Summary"),
        sectionLink("replays", "#/replays", "Replays"),
        sectionLink("approvals", "#/approvals", "Approvals", h(ApprovalCount)),
        sectionLink("alerts", "#/alerts", "Alerts", h(AlertCount)),
        sectionLink("audit", "#/audit", "Audit")),
      cluster(h("span", { class: "caller" }, caller.name, " ", muted(caller.roles.at(-1))), signOut && button("Sign out", attempt(signOut), "quiet"))),
    h(StaleNotice),
    h(Router, { address }),
    h("footer", { class: "page-foot cluster" },
      muted(`DLQ Gateway ${caller.version}`),
      linkButton("API", "openapi.json", "quiet"), button("Shortcuts", showShortcuts, "quiet"), h(ThemeButton)),
  ];
}
