package console_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

func TestASuggestedRepairCanBeTakenEditedAndSent(t *testing.T) {
	t.Parallel()
	bed := routebed.New(t, routebed.OrderSchema)
	bed.Screen(routebed.Text("m", `{"orderId":"9007199254740993","kept":1.10,"currency":"EUR","debug":true}`))
	b := openTab(t, bed.URL)

	b.visit("#/routes/orders/plan")
	b.see(".steps", "Rename payload.orderId to payload.order_id")
	b.checkPage("suggested-repair")
	b.click(".button", "Use this repair")
	b.see(".line.added", `"order_id": 9007199254740993`)
	b.see(".line.same", `"kept": 1.10`)

	b.click(".repair .button", "Add a step")
	b.enter("[name=path3]", "headers.v")
	b.see(".notice", "Step 3 of the repair is not filled in yet")
	b.enter("[name=value3]", "two")
	b.see(".notice", "text needs quotes")
	b.enter("[name=value3]", `"2"`)
	b.see(".line.added", `"v": "2"`)

	b.click(".repair .button", "Add a step")
	b.choose("[name=action4]", "Remove")
	b.enter("[name=path4]", "payload.debug")
	b.see(".line.removed", `"debug": true`)
	b.checkPage("repair-editor")

	// Converting the field before it is renamed cannot work.
	b.click(`[aria-label="Step 2"] .button`, "Move up")
	b.see("tr", "step 1 (set payload.order_id): no such key: order_id")
	b.click(`[aria-label="Step 2"] .button`, "Move up")
	b.see(".start .primary", "Replay 1 letter")
	b.click(".start .primary", "Replay 1 letter")
	b.see("h2", "1 of 1 letter sent")
	b.see(".steps", "Remove payload.debug")

	sent := bed.Queue.Next()
	assert.Equal(t, `{"order_id":9007199254740993,"kept":1.10,"currency":"EUR"}`, sent.GetText())
	assert.Equal(t, "2", string(envelope.Value(envelope.Find(sent, "v"))))
}

func TestAStoppedRuleIsResumedFromItsAlert(t *testing.T) {
	t.Parallel()
	bed := routebed.New(t, `auto_replay: [{name: locks, after: 100ms}, {name: nightly, where: 'attempts > 9', schedule: "0 3 * * *", time_zone: Europe/Berlin}]`)
	bed.SettleAll(routebed.Permanent, routebed.Orders("m", 6))
	var returned []*dlqv1.Message
	for _, arrival := range bed.Queue.Arrivals(6) {
		returned = append(returned, arrival.Message)
	}
	bed.SettleAll(routebed.Permanent, returned)
	b := openTab(t, bed.URL)

	b.visit("#/alerts")
	b.see("tr", "The auto_replay rule locks stopped")
	b.click("tr:has(.badge) a[href$=replays]", "orders")
	b.see("[data-key=locks]", "6 of its last 6 sends came back")
	b.see("[data-key=nightly]", "Europe/Berlin")
	b.checkPage("auto-replay")
	b.click("[data-key=locks] .button", "Resume")
	b.click("dialog .button", "Resume rule")
	b.see("[data-key=locks] .badge", "Active")
	bed.Queue.Arrivals(6)

	b.visit("#/audit")
	b.see("tr", "A rule stopped itself")
	b.see("tr", "Resumed a rule")
}
