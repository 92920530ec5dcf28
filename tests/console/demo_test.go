package console_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

const (
	operatorToken = "operator-0123456789abcdef"
	viewerToken   = "viewer-0123456789abcdef"
)

// replayDemoGroup goes from the overview to a finished replay, and checks the gateway's record of it.
func replayDemoGroup(t *testing.T, b *tab, gateway *gatewaybed.Gateway, caller string) {
	t.Helper()
	b.click(".row-link", "orders")
	b.click(".row-link", "DiscountNotFound")
	b.see(".group h2", "DiscountNotFound")
	b.click("a.primary", "Replay")
	b.see(".stat", "Will be sent")
	assert.Empty(t, replays(t, gateway), "a plan starts nothing")
	b.click(".start .primary", "Replay")
	b.see(".page-head .badge", "Done")

	replay := onlyReplay(t, gateway)
	assert.Equal(t, dlqv1.ReplayState_REPLAY_STATE_DONE, replay.GetState())
	assert.Positive(t, replay.GetCounts().GetSent())
	assert.NotEmpty(t, replay.GetFilter().GetGroupId())
	assert.NotEmpty(t, replay.GetRequestId())
	assert.Equal(t, caller, replay.GetCreator())
	assert.Equal(t, fmt.Sprint(replay.GetCounts().GetSent()),
		eval[string](b, `document.querySelector("[data-key=Sent] strong").innerText.replaceAll(",", "")`))

	b.click(".topbar a", "Audit")
	b.see("tr", "Started a replay")
}

func TestFromOverviewToFinishedReplay(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{Args: []string{"--demo"}})
	b := openTab(t, gateway.URL)
	// `make screenshot` sets this.
	if path := os.Getenv("DLQ_TEST_PICTURE"); path != "" {
		b.visit("#/routes/orders")
		b.see(".notice", "Alert")
		b.see(".topbar .badge", "")
		b.settle()
		b.screenshot(path)
		b.visit("#/")
	}
	replayDemoGroup(t, b, gateway, "anonymous")
}

func TestWithATokenRequired(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{
		Args:  []string{"--demo", "--nats", fmt.Sprintf("127.0.0.1:%d", testbed.FreePort(t))},
		Token: operatorToken,
		Config: fmt.Sprintf(`
auth:
  tokens:
    - {name: oncall, token: %s, role: operator}
    - {name: support, token: %s, role: viewer}
`, operatorToken, viewerToken),
	})
	b := openTab(t, gateway.URL)

	b.enter("[name=token]", "mistaken\r")
	b.see("[role=alert]", "did not accept")

	b.signIn(" " + viewerToken + " ")
	b.click(".row-link", "orders")
	b.click(".row-link", "DiscountNotFound")
	b.see(".toolbar h2", "matching letters")
	b.see("h1", "orders")
	b.lacks("main .button", "Replay", "Discard", "Resolve", "Pause")
	b.click(".row-link", "")
	b.click(".page-head .button", "Copy as curl")
	b.see("dialog pre", "Bearer $DLQ_TOKEN")
	b.lacks("dialog", viewerToken)
	b.click("dialog .button", "Close")
	b.click(".brand", "")
	b.click(".topbar .button", "Sign out")

	b.signIn(operatorToken)
	replayDemoGroup(t, b, gateway, "oncall")
}
