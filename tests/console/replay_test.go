package console_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

func TestAPatchShowsItsDiffAndKeepsItsDigits(t *testing.T) {
	t.Parallel()
	const patch = `{"order_id":"a","total":9007199254740993}`
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	report(t, gateway, "m", `{"order_id":true,"kept":1.10}`, nil)
	b := openTab(t, gateway.URL)

	b.visit("#/routes/default/plan")
	b.see("tr", "Still invalid")
	assert.Equal(t, "Nothing to send", b.text(".start .primary"))
	b.enter("[name=patch]", patch)
	b.see(".line.added", `"total": 9007199254740993`)
	assert.Equal(t, `  "order_id": true,`, b.text(".line.removed"))
	b.see(".line.same", `"kept": 1.10`)
	b.click(".start .primary", "Replay 1 letter")
	b.see("h2", "1 of 1 letter sent")
	assert.Equal(t, patch, onlyReplay(t, gateway).GetPatch())
}

func TestACheckCanBeOverridden(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	report(t, gateway, "m", `{"order_id":true}`, nil)
	b := openTab(t, gateway.URL)

	b.visit("#/routes/default/plan")
	b.click("td .button", "Send anyway")
	b.see(".notice", "is overridden")
	b.click(".start .primary", "Replay 1 letter")
	b.see("h2", "1 of 1 letter sent")
	assert.Equal(t, []dlqv1.Skip{dlqv1.Skip_SKIP_STILL_INVALID}, onlyReplay(t, gateway).GetForce())
}

func TestOnlyThePlanOnTheScreenStarts(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	ids := reportValid(t, gateway, "Early", 3)
	b := openTab(t, gateway.URL)
	b.visit("#/routes/default/plan")
	b.see(".start .primary", "Replay 3 letters")

	_, err := gateway.Letters.DiscardLetters(t.Context(), &dlqv1.DiscardLettersRequest{Route: "default", Filter: &dlqv1.Filter{Ids: ids[:1]}})
	require.NoError(t, err)
	b.click(".start .primary", "Replay 3 letters")
	b.see("[role=alert]", "Nothing was sent")
	b.see(".start .primary", "Replay 2 letters")
	assert.Empty(t, replays(t, gateway))

	reportValid(t, gateway, "Late", 4)
	b.click(".start .primary", "Replay 2 letters")
	b.see("h2", "2 of 2 letters sent")
	assert.EqualValues(t, 4, counts(t, gateway, "default").GetDead(), "letters that arrived after the plan")
}

func TestSteeringAReplay(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	reportValid(t, gateway, "Refused", 20)
	b := openTab(t, gateway.URL)
	b.visit("#/routes/default/plan")
	b.enter("[name=rate]", "0.01")
	b.see(`[data-key="Time needed"]`, "min")
	b.click(".start .primary", "Replay 20 letters")

	b.click(".page-head .button", "Change rate")
	b.enter("dialog [name=rate]", "0.02\r")
	b.see(".facts", "0.02 a second")

	for _, step := range []struct {
		button, badge string
		want          dlqv1.ReplayState
	}{
		{"Pause", "Paused", dlqv1.ReplayState_REPLAY_STATE_PAUSED},
		{"Resume", "Running", dlqv1.ReplayState_REPLAY_STATE_RUNNING},
		{"Cancel", "Cancelled", dlqv1.ReplayState_REPLAY_STATE_CANCELLED},
	} {
		b.click(".page-head .button", step.button)
		b.click("dialog .button", step.button)
		b.see(".page-head .badge", step.badge)
		assert.Equal(t, step.want, onlyReplay(t, gateway).GetState())
	}
	assert.Positive(t, counts(t, gateway, "default").GetDead())
}
