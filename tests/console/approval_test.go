package console_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

func TestASecondPersonApproves(t *testing.T) {
	t.Parallel()
	broker := natsbed.New(t)
	queue := broker.NewSource(t, natsbed.Spec{})
	gateway := gatewaybed.Start(t, gatewaybed.Options{Token: "ann-token", Config: fmt.Sprintf(`
sweep: 100ms
brokers: {main: {driver: nats, url: %q}}
routes:
  default: {broker: main, source: %s, replay_to: %s, approval: {over: 1}}
auth:
  tokens: [{name: ann, token: ann-token, role: operator}, {name: bob, token: bob-token, role: operator}]
`, broker.URL(), queue.Route().Source, queue.Subject)})
	reportValid(t, gateway, "Timeout", 2)
	b := openTab(t, gateway.URL)
	b.signIn("ann-token")

	b.visit("#/routes/default/letters")
	b.click(".toolbar .button", "Discard")
	b.see("dialog", "needs another person's approval")
	b.enter("dialog [name=note]", "test orders\r")
	b.see("h1", "Discard 2 letters of default")
	b.see("main", "Nothing has happened yet")
	b.lacks("main .button", "Approve")
	b.checkPage("approval-of-a-discard")

	b.visit("#/routes/default/plan")
	b.enter("[name=patch]", `{"amount": 777}`)
	b.see(".start", "because it has a patch")
	b.click(".start .button", "Ask for approval")
	b.see("h1", "Replay 2 letters of default")
	b.visit("#/replays/1")
	b.see("main", "Nothing is sent until another person approves")
	b.click(".topbar .button", "Sign out")

	b.signIn("bob-token")
	b.click(".topbar a", "Approvals")
	b.see("main .pager", "2 requests")
	b.checkPage("approvals")
	b.click(".row-link", "Discard 2 letters")
	b.click(".page-head .button", "Reject")
	b.enter("dialog [name=note]", "these are real\r")
	b.see("main", "bob rejected this")
	require.EqualValues(t, 2, counts(t, gateway, "default").GetDead())

	b.visit("#/alerts")
	b.click(".row-link[href='#/approvals/2']", "default")
	b.see("details", "777")
	b.checkPage("approval-of-a-replay")
	require.Equal(t, dlqv1.ReplayState_REPLAY_STATE_AWAITING_APPROVAL, onlyReplay(t, gateway).GetState())
	b.click(".page-head .button", "Approve")
	b.click("dialog .button", "Approve")
	b.click("main a", "Follow replay 1")
	b.see("main", "2 of 2 letters sent")
	for _, message := range queue.Take(t, 2) {
		require.Contains(t, message.GetText(), "777")
	}
}
