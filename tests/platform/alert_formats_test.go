package platform_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

const (
	console     = "https://dlq.example.com/ops/#/routes/orders"
	runbookLink = "https://wiki.example.com/orders?a=1&b=2"
	actionable  = `
public_url: https://dlq.example.com/ops/
routes:
  orders: {source: @orders, owner: team-billing, runbook: "` + runbookLink + `", redact: [payload.card], alerts: {%s, webhook: %s}}`
	discountCause = `30 letters: payload.discount is "[x](y) <b>" (100% of letters, 0% of healthy messages)`
)

// discountIncident makes 30 letters at once, after 100 healthy messages.
func (s *site) discountIncident() {
	p := newPurchases()
	s.pass("orders", s.messages("orders", p.bodies(100, adding(`"discount":"none","card":"5500005555555559"`))))
	s.reject("orders", p.bodies(30, adding(`"discount":"[x](y) <b>","card":"4111111111111111"`))...)
}

func bodyAs[T any](t *testing.T, p post) (body T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(p.body), &body), p.body)
	require.Equal(t, "application/json", p.header.Get("Content-Type"))
	require.NotRegexp(t, testbed.CardDigits, p.body)
	return body
}

// alertmanagerAlert is an alert as Alertmanager takes it, and as it lists it.
type alertmanagerAlert struct {
	Labels, Annotations map[string]string
	StartsAt, EndsAt    time.Time
	GeneratorURL        string
}

func (a alertmanagerAlert) requireDiscountIncident(t *testing.T) {
	t.Helper()
	require.Equal(t, map[string]string{
		"alertname": "DLQDepth", "severity": "error", "route": "orders", "owner": "team-billing", "alert_id": "1",
	}, a.Labels)
	require.Equal(t, map[string]string{
		"summary": "orders (team-billing): 30 letters are dead. The alert starts at 30.", "description": discountCause, "runbook_url": runbookLink,
	}, a.Annotations)
	require.Equal(t, console, a.GeneratorURL)
	require.True(t, a.EndsAt.After(time.Now().Add(time.Hour)))
}

func TestEveryFormatCarriesTheLinksAndTheExplanation(t *testing.T) {
	t.Parallel()
	plain, slack, teams, pagerDuty, alertmanager := newReceiver(t), newReceiver(t), newReceiver(t), newReceiver(t), newReceiver(t)
	pagerDuty.status.Store(http.StatusAccepted)
	s := start(t, fmt.Sprintf(actionable, "depth: 30, new_group: off", fmt.Sprintf(
		`[%q, {url: %q, format: slack}, {url: %q, format: teams}, {url: %q, format: alertmanager},
      {url: %[5]q, format: pagerduty, routing_key: first-key}, {url: %[5]q, format: PagerDuty, routing_key: second-key}]`,
		plain.url, slack.url, teams.url, alertmanager.url, pagerDuty.url)))
	s.discountIncident()

	_, alert := plain.await(t, http.StatusOK, 1)[0].alert(t)
	require.Equal(t, []any{console, runbookLink, []string{discountCause}}, []any{alert.GetUrl(), alert.GetRunbook(), alert.GetCauses()})
	require.Equal(t, console, s.alerts("orders")[0].GetUrl())

	require.Equal(t, `[FIRING] orders (team-billing): 30 letters are dead. The alert starts at 30.
• 30 letters: payload.discount is "[x](y) &lt;b&gt;" (100% of letters, 0% of healthy messages)
Open in DLQ Gateway: `+console+"\nRunbook: https://wiki.example.com/orders?a=1&amp;b=2",
		bodyAs[struct{ Text string }](t, slack.await(t, http.StatusOK, 1)[0]).Text)

	require.JSONEq(t, fmt.Sprintf(`{"type": "message", "attachments": [{
		"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": null,
		"content": {"$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "type": "AdaptiveCard", "version": "1.2",
			"body": [
				{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "[FIRING] orders (team-billing)", "weight": "bolder", "color": "attention"}]},
				{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "30 letters are dead. The alert starts at 30."}]},
				{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": %q}]}],
			"actions": [{"type": "Action.OpenUrl", "title": "Open in DLQ Gateway", "url": %q}, {"type": "Action.OpenUrl", "title": "Runbook", "url": %q}]}}]}`,
		"• "+discountCause, console, runbookLink), teams.await(t, http.StatusOK, 1)[0].body)

	triggers := pagerDuty.await(t, http.StatusAccepted, 2)
	dedupKey := bodyAs[map[string]any](t, triggers[0])["dedup_key"]
	require.Regexp(t, `^dlq-\w+-1$`, dedupKey)
	triggerOf := func(key string) string {
		return triggers[slices.IndexFunc(triggers, func(p post) bool { return strings.Contains(p.body, key) })].body
	}
	for _, key := range []string{"first-key", "second-key"} {
		require.JSONEq(t, fmt.Sprintf(`{"routing_key": %q, "event_action": "trigger", "dedup_key": %q, "client": "DLQ Gateway", "client_url": %q,
			"links": [{"href": %[3]q, "text": "Open in DLQ Gateway"}, {"href": %q, "text": "Runbook"}],
			"payload": {"summary": "orders (team-billing): 30 letters are dead. The alert starts at 30.", "source": "orders", "severity": "error",
				"timestamp": %q, "group": "team-billing", "class": "depth", "custom_details": {"route": "orders", "owner": "team-billing", "causes": %q}}}`,
			key, dedupKey, console, runbookLink, alert.GetFireTime().AsTime().Format(time.RFC3339), discountCause), triggerOf(key))
	}

	// The second call is a reminder.
	calls := alertmanager.await(t, http.StatusOK, 2)
	require.Equal(t, "/api/v2/alerts", calls[0].path)
	firing := bodyAs[[]alertmanagerAlert](t, calls[0])[0]
	firing.requireDiscountIncident(t)
	require.Equal(t, firing.Labels, bodyAs[[]alertmanagerAlert](t, calls[1])[0].Labels)

	s.discard("orders", everything)
	for _, p := range pagerDuty.await(t, http.StatusAccepted, 4)[2:] {
		event := bodyAs[map[string]any](t, p)
		require.Equal(t, []any{"resolve", dedupKey, 3}, []any{event["event_action"], event["dedup_key"], len(event)})
	}
	require.Contains(t, teams.await(t, http.StatusOK, 2)[1].body, "[RESOLVED] orders")
	gatewaybed.Await(t, "an end for Alertmanager", func() alertmanagerAlert {
		calls := alertmanager.posts(http.StatusOK)
		return bodyAs[[]alertmanagerAlert](t, calls[len(calls)-1])[0]
	}, func(a alertmanagerAlert) bool { return a.EndsAt.Before(time.Now()) && a.Labels["alert_id"] == "1" })
	require.NotContains(t, s.Output(), "first-key")
}

