// Package platform_test runs the real gateway as a platform team would: access,
// retention, quotas, alerts, monitoring and moving a store.
package platform_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

const (
	dead      = dlqv1.State_STATE_DEAD
	discarded = dlqv1.State_STATE_DISCARDED
	rejected  = dlqv1.Reason_REASON_REJECTED
	healthy   = dlqv1.HealthState_HEALTH_STATE_OK
	stopped   = dlqv1.HealthState_HEALTH_STATE_INTAKE_STOPPED
)

var everything = &dlqv1.Filter{All: true}

// site is a gateway in front of a NATS server.
type site struct {
	*gatewaybed.Gateway
	*broker
	t *testing.T
}

// broker has a stream and a consumer for each name that a configuration has used.
type broker struct {
	nats   *natsbed.Bed
	queues map[string]*natsbed.Queue
}

func newBroker(t *testing.T) *broker {
	return &broker{nats: natsbed.New(t), queues: map[string]*natsbed.Queue{}}
}

// start runs a gateway on a broker of its own.
func start(t *testing.T, config string) *site {
	t.Helper()
	return newBroker(t).start(t, gatewaybed.Options{Config: config})
}

func (b *broker) start(t *testing.T, options gatewaybed.Options) *site {
	t.Helper()
	options.Config = b.expand(t, options.Config)
	return &site{Gateway: gatewaybed.Start(t, options), broker: b, t: t}
}

var sourceName = regexp.MustCompile(`source: @\w+`)

// expand adds the broker and a quick sweep, and makes each "source: @name" real.
func (b *broker) expand(t *testing.T, config string) string {
	return fmt.Sprintf("sweep: 50ms\nbrokers: {main: {driver: nats, url: %q}}\n", b.nats.Settings()["url"]) +
		sourceName.ReplaceAllStringFunc(config, func(match string) string {
			_, name, _ := strings.Cut(match, "@")
			if b.queues[name] == nil {
				b.queues[name] = b.nats.NewSource(t, natsbed.Spec{})
			}
			return "broker: main, source: " + b.queues[name].Route().Source
		})
}

func (s *site) reload(config string) { s.Reload(s.expand(s.t, config)) }

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

var messageNumber atomic.Int64

// message is new to the gateway, and comes from the route's source.
func (s *site) message(route, body string, headers ...*dlqv1.Header) *dlqv1.Message {
	m := &dlqv1.Message{Origin: &dlqv1.Origin{Address: s.queues[route].Subject}, Headers: headers}
	envelope.SetID(m, fmt.Append(nil, "m-", messageNumber.Add(1)))
	envelope.SetBody(m, []byte(body))
	return m
}

func (s *site) keyed(route, key string) *dlqv1.Message {
	m := s.message(route, "{}")
	envelope.SetKey(m, []byte(key))
	return m
}

func (s *site) tryReport(route, body string) error {
	_, err := s.Messages.ReportFailure(s.t.Context(), &dlqv1.ReportFailureRequest{Route: route, Message: s.message(route, body), Reason: rejected})
	return err
}

// report makes dead letters and returns their ids.
func (s *site) report(route string, failures ...*dlqv1.Failure) (ids []string) {
	s.t.Helper()
	response := must(s.Messages.BatchReportFailures(s.t.Context(), &dlqv1.BatchReportFailuresRequest{Route: route, Failures: failures}))(s.t)
	for _, verdict := range response.GetVerdicts() {
		require.Equal(s.t, dlqv1.Action_ACTION_DEAD_LETTERED, verdict.GetAction(), "%v", verdict)
		ids = append(ids, verdict.GetLetterId())
	}
	return ids
}

// reject reports a message with each body as rejected.
func (s *site) reject(route string, bodies ...string) (ids []string) {
	s.t.Helper()
	var failures []*dlqv1.Failure
	for _, body := range bodies {
		failures = append(failures, &dlqv1.Failure{Message: s.message(route, body), Reason: rejected})
	}
	return s.report(route, failures...)
}

// exhaust has the route's consumer give up on a message with each body.
func (s *site) exhaust(route string, bodies ...string) {
	s.t.Helper()
	for _, body := range bodies {
		s.queues[route].Send(s.t, s.message(route, body))
	}
	s.queues[route].Fail(s.t, len(bodies))
}

func (s *site) discard(route string, filter *dlqv1.Filter) {
	s.t.Helper()
	must(s.Letters.DiscardLetters(s.t.Context(), &dlqv1.DiscardLettersRequest{Route: route, Filter: filter}))(s.t)
}

func (s *site) purgeDead(route string) {
	s.t.Helper()
	must(s.Letters.PurgeLetters(s.t.Context(), &dlqv1.PurgeLettersRequest{Route: route, Filter: &dlqv1.Filter{State: []dlqv1.State{dead}}}))(s.t)
}

// replayed replays all that it can, and returns the bodies that the consumer gets.
func (s *site) replayed(route string) (bodies []string) {
	s.t.Helper()
	replay := s.RunReplay(s.t, &dlqv1.CreateReplayRequest{Route: route, Filter: everything})
	for _, m := range s.queues[route].Take(s.t, int(replay.GetCounts().GetSent())) {
		bodies = append(bodies, string(envelope.Body(m)))
	}
	return bodies
}

// audit returns a route's entries, oldest first, as "actor action count".
func (s *site) audit(route string) (lines []string) {
	s.t.Helper()
	response := must(s.Platform.ListAuditEntries(s.t.Context(), &dlqv1.ListAuditEntriesRequest{Route: route, PageSize: 1000}))(s.t)
	for _, entry := range response.GetEntries() {
		lines = append([]string{fmt.Sprint(entry.GetActor(), " ", entry.GetAction(), " ", entry.GetCount())}, lines...)
	}
	return lines
}

func (s *site) alerts(route string) []*dlqv1.Alert {
	s.t.Helper()
	return must(s.Platform.ListAlerts(s.t.Context(), &dlqv1.ListAlertsRequest{Route: route}))(s.t).GetAlerts()
}

// awaitAlerts waits until exactly this many alerts are firing.
func (s *site) awaitAlerts(n int) []*dlqv1.Alert {
	s.t.Helper()
	return gatewaybed.Await(s.t, fmt.Sprint(n, " alerts"), func() []*dlqv1.Alert { return s.alerts("") },
		func(alerts []*dlqv1.Alert) bool { return len(alerts) == n })
}

func (s *site) awaitOutput(text string) {
	s.t.Helper()
	gatewaybed.Await(s.t, "a log line with "+text, s.Output, func(output string) bool { return strings.Contains(output, text) })
}

// cli runs a dlq command in the gateway's folder, and returns its standard output.
func (s *site) cli(args ...string) string {
	s.t.Helper()
	cmd := exec.Command(gatewaybed.Binary(s.t), args...)
	var problems strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = s.Dir, append(os.Environ(), "DLQ_SERVER="+s.URL), &problems
	output, err := cmd.Output()
	require.NoError(s.t, err, "dlq %v: %s", args, &problems)
	return string(output)
}
