package platform_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// watched has a route orders with the given keys, or none if they are empty, and
// a route that awaitSweep uses.
func watched(hook *receiver, keys string) string {
	config := fmt.Sprintf("defaults: {owner: team-billing, alerts: {new_group: off, webhook: %q}}\n", hook.url) +
		"routes:\n  witness: {source: @witness, alerts: {depth: 1, stalled: off, webhook: []}}\n"
	if keys != "" {
		config += "  orders: {source: @orders, " + keys + "}\n"
	}
	return config
}

// awaitSweep returns the alerts as they are after a whole evaluation that began after the call.
func (s *site) awaitSweep() []*dlqv1.Alert {
	s.t.Helper()
	witnessed := func(want bool) {
		gatewaybed.Await(s.t, "the witness's alert to change", func() []*dlqv1.Alert { return s.alerts("witness") },
			func(own []*dlqv1.Alert) bool { return (len(own) > 0) == want })
	}
	s.reject("witness", "{}")
	witnessed(true)
	s.purgeDead("witness")
	witnessed(false)
	return s.alerts("")
}

func TestDepthCallsWebhookOnceAndDrainingResolvesIt(t *testing.T) {
	t.Parallel()
	hook := newReceiver(t)
	s := start(t, watched(hook, "alerts: {depth: 3}"))
	s.reject("orders", "1", "2")
	require.Empty(t, s.awaitSweep())

	s.reject("orders", "3")
	alert := s.awaitAlerts(1)[0]
	require.Equal(t, dlqv1.AlertKind_ALERT_KIND_DEPTH, alert.GetKind())
	hook.await(t, http.StatusOK, 1)
	s.reject("orders", "4", "5")
	require.Contains(t, s.awaitSweep()[0].GetSummary(), "5 letters")

	require.Len(t, s.replayed("orders"), 5)
	s.awaitAlerts(0)
	hook.requireFiredAndResolved(t, alert)
}

// incident starts and ends one kind of alert on the route orders.
type incident struct {
	keys string
	// begin returns what ends it.
	begin func(s *site, reconfigure func(keys string)) (end func())
}

// oneDeadLetter is an incident that lasts until the letter is discarded.
func oneDeadLetter(s *site, _ func(string)) func() {
	s.reject("orders", "{}")
	return func() { s.discard("orders", everything) }
}

var incidents = map[dlqv1.AlertKind]incident{
	dlqv1.AlertKind_ALERT_KIND_DEPTH:  {"alerts: {depth: 1}", oneDeadLetter},
	dlqv1.AlertKind_ALERT_KIND_AGE:    {"alerts: {age: 200ms}", oneDeadLetter},
	dlqv1.AlertKind_ALERT_KIND_EXPIRY: {"retention: {dead: 1h, warn: 59m59.8s}", oneDeadLetter},
	dlqv1.AlertKind_ALERT_KIND_RATE: {"alerts: {rate: 3/1h}", func(s *site, reconfigure func(string)) func() {
		s.reject("orders", "1", "2")
		require.Empty(s.t, s.awaitSweep())
		s.reject("orders", "3")
		return func() { reconfigure("alerts: {rate: 3/200ms}") }
	}},
	dlqv1.AlertKind_ALERT_KIND_NEW_GROUP: {"alerts: {new_group: 1h}", func(s *site, reconfigure func(string)) func() {
		s.reject("orders", "1", "2")
		return func() { reconfigure("alerts: {new_group: 200ms}") }
	}},
	dlqv1.AlertKind_ALERT_KIND_REGRESSION: {"alerts: {regression: true}", func(s *site, _ func(string)) func() {
		oneDeadLetter(s, nil)()
		return oneDeadLetter(s, nil)
	}},
	dlqv1.AlertKind_ALERT_KIND_IN_DOUBT: {"confirms: true, confirm_timeout: 100ms", func(s *site, _ func(string)) func() {
		end := oneDeadLetter(s, nil)
		s.replayed("orders")
		return end
	}},
	dlqv1.AlertKind_ALERT_KIND_PARKED: {"confirms: true, ordering: {mode: hold}, alerts: {parked: 200ms}", func(s *site, _ func(string)) func() {
		s.report("orders", &dlqv1.Failure{Message: s.keyed("orders", "k"), Reason: rejected})
		must(s.Messages.Screen(s.t.Context(), &dlqv1.ScreenRequest{Route: "orders", Messages: []*dlqv1.Message{s.keyed("orders", "k")}}))(s.t)
		return func() { s.discard("orders", everything) }
	}},
	dlqv1.AlertKind_ALERT_KIND_CAPTURE_STALLED: {"alerts: {stalled: 200ms}", func(s *site, _ func(string)) func() {
		return s.nats.Cut()
	}},
	dlqv1.AlertKind_ALERT_KIND_APPROVAL: {"approval: {over: 1}", func(s *site, _ func(string)) func() {
		s.reject("orders", "1", "2")
		held := s.StartReplay(s.t, &dlqv1.CreateReplayRequest{Route: "orders", Filter: everything})
		return func() { must(s.Replays.CancelReplay(s.t.Context(), &dlqv1.CancelReplayRequest{Id: held.GetId()}))(s.t) }
	}},
	dlqv1.AlertKind_ALERT_KIND_AUTO_REPLAY_STOPPED: {"auto_replay: [{name: again, after: 100ms}], alerts: {regression: off}", func(s *site, reconfigure func(string)) func() {
		s.reject("orders", "1", "2", "3", "4", "5", "6")
		s.failAll("orders", s.queues["orders"].Take(s.t, 6))
		return func() { reconfigure("alerts: {regression: off}") }
	}},
	dlqv1.AlertKind_ALERT_KIND_ROUTE_REMOVED: {"confirms: false", func(s *site, reconfigure func(string)) func() {
		end := oneDeadLetter(s, nil)
		reconfigure("")
		return end
	}},
}

func TestEveryAlertFiresAndResolvesOnceAcrossRestart(t *testing.T) {
	t.Parallel()
	require.Len(t, incidents, len(dlqv1.AlertKind_name)-1, "every kind needs an incident")
	for kind, incident := range incidents {
		t.Run(kind.String(), func(t *testing.T) {
			t.Parallel()
			hook := newReceiver(t)
			// Approval needs to know who calls.
			const auth = "auth: {tokens: [{name: root, token: root-token, role: admin}]}\n"
			s := newBroker(t).start(t, gatewaybed.Options{Config: auth + watched(hook, "confirms: false"), Token: "root-token"})
			reconfigure := func(keys string) {
				reloads := strings.Count(s.Output(), "configuration reloaded")
				s.reload(auth + watched(hook, keys))
				gatewaybed.Await(t, "the reload", s.Output, func(log string) bool { return strings.Count(log, "configuration reloaded") > reloads })
			}
			s.AwaitHealth(t, "orders", healthy)
			reconfigure(incident.keys)
			require.Empty(t, s.awaitSweep())

			end := incident.begin(s, reconfigure)
			alert := s.awaitAlerts(1)[0]
			require.Equal(t, []any{kind, "orders", "team-billing"}, []any{alert.GetKind(), alert.GetRoute(), alert.GetOwner()})
			require.NotEmpty(t, alert.GetSummary())

			s.Restart()
			after := s.awaitSweep()
			require.Len(t, after, 1)
			require.Equal(t, alert.GetId(), after[0].GetId())

			end()
			s.awaitAlerts(0)
			require.Empty(t, s.awaitSweep())
			hook.requireFiredAndResolved(t, alert)
		})
	}
}
