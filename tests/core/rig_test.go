// Package core_test runs the dlq binary against a real NATS server and both stores.
package core_test

import (
	"fmt"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/dlq-gateway/dlq/tests/testbed/routebed"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

const (
	orders      = "orders"
	orderSchema = `{"type": "object", "required": ["amount"], "properties": {"amount": {"type": "integer"}}}`
	withSchema  = "schema: {json: order.json}"

	dead     = dlqv1.State_STATE_DEAD
	rejected = dlqv1.Reason_REASON_REJECTED
	timeout  = dlqv1.Reason_REASON_TIMEOUT
	healthy  = dlqv1.HealthState_HEALTH_STATE_OK
	done     = dlqv1.ReplayState_REPLAY_STATE_DONE
)

var everything = &dlqv1.Filter{All: true}

// postgres is the store of the tests that run under TestOnPostgreSQL.
var postgres *pgbed.Server

// TestOnPostgreSQL repeats the tests whose outcome depends on SQL. It is not
// parallel, so it ends before they start on SQLite.
func TestOnPostgreSQL(t *testing.T) {
	postgres = pgbed.Start(t)
	t.Cleanup(func() { postgres = nil })
	for _, test := range []func(*testing.T){
		TestExhaustedAndTerminatedMessagesAreCapturedAndReplayed,
		TestReplaysAreIdempotent,
		TestKillDuringCaptureAndReplay,
		TestRepeatedReportsAreOneLetter,
		TestReportThenDeadLetterIsOneLetter,
		TestReusedIDsAreSeparateLetters,
		TestAnonymousReportAndItsDeadLetterAreFlagged,
		TestMarkerCountsOnlyWithItsPayload,
		TestFilters,
		TestPagesAreStable,
		TestGroups,
		TestClosingLetters,
		TestSteeringAReplay,
		TestReplayItemsAndForce,
		TestBinaryFields,
		TestLargestMessage,
	} {
		_, name, _ := strings.Cut(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name(), ".Test")
		t.Run(name, test)
	}
}

// rig is a NATS server, a store, and a gateway whose route "orders" reads queue.
type rig struct {
	*gatewaybed.Gateway
	nats  *natsbed.Bed
	queue *natsbed.Queue
	store string
	// control is set by startWithControl.
	control *routebed.Control
}

// start runs a gateway whose one route has these extra keys.
func start(t *testing.T, keys string) *rig {
	t.Helper()
	r := prepare(t, natsbed.Spec{})
	r.serve(t, keys)
	return r
}

// startWithControl is start, for a test that uses requireStill.
func startWithControl(t *testing.T, keys string) *rig {
	t.Helper()
	r := prepare(t, natsbed.Spec{})
	r.control = routebed.NewControl(t, r.nats)
	r.serve(t, keys, "  "+r.control.Entry()+"\n")
	return r
}

// prepare makes the test parallel, and sets up all but the gateway.
func prepare(t *testing.T, source natsbed.Spec, configure ...func(*server.Options)) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{nats: natsbed.New(t, configure...), store: "sqlite:dlq.db"}
	if postgres != nil {
		r.store = postgres.NewDatabase(t)
	}
	r.queue = r.nats.NewSource(t, source)
	return r
}

// serve returns once "orders" is capturing.
func (r *rig) serve(t *testing.T, keys string, otherRoutes ...string) {
	t.Helper()
	r.launch(t, append(otherRoutes, routeEntry(orders, r.queue, keys))...)
	r.AwaitHealth(t, orders, healthy)
}

func (r *rig) launch(t *testing.T, routes ...string) {
	t.Helper()
	r.Gateway = gatewaybed.Start(t, gatewaybed.Options{Config: r.config(routes...), Files: map[string]string{"order.json": orderSchema}})
}

func (r *rig) config(routes ...string) string {
	return fmt.Sprintf(`store: %q
lease: 2s
sweep: 200ms
brokers:
  main: {driver: nats, url: %q, ack_wait: 2s}
defaults: {broker: main}
routes:
%s`, r.store, r.nats.Settings()["url"], strings.Join(routes, ""))
}

func routeEntry(name string, queue *natsbed.Queue, keys string) string {
	if stream := queue.Route().DeadLetters; stream != "" {
		keys = "dead_letters: " + stream + ", " + keys
	}
	return fmt.Sprintf("  %s: {source: %s, %s}\n", name, queue.Route().Source, keys)
}