func TestAlertsLinkToTheirLettersAndNameTheLargestGroups(t *testing.T) {
	t.Parallel()
	hook := newReceiver(t)
	config := strings.Replace(fmt.Sprintf(actionable, "age: 1ms, parked: 1ms", fmt.Sprintf("%q", hook.url)), "owner:",
		"ordering: {mode: hold}, confirms: true, owner:", 1)
	s := start(t, config)
	s.report("orders", &dlqv1.Failure{Message: s.keyed("orders", "k"), Reason: rejected, Error: &dlqv1.Error{Type: "Timeout", Message: "no\nanswer"}})
	must(s.Messages.Screen(t.Context(), &dlqv1.ScreenRequest{Route: "orders", Messages: []*dlqv1.Message{s.keyed("orders", "k")}}))(t)
	group := s.AllLetters(t, "orders", nil)[0].GetGroupId()

	want := map[string]bool{
		console + "/letters?groupId=" + group: true, console + "/letters?state=STATE_DEAD&order=oldest": true, console + "/letters?blocking=true": true,
	}
	gatewaybed.Await(t, "an alert with each link", func() map[string]bool {
		for _, p := range hook.posts(http.StatusOK) {
			if _, alert := p.alert(t); want[alert.GetUrl()] {
				require.Equal(t, []string{"1 letter: rejected: Timeout: no answer"}, alert.GetCauses())
				require.NotRegexp(t, `REASON_|1 letters|\dm?s\b`, alert.GetSummary())
				delete(want, alert.GetUrl())
			}
		}
		return want
	}, func(left map[string]bool) bool { return len(left) == 0 })
}

func TestAnEventThatPagerDutyRefusesHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	pagerDuty := newReceiver(t)
	pagerDuty.status.Store(http.StatusBadRequest)
	s := start(t, fmt.Sprintf(actionable, "depth: 1, new_group: off", fmt.Sprintf("{url: %q, format: pagerduty, routing_key: k}", pagerDuty.url)))
	s.reject("orders", "{}")
	s.awaitOutput("check the routing_key")
	s.discard("orders", everything)
	require.Contains(t, pagerDuty.await(t, http.StatusBadRequest, 2)[1].body, `"resolve"`)
}

func TestARealAlertmanagerKeepsAnAlertAcrossItsRestartAndEndsIt(t *testing.T) {
	testbed.Full(t)
	t.Parallel()
	program, err := exec.LookPath("prometheus-alertmanager")
	if err != nil {
		testbed.Unavailable(t, "prometheus-alertmanager", err)
	}
	address := fmt.Sprintf("127.0.0.1:%d", testbed.FreePort(t))
	s := start(t, fmt.Sprintf(actionable, "depth: 30, new_group: off", fmt.Sprintf(`{url: "http://%s", format: alertmanager}`, address)))
	settings := s.WriteFile("alertmanager.yml", "route: {receiver: nobody}\nreceivers: [{name: nobody}]")
	run := func() *testbed.Process {
		return testbed.StartProcess(t, exec.Command(program,
			"--config.file="+settings, "--storage.path="+t.TempDir(), "--web.listen-address="+address, "--cluster.listen-address="))
	}
	awaitActive := func(n int) []alertmanagerAlert {
		return gatewaybed.Await(t, fmt.Sprint(n, " alerts in Alertmanager"), func() (active []alertmanagerAlert) {
			response, err := http.Get("http://" + address + "/api/v2/alerts")
			if err != nil {
				return nil
			}
			defer response.Body.Close()
			require.NoError(t, json.NewDecoder(response.Body).Decode(&active))
			return active
		}, func(active []alertmanagerAlert) bool { return active != nil && len(active) == n })
	}
	first := run()
	awaitActive(0)
	s.discountIncident()
	awaitActive(1)[0].requireDiscountIncident(t)
	first.Kill()
	run()
	awaitActive(1)
	s.discard("orders", everything)
	awaitActive(0)
}
