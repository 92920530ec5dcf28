package console_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

func TestImportedOlderLettersDoNotHideNewerOnes(t *testing.T) {
	t.Parallel()
	origin, gateway := gatewaybed.Start(t, gatewaybed.Options{}), gatewaybed.Start(t, gatewaybed.Options{})
	reportValid(t, origin, "Old", 45)
	reportValid(t, gateway, "New", 3)
	exported, err := origin.Letters.ExportLetters(t.Context(), &dlqv1.ExportLettersRequest{Route: "default"})
	require.NoError(t, err)
	_, err = gateway.Letters.ImportLetters(t.Context(), &dlqv1.ImportLettersRequest{Route: "default", Letters: exported.GetLetters()})
	require.NoError(t, err)
	b := openTab(t, gateway.URL)

	b.visit("#/routes/default/plan")
	b.see(".start .primary", "Replay 48 letters")
	b.visit("#/routes/default/letters?errorType=New")
	b.click(".toolbar .button", "Discard")
	b.see("dialog h2", "Discard 3 letters")
	report(t, gateway, "late", `{"order_id":"late"}`, &dlqv1.Error{Type: "New"})
	b.enter("dialog [name=note]", "fixed by hand\r")
	b.see(".toast", "Discarded 3 letters")
	b.see(".row-link", "late")
}

func TestADialogCountsAgainWhenTheCountHasChanged(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	ids := reportValid(t, gateway, "Apple", 3)
	b := openTab(t, gateway.URL)
	b.visit("#/routes/default/letters")
	b.click(".toolbar .button", "Discard")
	b.see("dialog h2", "Discard 3 letters")

	b.enter("dialog [name=note]", "   \r")
	b.until(`document.querySelector("dialog [name=note]:invalid")`)
	_, err := gateway.Letters.ResolveLetters(t.Context(), &dlqv1.ResolveLettersRequest{Route: "default", Filter: &dlqv1.Filter{Ids: ids[:1]}})
	require.NoError(t, err)
	b.enter("dialog [name=note]", "test orders\r")
	b.see("dialog .notice", "Nothing was changed yet. The number of letters went from 3 to 2")
	b.lacks("dialog", "expectedCount")
	assert.Zero(t, counts(t, gateway, "default").GetDiscarded())

	b.click("dialog .danger", "Discard 2 letters")
	b.see(".toast", "Discarded 2 letters")
	assert.Equal(t, "test orders", gateway.Letter(t, ids[2]).GetStateDetail())
}

func TestEachGroupByRowFindsItsLetters(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	rows := map[string]string{"12.50": "12.50", "12.5": "12.5", `{"a":1}`: `{"a": 1}`, "[1,2]": "[1, 2]", "No value": "null"}
	for shown, value := range rows {
		report(t, gateway, "has "+shown, `{"order_id":"a","v":`+value+`}`, nil)
	}
	b := openTab(t, gateway.URL)

	for shown := range rows {
		b.visit("#/routes/default?by=payload.v")
		b.click(fmt.Sprintf("[data-key=%q] .row-link", strings.TrimPrefix(shown, "No value")), shown)
		b.see(".toolbar", "1 matching letter")
		assert.Equal(t, "has "+shown, b.text(".row-link"))
		b.see(".chip", "payload.v ")
	}
}

func TestParkedLettersLeadToTheLetterThatBlocksThem(t *testing.T) {
	t.Parallel()
	bed := routebed.New(t, "confirms: true, ordering: {mode: hold, key: payload.account}, alerts: {parked: 100ms, new_group: false}")
	blocker := bed.Settle(routebed.Permanent, routebed.Text("blocker", `{"account":"a"}`)).GetLetterId()
	bed.Settle(routebed.Permanent, routebed.Text("alone", `{"account":"b"}`))
	parked := bed.Screen(routebed.Text("waiting", `{"account":"a"}`)).GetLetterId()
	b := openTab(t, bed.URL)
	b.see(".stat[data-key=Parked]", "1")
	b.see("td[data-label=Parked]", "1")

	b.visit("#/alerts")
	b.click(".row-link", "orders")
	b.see(".chip", "Blocking parked letters")
	b.see(".toolbar", "1 matching letter")
	assert.Equal(t, "blocker", b.text(".row-link"))

	b.visit("#/routes/orders/letters?state=STATE_PARKED")
	b.click(".detail a", "letter "+blocker)
	b.see("h1", "Letter "+blocker)
	b.visit("#/letters/" + parked)
	b.click(".notice a", "letter "+blocker)
	b.see("h1", "Letter "+blocker)
}

func TestTheExpiryAlertOpensOnLettersThatExpire(t *testing.T) {
	t.Parallel()
	bed := routebed.New(t, "retry: {delayed: []}, retention: {reasons: {rejected: 1h, too_large: 30d}, warn: 2h}, alerts: {new_group: false}")
	bed.Settle(dlqv1.Reason_REASON_MISSING_ENTITY, routebed.Text("for ever", "{}"))
	bed.Settle(dlqv1.Reason_REASON_TOO_LARGE, routebed.Text("next month", "{}"))
	bed.Settle(dlqv1.Reason_REASON_REJECTED, routebed.Text("soon", "{}"))
	b := openTab(t, bed.URL)

	b.visit("#/alerts")
	b.see(".badge", "Expiry")
	b.click(".row-link", "orders")
	b.see("td[data-label=Expires]", "in ")
	assert.Equal(t, "soon", b.text(".row-link"))
}
