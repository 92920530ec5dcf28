// Package retries tests schemas, the retry ladder and replays, with the real
// binary on a real NATS server.
package retries

import (
	"fmt"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

const (
	route     = routebed.Route
	handled   = routebed.Handled
	transient = routebed.Transient
	permanent = routebed.Permanent
)

func TestMain(m *testing.M) { routebed.Main(m) }

func order() *dlqv1.Message { return routebed.Orders("e", 1)[0] }

func report(t *testing.T, b *routebed.Bed, request *dlqv1.ReportFailureRequest) *dlqv1.Verdict {
	t.Helper()
	response, err := b.Messages.ReportFailure(t.Context(), request)
	require.NoError(t, err)
	return response.GetVerdict()
}

func TestTransientFailureClimbsTheLadderAcrossRestarts(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "retry: {delayed: [200ms, 1500ms, 2s]}")
	m, id := b.Queue.Deliver(order()), ""
	fail := func(n int) *dlqv1.Verdict {
		return report(t, b, &dlqv1.ReportFailureRequest{Route: route, Message: m, Reason: transient, Error: &dlqv1.Error{Message: fmt.Sprint("failure ", n)}})
	}
	for n, rung := range []struct {
		wait      time.Duration
		meanwhile func()
	}{
		{200 * time.Millisecond, func() {}},
		{1500 * time.Millisecond, b.Restart},
		{2 * time.Second, func() { b.Kill(); b.Restart() }},
	} {
		failed := time.Now()
		verdict := fail(n)
		require.Equal(t, dlqv1.Action_ACTION_RETRY_SCHEDULED, verdict.GetAction(), "rung %d", n)
		wait := verdict.GetRetryAfter().AsDuration()
		assert.GreaterOrEqual(t, wait, rung.wait)
		assert.LessOrEqual(t, wait, rung.wait*12/10)
		rung.meanwhile()

		retry := b.Queue.Arrivals(1)[0]
		assert.GreaterOrEqual(t, retry.Time.Sub(failed), rung.wait, "rung %d came early", n)
		assert.Equal(t, order().GetText(), retry.GetText())
		m, id = retry.Message, verdict.GetLetterId()
	}
	assert.Equal(t, dlqv1.Action_ACTION_DEAD_LETTERED, fail(3).GetAction())
	b.RequireSentInAll(4)
	b.Expect(&dlqv1.Counts{Received: 1, Dead: 1})

	letter := b.Letter(t, id)
	assert.EqualValues(t, 4, letter.GetAttempts())
	assert.Zero(t, letter.GetReplayCount())
	assert.Greater(t, letter.GetLastFailureTime().AsTime().Sub(letter.GetFirstFailureTime().AsTime()), 3700*time.Millisecond)
	var errors []string
	for _, event := range letter.GetHistory() {
		if event.GetKind() == dlqv1.EventKind_EVENT_KIND_REPORTED {
			errors = append(errors, fmt.Sprintf("send %d: %s", event.GetSend(), event.GetError().GetMessage()))
		}
	}
	assert.Equal(t, []string{"send 0: failure 0", "send 1: failure 1", "send 2: failure 2", "send 3: failure 3"}, errors)
}

func TestPermanentFailureIsNeverResent(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, routebed.OrderSchema+`, retry: {delayed: [10ms]}, rules: [{when: 'error.type == "Gone"', reason: missing_entity}]`)
	valid := routebed.Orders("e", 3)
	for want, request := range map[dlqv1.Reason]*dlqv1.ReportFailureRequest{
		dlqv1.Reason_REASON_REJECTED:         {Message: valid[0], Reason: permanent},
		dlqv1.Reason_REASON_MISSING_ENTITY:   {Message: valid[1], Reason: transient, Error: &dlqv1.Error{Type: "Gone"}},
		dlqv1.Reason_REASON_QUEUE_OVERFLOW:   {Message: valid[2], Reason: dlqv1.Reason_REASON_QUEUE_OVERFLOW},
		dlqv1.Reason_REASON_SCHEMA_VIOLATION: {Message: routebed.Text("invalid", `{}`), Reason: transient},
	} {
		request.Route, request.Attempt = route, proto.Int32(1)
		verdict := report(t, b, request)
		assert.Equal(t, dlqv1.Action_ACTION_DEAD_LETTERED, verdict.GetAction(), want)
		assert.Equal(t, want, verdict.GetReason())
	}
	b.Restart()
	b.Settle(transient, routebed.Orders("control", 1)[0])
	assert.Equal(t, "control-0", routebed.ProducerID(b.Queue.Next()))
	b.RequireSentInAll(1)
	b.Expect(&dlqv1.Counts{Received: 5, Dead: 4, Sent: 1})
}

