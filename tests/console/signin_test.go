package console_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/oidcbed"
)

// awaitHost waits out a chain of redirects, during which the page cannot be asked anything.
func (b *tab) awaitHost(base string) {
	b.t.Helper()
	gatewaybed.Await(b.t, "a page of "+base, func() string {
		address, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.readyState === "complete" ? location.href + " " + document.body.innerText : ""`))
		return address
	}, func(address string) bool { return strings.HasPrefix(address, base+"/") })
}

func TestSigningInThroughAProvider(t *testing.T) {
	t.Parallel()
	provider := oidcbed.New(t)
	provider.TokenLifetime = time.Second
	provider.SetAccounts(map[string][]string{"ann": {"oncall"}})
	gateway := gatewaybed.Start(t, gatewaybed.Options{
		Args: []string{"--demo", "--nats", fmt.Sprintf("127.0.0.1:%d", testbed.FreePort(t))},
		Config: fmt.Sprintf(`
auth:
  tokens: [{name: emergency, token: emergency-token, role: admin}]
  oidc: {issuer: %q, audience: dlq, client_id: dlq, name_claim: email, grants: [{claim: groups, value: oncall, role: operator}]}
`, provider.Issuer),
	})
	provider.Start(gateway.URL)
	b := openTab(t, gateway.URL)
	signIn := func() {
		b.click(".button", "Sign in with your organisation")
		b.awaitHost(provider.Issuer)
		b.enter("[name=account]", "ann\r")
		b.awaitHost(gateway.URL)
		b.see(".caller", "ann@example.com")
	}

	// A link from an alert still leads to its page.
	b.visit("#/audit")
	b.checkPage("sign-in")
	signIn()
	b.see("h1", "Audit")
	b.see("main td", "Signed in")
	require.Empty(t, eval[string](b, `document.cookie + Object.values(localStorage).concat(Object.values(sessionStorage)).filter((value) => /dlq_session|eyJ/.test(value))`))

	second := openTab(t, gateway.URL)
	second.see(".caller", "ann@example.com")
	gatewaybed.Await(t, "a renewal", func() string { return fmt.Sprint(provider.Events("granted")) },
		func(grants string) bool { return strings.Contains(grants, "refresh_token") })

	b.click(".topbar .button", "Sign out")
	b.awaitHost(provider.Issuer)
	b.click("button", "End session")
	b.awaitHost(gateway.URL)
	second.see("h1", "Sign in")

	// The provider asks for the account again, so its own session has ended too.
	signIn()
	second.see(".caller", "ann@example.com")

	provider.Cut()
	gatewaybed.Await(t, "the session to be due for renewal", func() int { return eval[int](b, `fetch("v1/caller").then((r) => r.status)`) },
		func(status int) bool { return status == 503 })
	third := openTab(t, gateway.URL)
	third.see("[role=alert]", "a static token still works")
	third.signIn("emergency-token")
	for _, each := range []*tab{third, b, openTab(t, gateway.URL)} {
		each.see(".caller", "emergency")
	}
}
