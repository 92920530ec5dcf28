package core_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

// at returns a message as the consumer read it from this place in the source.
func (r *rig) at(position string, m *dlqv1.Message) *dlqv1.Message {
	placed := envelope.Copy(m)
	placed.Origin = &dlqv1.Origin{Address: r.queue.Subject, Position: position}
	return placed
}

func (r *rig) awaitHistory(t *testing.T, id string, want ...string) *dlqv1.Letter {
	t.Helper()
	return gatewaybed.Await(t, "the letter's history",
		func() *dlqv1.Letter { return r.Letter(t, id) },
		func(l *dlqv1.Letter) bool { return slices.Equal(want, kinds(l)) })
}

func TestRepeatedReportsAreOneLetter(t *testing.T) {
	r := start(t, "")
	request := &dlqv1.ReportFailureRequest{Route: orders, Message: message("e-1", "one"), Reason: rejected, RequestId: "r-1"}
	ids := make([]string, 8)
	var reporters sync.WaitGroup
	for i := range ids {
		reporters.Go(func() {
			response, err := r.Messages.ReportFailure(t.Context(), request)
			assert.NoError(t, err)
			ids[i] = response.GetVerdict().GetLetterId()
		})
	}
	reporters.Wait()
	require.Len(t, slices.Compact(ids), 1)

	r.Restart()
	assert.Equal(t, ids[:1], r.report(t, &dlqv1.Failure{Message: request.GetMessage(), Reason: rejected, RequestId: "r-1"}))
	assert.Equal(t, []string{"REPORTED"}, kinds(r.Letter(t, ids[0])))

	placed := r.at("7", message("e-2", "two"))
	assert.Len(t, slices.Compact(append(r.bury(t, placed, placed), r.bury(t, placed)...)), 1)
	requireSame(t, &dlqv1.Counts{Received: 2, Dead: 2}, r.Counts(t, orders))
}

func TestReportThenDeadLetterIsOneLetter(t *testing.T) {
	r := start(t, "")
	m := message("e-1", "one")
	r.queue.Send(t, m)
	id := r.report(t, &dlqv1.Failure{Message: r.at("1", m), Reason: dlqv1.Reason_REASON_MISSING_ENTITY})[0]
	r.queue.Fail(t, 1)

	letter := r.awaitHistory(t, id, "REPORTED", "CAPTURED")
	assert.Equal(t, dlqv1.Reason_REASON_MISSING_ENTITY, letter.GetReason(), "a later notice only adds history")
	assert.False(t, letter.GetPossibleDuplicate())
	requireSame(t, &dlqv1.Counts{Received: 1, Dead: 1}, r.Counts(t, orders))
}

func TestReusedIDsAreSeparateLetters(t *testing.T) {
	r := start(t, "")
	plain := func(m *dlqv1.Message) *dlqv1.Failure { return &dlqv1.Failure{Message: m, Reason: rejected} }
	asked := func(m *dlqv1.Message) *dlqv1.Failure {
		return &dlqv1.Failure{Message: m, Reason: rejected, RequestId: "reused"}
	}
	for name, test := range map[string]struct {
		first, second *dlqv1.Failure
		flagged       bool
	}{
		"one id, two payloads":         {first: plain(message("a", "1")), second: plain(message("a", "2"))},
		"one request id, two payloads": {first: asked(message("b", "1")), second: asked(message("b", "2"))},
		"one position, two payloads":   {first: plain(r.at("1", message("c", "1"))), second: plain(r.at("1", message("c", "2")))},
		"one message, two positions":   {first: plain(r.at("2", message("d", "1"))), second: plain(r.at("3", message("d", "1")))},
		"one message, no position":     {first: plain(message("e", "1")), second: plain(message("e", "1")), flagged: true},
	} {
		first, second := r.report(t, test.first)[0], r.report(t, test.second)[0]
		assert.NotEqual(t, first, second, name)
		assert.Equal(t, test.flagged, r.Letter(t, second).GetPossibleDuplicate(), name)
	}
	requireSame(t, &dlqv1.Counts{Received: 10, Dead: 10}, r.Counts(t, orders))
}

func TestRecreatedStreamMakesNewLetters(t *testing.T) {
	r := start(t, "")
	m := message("e-1", "one")
	r.queue.Send(t, m)
	r.queue.Fail(t, 1)
	r.AwaitCounts(t, orders, &dlqv1.Counts{Received: 1, Dead: 1})

	js, stream, consumer := r.nats.JetStream(), r.queue.Stream.CachedInfo().Config, r.queue.Consumer.CachedInfo().Config
	require.NoError(t, js.DeleteStream(t.Context(), stream.Name))
	_, err := js.CreateStream(t.Context(), stream)
	require.NoError(t, err)
	_, err = js.CreateConsumer(t.Context(), stream.Name, consumer)
	require.NoError(t, err)
	r.queue.Send(t, m)
	r.queue.Fail(t, 1)
	r.AwaitCounts(t, orders, &dlqv1.Counts{Received: 2, Dead: 2})

	letters := r.AllLetters(t, orders, nil)
	before, after := letters[0].GetMessage(), letters[1].GetMessage()
	assert.Equal(t, before.GetOrigin().GetPosition(), after.GetOrigin().GetPosition())
	assert.NotEqual(t, before.GetOrigin().GetIncarnation(), after.GetOrigin().GetIncarnation())
	assert.Equal(t, "one", after.GetText())
}

