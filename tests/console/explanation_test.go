package console_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

func TestFromAnExplanationToAReplayOfOneSegment(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{Args: []string{"--demo"}})
	b := openTab(t, gateway.URL)
	b.click(".row-link", "payments")
	b.see("#explanation", "175 letters, compared with 400 healthy messages.")
	b.see(".findings li", "57%")
	b.see(".findings li", "25 letters · 0% of healthy messages")
	b.checkPage("explanation")

	b.click(".row-link", "Schema violation")
	b.click(".button", "See what sets these letters apart")
	b.see("#explanation", "25 letters, compared with")
	b.see(".findings li", "payload.amount is text")
	b.checkPage("explanation-of-a-group")

	b.visit("#/routes/payments")
	b.click(".findings a", `payload.region is "eu" and payload.tier is "pro"`)
	b.see("main", "50 letters")

	b.visit("#/routes/payments")
	b.click(".findings li:first-child .button", "Plan replay")
	b.see(".stat", "Will be sent")
	b.click(".start .primary", "Replay")
	b.see(".page-head .badge", "Done")
	replay := onlyReplay(t, gateway)
	assert.Equal(t, "has(payload.voucher)", replay.GetFilter().GetWhere())
	assert.EqualValues(t, 100, replay.GetCounts().GetSent())
}