func TestInlineRetriesStoreNothing(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "retry: {inline: [50ms, 2s], delayed: [1h]}")
	attempt := func(n int) *dlqv1.Verdict {
		return report(t, b, &dlqv1.ReportFailureRequest{Route: route, Message: order(), Reason: transient, Attempt: proto.Int32(int32(n))})
	}
	for i, wait := range []time.Duration{50 * time.Millisecond, 2 * time.Second} {
		verdict := attempt(i + 1)
		assert.Equal(t, dlqv1.Action_ACTION_RETRY_INLINE, verdict.GetAction())
		assert.Equal(t, wait, verdict.GetRetryAfter().AsDuration())
		assert.False(t, verdict.GetAck())
		assert.Zero(t, b.Counts(t, route).GetReceived())
	}
	verdict := attempt(3)
	assert.Equal(t, dlqv1.Action_ACTION_RETRY_SCHEDULED, verdict.GetAction())
	assert.True(t, verdict.GetAck())
	assert.EqualValues(t, 3, b.Letter(t, verdict.GetLetterId()).GetAttempts())
}

func TestCapturedLettersAreRetriedOnlyOnRequest(t *testing.T) {
	t.Parallel()
	for captured, want := range map[bool]*dlqv1.Counts{false: {Received: 1, Dead: 1}, true: {Received: 1, Sent: 1}} {
		t.Run(fmt.Sprint("captured ", captured), func(t *testing.T) {
			t.Parallel()
			server := natsbed.New(t)
			b := routebed.Start(t, routebed.Options{
				NATS: server, Queue: server.NewSource(t, natsbed.Spec{}),
				Policy: fmt.Sprintf("fan_out: allow, retry: {delayed: [10ms], captured: %t}", captured),
			})
			b.Queue.Send(t, order())
			b.Queue.Fail(t, 1)
			b.Expect(want)
			b.RequireSentInAll(1 + int(want.GetSent()))
		})
	}
}

func TestRetriesRespectFanOut(t *testing.T) {
	t.Parallel()
	start := func(t *testing.T, policy func(retrySubject string) string) (*routebed.Bed, *routebed.Source, *dlqv1.Verdict) {
		t.Parallel()
		server := natsbed.New(t)
		retries := routebed.Read(t, server.NewSource(t, natsbed.Spec{}))
		b := routebed.Start(t, routebed.Options{
			NATS: server, Queue: server.NewSource(t, natsbed.Spec{}), Policy: "retry: {delayed: [10ms]}, " + policy(retries.Subject),
		})
		return b, retries, b.Settle(transient, b.Queue.Deliver(order()))
	}
	t.Run("by default the letter is dead and says why", func(t *testing.T) {
		b, _, verdict := start(t, func(string) string { return "" })
		assert.Equal(t, dlqv1.Action_ACTION_DEAD_LETTERED, verdict.GetAction())
		assert.Regexp(t, "fan out.*replay_to.*fan_out: allow", b.Letter(t, verdict.GetLetterId()).GetStateDetail())
		b.RequireSentInAll(1)

		replay := b.RunReplay(t, routebed.Everything())
		assert.Regexp(t, "other subscribers", fmt.Sprint(replay.GetWarnings()))
		assert.Equal(t, 2, b.Queue.Stored(), "a person may still replay it")
	})
	t.Run("allowed", func(t *testing.T) {
		b, _, _ := start(t, func(string) string { return "fan_out: allow" })
		assert.Equal(t, order().GetText(), b.Queue.Next().GetText())
	})
	t.Run("replay_to", func(t *testing.T) {
		b, retries, _ := start(t, func(subject string) string { return "replay_to: " + subject })
		assert.Equal(t, order().GetText(), retries.Next().GetText())
		assert.Equal(t, 1, b.Queue.Stored())
	})
}

func pauseRoute(t *testing.T, b *routebed.Bed) (resume func()) {
	t.Helper()
	_, err := b.Routes.PauseRoute(t.Context(), &dlqv1.PauseRouteRequest{Route: route})
	require.NoError(t, err)
	return func() {
		_, err := b.Routes.ResumeRoute(t.Context(), &dlqv1.ResumeRouteRequest{Route: route})
		require.NoError(t, err)
	}
}

