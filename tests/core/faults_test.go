package core_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	"github.com/dlq-gateway/dlq/tests/testbed/routebed"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

// forgetful is a source whose duplicate window is over before any resend.
var forgetful = natsbed.Spec{Stream: func(c *jetstream.StreamConfig) { c.Duplicates = 100 * time.Millisecond }}

// loseConfirmations returns once the broker has stored a send of the running
// replay whose answer the gateway will never get.
func (r *rig) loseConfirmations(t *testing.T, replayID string) (restore func()) {
	t.Helper()
	for sent := int64(0); ; {
		sent = r.awaitSent(t, replayID, sent)
		restore = r.nats.Proxy().DropReplies()
		before := r.published(t)
		// Nothing more is sent if the gateway already waits for an answer, so try again then.
		time.Sleep(500 * time.Millisecond)
		if r.published(t) > before {
			return restore
		}
		restore()
	}
}

func TestKillDuringCaptureAndReplay(t *testing.T) {
	const waves, wave = 3, 300
	const total = waves * wave
	r := start(t, "replay: {rate: unlimited}")
	messages := numbered(0, total)
	r.queue.Send(t, messages...)
	for range waves {
		before, killed := r.Counts(t, orders).GetReceived(), false
		for i, delivery := range r.queue.Fetch(t, wave) {
			require.NoError(t, delivery.Term())
			// The kill follows a commit at once, with more of the wave arriving.
			if !killed && i >= wave/2 && (r.Counts(t, orders).GetReceived() > before || i == wave-1) {
				r.Kill()
				killed = true
			}
		}
		r.Restart()
	}
	r.AwaitCounts(t, orders, &dlqv1.Counts{Received: total, Dead: total})
	require.ElementsMatch(t, bodies(messages), bodies(each(r.AllLetters(t, orders, nil), (*dlqv1.Letter).GetMessage)))

	id := r.StartReplay(t, pacedReplay(10)).GetId()
	restore := r.loseConfirmations(t, id)
	r.Kill()
	restore()
	r.Restart()
	r.awaitSent(t, id, r.repace(t, id, 500).GetCounts().GetSent())
	r.Kill()
	r.Restart()

	requireSame(t, &dlqv1.ReplayCounts{Selected: total, Sent: total}, r.AwaitReplay(t, id, done).GetCounts())
	r.requireDelivered(t, messages...)
	requireSame(t, &dlqv1.Counts{Received: total, Sent: total}, r.Counts(t, orders))
}

// replayLosingConfirmations replays fresh letters, one batch of which goes unanswered.
func (r *rig) replayLosingConfirmations(t *testing.T, messages []*dlqv1.Message) *dlqv1.Replay {
	t.Helper()
	r.bury(t, messages...)
	id := r.StartReplay(t, pacedReplay(10)).GetId()
	r.loseConfirmations(t, id)()
	r.repace(t, id, 0)
	return r.AwaitReplay(t, id, done)
}

func (r *rig) possibleDuplicates(t *testing.T) []*dlqv1.Letter {
	t.Helper()
	return slices.DeleteFunc(r.AllLetters(t, orders, nil), func(l *dlqv1.Letter) bool { return !l.GetPossibleDuplicate() })
}

func TestLostConfirmationInsideTheDedupWindowIsResent(t *testing.T) {
	r, messages := start(t, ""), numbered(0, 200)
	requireSame(t, &dlqv1.ReplayCounts{Selected: 200, Sent: 200}, r.replayLosingConfirmations(t, messages).GetCounts())
	r.requireDelivered(t, messages...)
	assert.Empty(t, r.possibleDuplicates(t))
}

func TestLostConfirmationOutsideTheDedupWindowIsInDoubt(t *testing.T) {
	r, messages := prepare(t, forgetful), numbered(0, 200)
	r.serve(t, "")
	doubted := r.replayLosingConfirmations(t, messages).GetCounts().GetInDoubt()
	require.Positive(t, doubted)
	requireSame(t, &dlqv1.Counts{Received: 200, Sent: 200 - doubted, InDoubt: doubted}, r.Counts(t, orders))
	arrived := bodies(r.queue.Take(t, int(r.published(t))))
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(arrived))), len(arrived), "a message arrived twice")

	letter := r.AllLetters(t, orders, &dlqv1.Filter{State: []dlqv1.State{dlqv1.State_STATE_IN_DOUBT}})[0]
	requireSkipped(t, dlqv1.Skip_SKIP_IN_DOUBT, r.RunReplay(t, replayOf(byID(letter.GetId()))))
	r.RunReplay(t, replayOf(byID(letter.GetId()), dlqv1.Skip_SKIP_IN_DOUBT))
	r.requireDelivered(t, letter.GetMessage())
	assert.Equal(t, []string{letter.GetId()}, idsOf(r.possibleDuplicates(t)))
}