// report sends failures to "orders" and returns the ids of their letters.
func (r *rig) report(t *testing.T, failures ...*dlqv1.Failure) []string {
	t.Helper()
	response, err := r.Messages.BatchReportFailures(t.Context(), &dlqv1.BatchReportFailuresRequest{Route: orders, Failures: failures})
	require.NoError(t, err)
	require.Len(t, response.GetVerdicts(), len(failures))
	ids := make([]string, len(failures))
	for i, verdict := range response.GetVerdicts() {
		require.True(t, verdict.GetAck(), "verdict %d: %v", i, verdict)
		ids[i] = verdict.GetLetterId()
	}
	return ids
}

// bury makes dead letters of messages and returns their ids.
func (r *rig) bury(t *testing.T, messages ...*dlqv1.Message) []string {
	t.Helper()
	failures := make([]*dlqv1.Failure, len(messages))
	for i, m := range messages {
		failures[i] = &dlqv1.Failure{Message: m, Reason: rejected}
	}
	return r.report(t, failures...)
}

// requireDelivered requires that the source holds exactly these payloads.
func (r *rig) requireDelivered(t *testing.T, want ...*dlqv1.Message) {
	t.Helper()
	require.ElementsMatch(t, bodies(want), bodies(r.queue.Take(t, len(want))))
	require.True(t, r.queue.Empty(t), "more was delivered")
}

// published counts the messages that the source's stream has ever stored.
func (r *rig) published(t *testing.T) int64 {
	t.Helper()
	info, err := r.queue.Stream.Info(t.Context())
	require.NoError(t, err)
	return int64(info.State.LastSeq)
}

// awaitSent waits until a replay has sent more than n letters, and returns how many.
func (r *rig) awaitSent(t *testing.T, replayID string, n int64) int64 {
	t.Helper()
	return gatewaybed.Await(t, "the replay to advance",
		func() int64 { return r.Replay(t, replayID).GetCounts().GetSent() },
		func(sent int64) bool { return sent > n })
}

func (r *rig) repace(t *testing.T, replayID string, rate float64) *dlqv1.Replay {
	t.Helper()
	response, err := r.Replays.UpdateReplay(t.Context(), &dlqv1.UpdateReplayRequest{Id: replayID, Rate: &rate})
	require.NoError(t, err)
	return response.GetReplay()
}

func replayOf(filter *dlqv1.Filter, force ...dlqv1.Skip) *dlqv1.CreateReplayRequest {
	return &dlqv1.CreateReplayRequest{Route: orders, Filter: filter, Force: force}
}

func pacedReplay(rate float64) *dlqv1.CreateReplayRequest {
	return &dlqv1.CreateReplayRequest{Route: orders, Filter: everything, Rate: rate}
}

func byID(ids ...string) *dlqv1.Filter { return &dlqv1.Filter{Ids: ids} }

func message(id, text string, headers ...*dlqv1.Header) *dlqv1.Message {
	m := &dlqv1.Message{Body: &dlqv1.Message_Text{Text: text}, Headers: headers}
	envelope.SetID(m, []byte(id))
	return m
}

func header(name, value string) *dlqv1.Header { return envelope.NewHeader(name, []byte(value)) }

// numbered returns n valid orders that differ in id and payload.
func numbered(from, n int) []*dlqv1.Message {
	messages := make([]*dlqv1.Message, n)
	for i := range messages {
		number := strconv.Itoa(from + i)
		messages[i] = message("e-"+number, `{"amount":`+number+`}`)
	}
	return messages
}

func each[From, To any](list []From, get func(From) To) []To {
	var got []To
	for _, item := range list {
		got = append(got, get(item))
	}
	return got
}

func bodies(messages []*dlqv1.Message) []string {
	return each(messages, func(m *dlqv1.Message) string { return string(envelope.Body(m)) })
}

func idsOf(letters []*dlqv1.Letter) []string { return each(letters, (*dlqv1.Letter).GetId) }

func kinds(letter *dlqv1.Letter) []string {
	return each(letter.GetHistory(), func(e *dlqv1.Event) string { return strings.TrimPrefix(e.GetKind().String(), "EVENT_KIND_") })
}

func requireSame(t *testing.T, want, got any) {
	t.Helper()
	require.Empty(t, cmp.Diff(want, got, protocmp.Transform()))
}

func requireCode(t *testing.T, want codes.Code, err error) {
	t.Helper()
	require.Equal(t, want.String(), status.Code(err).String(), "%v", err)
}

// requireSkipped requires a replay that skipped its one letter for this cause.
func requireSkipped(t *testing.T, cause dlqv1.Skip, replay *dlqv1.Replay) {
	t.Helper()
	requireSame(t, &dlqv1.ReplayCounts{Selected: 1, Skipped: 1}, replay.GetCounts())
	requireSame(t, []*dlqv1.SkipCount{{Cause: cause, Count: 1}}, replay.GetSkips())
}
