package console_test

import (
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"

	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

// apiWords matches what only a program should read: enum names, Go durations, field names and a wrong plural.
var apiWords = regexp.MustCompile(`\b(?:SKIP|REASON|STATE|ALERT_KIND)_[A-Z]+|\d+[hm]0[ms]|expectedCount|(?:^|[^\d,])\b1 (?:dead |open )?letters|undefined|NaN|\[object`)

func TestPolicyShowsEverySettingInEffect(t *testing.T) {
	t.Parallel()
	bed := routebed.New(t, `retention: {reasons: {rejected: 40s}}, replay: {rate: 10/m}, catch_all: true,
		capture: {payload: none, max_letters: 5000, max_bytes: 1GiB}, alerts: {depth: 100, age: 2h, rate: 10/5m, parked: off},
		rules: [{when: 'error.type == "Lock"', reason: timeout}], group_by: error.type, runbook: "http://127.0.0.1/runbook",
		auto_replay: [{name: locks, where: 'error.type == "Lock"', after: 10m}]`)
	b := openTab(t, bed.URL)
	b.visit("#/routes/orders/policy")
	b.settle()

	shown := eval[map[string]string](b, `Object.fromEntries([...document.querySelectorAll("dt")].map((e) => [e.innerText, e.nextSibling.innerText]))`)
	for name, want := range map[string]string{
		"Dead letters: rejected": "40 s", "Other dead letters": "For ever", "Closed letters": "7 d", "Send rate": "10 a minute",
		"Takes": "Its own letters, and those of its queue that no route claims", "Bodies": "Not kept",
		"Letter quota": "5,000 (0 stored)", "Size quota": "1.0 GiB (0 bytes stored)", "Rule 1": `Timeout, if error.type == "Lock"`,
		"Depth": "At 100 dead letters", "Age": "A dead letter is 2 h old", "Rate": "10 failures in 5 min", "Parked": "Off",
		"Runbook": "http://127.0.0.1/runbook", "Expiry": "4 s before a dead letter is discarded",
	} {
		assert.Equal(t, want, shown[name], name)
	}
	b.see("tr", "locks")
	b.see(".facts code", "error.type")

	// The command line says the same.
	output, err := exec.CommandContext(t.Context(), gatewaybed.Binary(t), "routes", "show", routebed.Route, "--server", bed.URL).CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Regexp(t, `(?s)replay.rate\W+10/m.*retention.reasons.rejected\W+40s.*capture.max_letters\W+5,000`, string(output))
}

func TestEveryPageIsAccessibleAndInPlainWords(t *testing.T) {
	t.Parallel()
	bed := routebed.New(t, routebed.OrderSchema+", owner: team-orders, alerts: {depth: 1, age: 1ms}, retention: {dead: 2h, warn: 2h}")
	letter := bed.Settle(routebed.Permanent, routebed.Text("invalid", `{"order_id":"7","tags":["a",null]}`)).GetLetterId()
	bed.Settle(routebed.Permanent, routebed.Orders("valid", 1)[0])
	replay := bed.RunReplay(t, routebed.Everything()).GetId()
	b := openTab(t, bed.URL)
	b.visit("#/alerts")
	b.see(".badge", "Expiry")

	check := func(name string) {
		t.Helper()
		b.checkPage(name)
		assert.Empty(t, apiWords.FindAllString(b.text("body"), -1), name)
	}
	pages := map[string]string{
		"overview": "#/", "groups": "#/routes/orders", "letters": "#/routes/orders/letters", "letter": "#/letters/" + letter,
		"check": "#/routes/orders/check", "policy": "#/routes/orders/policy", "replays": "#/replays", "replay": "#/replays/" + replay,
		"alerts": "#/alerts", "audit log": "#/audit", "week": "#/summary", "no approvals": "#/approvals", "wrong address": "#/nowhere",
	}
	// The dark theme goes with the phone's run.
	if usualScreen == phone {
		b.click(".page-foot .button", "Theme: system")
		b.click(".page-foot .button", "Theme: light")
		defer eval[bool](b, "(localStorage.clear(), true)")
	}
	for name, address := range pages {
		b.visit(address)
		check(name)
	}

	b.visit("#/routes/orders/plan")
	b.click("td .button", "Send anyway")
	b.see(".start .primary", "Replay 1 letter")
	check("plan with an override")
	b.visit("#/letters/" + letter)
	b.click(".page-head .button", "Discard")
	b.see("dialog h2", "Discard 1 letter")
	check("discard dialog")
}