func TestRouteCanPreferAFlaggedDuplicate(t *testing.T) {
	r, messages := prepare(t, forgetful), numbered(0, 200)
	r.serve(t, "replay: {in_doubt: resend}")
	requireSame(t, &dlqv1.ReplayCounts{Selected: 200, Sent: 200}, r.replayLosingConfirmations(t, messages).GetCounts())
	arrivals := map[string]int{}
	for _, body := range bodies(r.queue.Take(t, int(r.published(t)))) {
		arrivals[body]++
	}
	assert.Len(t, arrivals, 200)
	assert.Greater(t, r.published(t), int64(200))
	for _, letter := range r.AllLetters(t, orders, nil) {
		assert.True(t, arrivals[letter.GetMessage().GetText()] == 1 || letter.GetPossibleDuplicate(), "a silent duplicate: %v", letter)
	}
}

func TestFailureWinsOverAnUnansweredSend(t *testing.T) {
	r := start(t, "")
	r.bury(t, numbered(0, 200)...)
	id := r.StartReplay(t, pacedReplay(10)).GetId()
	restore := r.loseConfirmations(t, id)
	arrived := r.queue.Take(t, int(r.published(t)))
	letterID := r.bury(t, arrived[len(arrived)-1])[0]
	restore()

	r.repace(t, id, 0)
	requireSame(t, &dlqv1.ReplayCounts{Selected: 200, Sent: 200, Returned: 1}, r.AwaitReplay(t, id, done).GetCounts())
	requireSame(t, &dlqv1.Counts{Received: 200, Sent: 199, Dead: 1}, r.Counts(t, orders))
	assert.Equal(t, dead, r.Letter(t, letterID).GetState())
}

func TestStartsWithTheBrokerDownAndReconnects(t *testing.T) {
	r, messages := prepare(t, natsbed.Spec{}), numbered(0, 2)
	restore := r.nats.Cut()
	r.launch(t, routeEntry(orders, r.queue, ""))
	r.AwaitHealth(t, orders, dlqv1.HealthState_HEALTH_STATE_BROKER_DOWN)
	status, _ := r.REST(http.MethodGet, "/healthz", "")
	assert.Equal(t, http.StatusOK, status)
	r.bury(t, messages[0])
	id := r.StartReplay(t, replayOf(everything)).GetId()
	gatewaybed.Await(t, "the replay to say why it waits",
		func() string { return r.Replay(t, id).GetStateDetail() }, func(detail string) bool { return detail != "" })

	restore()
	requireSame(t, &dlqv1.ReplayCounts{Selected: 1, Sent: 1}, r.AwaitReplay(t, id, done).GetCounts())
	r.requireDelivered(t, messages[0])
	r.AwaitHealth(t, orders, healthy)

	r.nats.Restart(t)
	r.queue.Send(t, messages[1])
	r.queue.Fail(t, 1)
	r.AwaitCounts(t, orders, &dlqv1.Counts{Received: 2, Sent: 1, Dead: 1})
}

func TestGracefulShutdownLeavesNothingInDoubt(t *testing.T) {
	r, messages := prepare(t, forgetful), numbered(0, 1000)
	r.serve(t, "")
	r.bury(t, messages...)
	id := r.StartReplay(t, pacedReplay(300)).GetId()
	for range 3 {
		r.awaitSent(t, id, min(r.Replay(t, id).GetCounts().GetSent(), 999))
		r.Stop()
		r.Restart()
	}
	requireSame(t, &dlqv1.ReplayCounts{Selected: 1000, Sent: 1000}, r.AwaitReplay(t, id, done).GetCounts())
	r.requireDelivered(t, messages...)
	assert.NotContains(t, r.Output(), "level=ERROR")
}

func TestRemovedRouteStaysReadable(t *testing.T) {
	r, messages := prepare(t, natsbed.Spec{}), numbered(0, 200)
	other := routeEntry("other", r.nats.NewSource(t, natsbed.Spec{}), "")
	r.control = routebed.NewControl(t, r.nats)
	other += "  " + r.control.Entry() + "\n"
	r.serve(t, "", other)
	ids := r.bury(t, messages...)
	id := r.StartReplay(t, pacedReplay(4)).GetId()
	r.awaitSent(t, id, 0)

	r.Reload(r.config(other))
	r.AwaitHealth(t, orders, dlqv1.HealthState_HEALTH_STATE_REMOVED)
	r.Restart()
	sent := r.published(t)
	assert.True(t, r.Route(t, orders).GetRemoved())
	assert.Equal(t, ids, idsOf(r.AllLetters(t, orders, nil)))
	assert.Equal(t, messages[199].GetText(), r.Letter(t, ids[199]).GetMessage().GetText())
	gatewaybed.Await(t, "an alert about the route", func() []string {
		response, err := r.Platform.ListAlerts(t.Context(), &dlqv1.ListAlertsRequest{})
		require.NoError(t, err)
		return each(response.GetAlerts(), (*dlqv1.Alert).GetRoute)
	}, func(routes []string) bool { return slices.Contains(routes, orders) })
	_, err := r.Replays.CreateReplay(t.Context(), replayOf(everything))
	requireCode(t, codes.FailedPrecondition, err)
	assert.Equal(t, sent, r.requireStill(t))

	r.Reload(r.config(other, routeEntry(orders, r.queue, "")))
	r.AwaitHealth(t, orders, healthy)
	r.repace(t, id, 0)
	r.AwaitReplay(t, id, done)
	r.requireDelivered(t, messages...)
}