func TestPausedRouteSendsNothingUntilResumed(t *testing.T) {
	t.Parallel()
	server := natsbed.New(t)
	control := routebed.NewControl(t, server)
	b := routebed.Start(t, routebed.Options{NATS: server, Policy: "retry: {delayed: [10ms]}", Routes: control.Entry()})
	resume := pauseRoute(t, b)
	messages := routebed.Orders("e", 2)
	b.Settle(transient, messages[0])
	replay := b.StartReplay(t, routebed.Only(b.Settle(permanent, messages[1]).GetLetterId()))
	control.Pass(t, b.Client)
	assert.Zero(t, b.Queue.Stored())

	b.Restart()
	assert.True(t, b.Route(t, route).GetPaused())
	control.Pass(t, b.Client)
	assert.Zero(t, b.Queue.Stored())

	resume()
	b.AwaitReplay(t, replay.GetId(), dlqv1.ReplayState_REPLAY_STATE_DONE)
	b.Expect(&dlqv1.Counts{Received: 2, Sent: 2})
	assert.Equal(t, 2, b.Queue.Stored())
}

func TestARetryThatIsNoLongerWantedLeavesTheLadder(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "confirms: true, idempotency_key: payload.order_id, retry: {delayed: [10ms]}")
	resume := pauseRoute(t, b)
	id := b.Settle(transient, order()).GetLetterId()
	b.Settle(handled, routebed.Text("sent-again-by-the-producer", order().GetText()))
	resume()
	assert.Contains(t, b.AwaitState(t, id, dlqv1.State_STATE_RESOLVED).GetStateDetail(), "ALREADY_PROCESSED")
	assert.Zero(t, b.Queue.Stored())
}

func TestARetryIsNotClosedOnTheWordOfAMessageID(t *testing.T) {
	t.Parallel()
	at := func(position string) *dlqv1.Message {
		m := order()
		if position != "" {
			m.Origin = &dlqv1.Origin{Position: position}
		}
		return m
	}
	for name, tt := range map[string]struct {
		policy            string
		completed, failed *dlqv1.Message
		flagged           bool
	}{
		"at a later position":         {"", at("101"), at("102"), false},
		"with no position":            {"", at(""), at(""), true},
		"with a key, past its window": {"idempotency_key: payload.order_id, idempotency_window: 1ms, ", at("101"), at("102"), false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := routebed.New(t, tt.policy+"confirms: true, retry: {delayed: [10ms]}")
			// A letter keeps its key's completions from being forgotten.
			b.Settle(permanent, routebed.Text(order().GetId(), order().GetText()+" "))
			b.Settle(handled, tt.completed)
			gatewaybed.Await(t, "screening to pass it", func() dlqv1.Action { return b.Screen(tt.failed).GetAction() },
				func(action dlqv1.Action) bool { return action == dlqv1.Action_ACTION_PROCESS })
			id := b.Settle(dlqv1.Reason_REASON_TIMEOUT, tt.failed).GetLetterId()

			b.RequireSentInAll(1)
			retry := b.Queue.Next()
			assert.Equal(t, dlqv1.Action_ACTION_PROCESS, b.Screen(retry).GetAction())
			assert.Equal(t, tt.flagged, b.AwaitState(t, id, dlqv1.State_STATE_SENT).GetPossibleDuplicate())
		})
	}
}

func TestResendsAreCountedAcrossRestarts(t *testing.T) {
	t.Parallel()
	// What is sent to this stream goes to a subscriber that never answers.
	broker := natsbed.New(t, func(o *server.Options) { require.NoError(t, o.ProcessConfigString(`mappings: {silent: sink}`)) })
	_, err := broker.JetStream().CreateStream(t.Context(), jetstream.StreamConfig{
		Name: "SILENT", Subjects: []string{"silent"}, Duplicates: 100 * time.Millisecond,
	})
	require.NoError(t, err)
	sink, err := broker.JetStream().Conn().SubscribeSync("sink")
	require.NoError(t, err)
	b := routebed.Start(t, routebed.Options{NATS: broker, Policy: "retry: {delayed: [10ms]}, replay_to: silent"})
	id := b.Settle(transient, order()).GetLetterId()

	const firstTryAndFiveMore = 6
	for range firstTryAndFiveMore {
		_, err := sink.NextMsg(gatewaybed.Patience)
		require.NoError(t, err)
		b.Kill()
		time.Sleep(100 * time.Millisecond) // The dedup window passes.
		b.Restart()
	}
	resent := func() int {
		n, _, err := sink.Pending()
		require.NoError(t, err)
		return n
	}
	gatewaybed.Await(t, "the gateway to give up or send again", resent, func(n int) bool { return n > 0 || b.Counts(t, route).GetInDoubt() == 1 })
	assert.Zero(t, resent())
	assert.True(t, b.Letter(t, id).GetPossibleDuplicate())
}
