package console_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

// ownedRoutes returns a configuration whose last route, "default", takes more keys in place of %s.
func ownedRoutes(t *testing.T) string {
	nats := natsbed.New(t)
	source := func() string { return nats.NewSource(t, natsbed.Spec{}).Route().Source }
	return fmt.Sprintf(`sweep: 100ms
brokers: {main: {driver: nats, url: %q}}
defaults: {broker: main}
routes:
  other: {source: %s, owner: team-payroll}
  default: {source: %s, owner: team-pay, %%s}
`, nats.URL(), source(), source())
}

func TestAGroupIsAssignedAndShowsInTheSummary(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{Config: fmt.Sprintf(ownedRoutes(t), "")})
	fail := func(id, shop string) {
		report(t, gateway, id, "{}", &dlqv1.Error{Type: "Closed", Message: "shop " + shop + " is closed"})
	}
	fail("first", "s1")
	_, err := gateway.Letters.DiscardLetters(t.Context(), &dlqv1.DiscardLettersRequest{Route: "default", Filter: &dlqv1.Filter{All: true}})
	require.NoError(t, err)
	fail("second", "s2")
	fail("third", "s2")
	b := openTab(t, gateway.URL)

	b.visit("#/routes/default")
	b.see("td .badge", "Regression")
	b.click(".row-link", "Closed")
	b.see(".chip", "s2 × 2")
	b.click(".card .button", "Assign")
	b.enter("dialog [name=assignee]", "<b>pay-oncall")
	b.enter("dialog [name=ticketUrl]", "https://tickets.example/PAY-1")
	b.checkPage("assign a group")
	b.click("dialog .button", "Save")
	b.see(".facts", "<b>pay-oncall")
	b.see(`.facts a[href="https://tickets.example/PAY-1"]`, "PAY-1")
	b.checkPage("a group's work")

	b.visit("#/summary")
	b.see("h2", "Regressions (1)")
	b.see("td", "<b>pay-oncall")
	b.checkPage("summary")
	b.choose("#owner", "team-payroll")
	b.see("h2", "Regressions (0)")

	for page, text := range map[string]string{"#/": "default", "#/alerts": "has come back", "#/audit": "Changed a group's work"} {
		b.visit(page + "?owner=team-pay")
		b.see("td", text)
		b.checkPage("one owner")
		b.choose("#owner", "team-payroll")
		b.seeNo("td", text)
	}
}

func TestReclassifyShowsItsChangesFirst(t *testing.T) {
	t.Parallel()
	config := ownedRoutes(t)
	gateway := gatewaybed.Start(t, gatewaybed.Options{Config: fmt.Sprintf(config, "")})
	id := report(t, gateway, "first", "{}", &dlqv1.Error{Type: "Late"})
	gateway.Reload(fmt.Sprintf(config, `rules: [{when: 'error.type == "Late"', reason: expired}]`))
	gatewaybed.Await(t, "the rule", func() int { return len(gateway.Route(t, "default").GetPolicy().GetRules()) }, func(rules int) bool { return rules == 1 })
	b := openTab(t, gateway.URL)

	b.visit("#/routes/default")
	b.click(".card .button", "Reclassify")
	b.see("dialog li", "becomes expired")
	b.checkPage("reclassify")
	require.NotEqual(t, dlqv1.Reason_REASON_EXPIRED, gateway.Letter(t, id).GetReason())
	b.click("dialog .button", "Reclassify 1 letter")
	b.see("td", "Expired")
	assert.Equal(t, dlqv1.Reason_REASON_EXPIRED, gateway.Letter(t, id).GetReason())
}