func TestRedeliveredDeadLettersAreTheSameLetters(t *testing.T) {
	r := prepare(t, natsbed.Spec{DeadLetterStream: true})
	r.serve(t, "")
	r.queue.Send(t, numbered(0, 20)...)
	r.queue.Fail(t, 20)
	r.AwaitCounts(t, orders, &dlqv1.Counts{Received: 20, Dead: 20})

	// Without its consumer, the broker has forgotten every acknowledgement.
	r.Kill()
	require.NoError(t, r.nats.JetStream().DeleteConsumer(t.Context(), r.queue.Route().DeadLetters, "dlq-gateway"))
	r.queue.Send(t, message("last", "last"))
	r.queue.Fail(t, 1)
	r.Restart()
	gatewaybed.Await(t, "the last letter",
		func() []*dlqv1.Letter { return r.AllLetters(t, orders, &dlqv1.Filter{Contains: new("last")}) },
		func(found []*dlqv1.Letter) bool { return len(found) > 0 })
	requireSame(t, &dlqv1.Counts{Received: 21, Dead: 21}, r.Counts(t, orders))
}

func TestMarkerCountsOnlyWithItsPayload(t *testing.T) {
	r := start(t, "")
	id := r.bury(t, message("e-1", "one"))[0]
	replay := r.RunReplay(t, replayOf(everything))
	returned := r.queue.Take(t, 1)[0]
	require.NotNil(t, envelope.Find(returned, envelope.MarkerHeader))

	forwarded := message("e-2", "derived from one", envelope.Find(returned, envelope.MarkerHeader))
	assert.NotEqual(t, id, r.bury(t, forwarded)[0])
	requireSame(t, &dlqv1.Counts{Received: 2, Dead: 1, Sent: 1}, r.Counts(t, orders))

	assert.Equal(t, []string{id}, r.report(t, &dlqv1.Failure{Message: returned, Reason: dlqv1.Reason_REASON_MISSING_ENTITY}))
	assert.Equal(t, []string{id}, r.report(t, &dlqv1.Failure{Message: returned, Reason: timeout}))
	letter := r.Letter(t, id)
	assert.Equal(t, []string{"REPORTED", "SENT", "REPORTED", "REPORTED"}, kinds(letter))
	assert.Equal(t, dlqv1.Reason_REASON_MISSING_ENTITY, letter.GetReason(), "each send fails once")
	assert.EqualValues(t, 2, letter.GetAttempts())
	requireSame(t, &dlqv1.Counts{Received: 2, Dead: 2}, r.Counts(t, orders))
	requireSame(t, &dlqv1.ReplayCounts{Selected: 1, Sent: 1, Returned: 1}, r.Replay(t, replay.GetId()).GetCounts())
}

func TestEachSendHasItsOwnDedupID(t *testing.T) {
	r := start(t, "")
	r.queue.Send(t, message("e-1", "one"))
	seen := []string{r.queue.Fail(t, 1)[0].GetId()}
	for range 3 {
		r.AwaitCounts(t, orders, &dlqv1.Counts{Received: 1, Dead: 1})
		r.RunReplay(t, replayOf(everything))
		arrived := r.queue.Fail(t, 1)[0]
		assert.NotContains(t, seen, arrived.GetId())
		assert.Equal(t, "e-1", envelope.Find(arrived, envelope.MessageIDHeader).GetText())
		seen = append(seen, arrived.GetId())
	}
	r.AwaitCounts(t, orders, &dlqv1.Counts{Received: 1, Dead: 1})
	requireSkipped(t, dlqv1.Skip_SKIP_REPLAY_LIMIT, r.RunReplay(t, replayOf(everything)))
}

func TestMessageCannotChooseItsDestination(t *testing.T) {
	r := start(t, "fan_out: allow, retry: {delayed: [1ms]}")
	other := r.nats.NewSource(t, natsbed.Spec{})
	stray := message("e-1", "one")
	stray.Origin = &dlqv1.Origin{Address: other.Subject}
	letter := r.Letter(t, r.report(t, &dlqv1.Failure{Message: stray, Reason: timeout})[0])
	assert.Equal(t, dead, letter.GetState())
	assert.Contains(t, letter.GetStateDetail(), other.Subject)

	requireSkipped(t, dlqv1.Skip_SKIP_NO_DESTINATION, r.RunReplay(t, replayOf(everything)))
	assert.True(t, other.Empty(t))

	explicit := replayOf(everything)
	explicit.Destination = other.Subject
	r.RunReplay(t, explicit)
	assert.Equal(t, "one", other.Take(t, 1)[0].GetText())
	r.requireDelivered(t)
}

func TestAnonymousReportAndItsDeadLetterAreFlagged(t *testing.T) {
	r := start(t, "")
	var received int64
	report := func(m *dlqv1.Message) {
		r.report(t, &dlqv1.Failure{Message: message("", m.GetText()), Reason: rejected, RequestId: m.GetText()})
		received++
	}
	deadLetter := func(m *dlqv1.Message) {
		r.queue.Send(t, m)
		r.queue.Fail(t, 1)
		received++
		r.AwaitCounts(t, orders, &dlqv1.Counts{Received: received, Dead: received})
	}
	var want []bool
	// The first pair is on a route that has had no anonymous letter yet.
	for i, steps := range [][2]func(*dlqv1.Message){{deadLetter, report}, {report, deadLetter}, {deadLetter, report}} {
		for _, id := range []string{"", fmt.Sprint("e-", i)} {
			m := message(id, fmt.Sprint("payload ", i, id))
			steps[0](m)
			steps[1](m)
			want = append(want, false, true)
		}
	}
	// Two places in the source are two messages.
	deadLetter(message("", "twice"))
	deadLetter(message("", "twice"))
	assert.Equal(t, append(want, false, false), each(r.AllLetters(t, orders, nil), (*dlqv1.Letter).GetPossibleDuplicate))

	plan := replayOf(everything)
	plan.ValidateOnly = true
	assert.Contains(t, r.StartReplay(t, plan).GetWarnings(), "Letters to send that are flagged as possible duplicates: 6.")
}
