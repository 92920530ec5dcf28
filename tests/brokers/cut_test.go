package brokers_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

func distinct(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

func testCut(t *testing.T, bed drivertest.Harness) {
	const half = 30
	calmBed := natsbed.New(t)
	q, calm := bed.NewQueue(t), calmBed.NewQueue(t)
	g := serve(t, keys{"main": brokerKeys(bed), "calm": brokerKeys(calmBed)},
		keys{orders: routeKeys(q, nil), "calm": routeKeys(calm, keys{"broker": "calm"})})
	requireCalm := func(n int64) {
		failNatively(t, calm, order(int(n)))
		g.AwaitCounts(t, "calm", &dlqv1.Counts{Received: n, Sent: n - 1, Dead: 1})
		g.replayAll(t, "calm")
		requireFaithful(t, []*dlqv1.Message{order(int(n))}, calm.Take(t, 1))
	}

	sent := numbered(2 * half)
	q.Send(t, sent[:half]...)
	cut := make(chan func(), 1)
	go func() {
		// The link breaks at the first commit, while dead letters are still arriving.
		for {
			response, err := g.Routes.GetRoute(t.Context(), &dlqv1.GetRouteRequest{Route: orders})
			if err != nil || response.GetRoute().GetCounts().GetReceived() > 0 {
				break
			}
			time.Sleep(time.Millisecond)
		}
		cut <- bed.Cut()
	}()
	q.Fail(t, half)
	gatewaybed.Await(t, "the first letter", func() int { return len(cut) }, func(cuts int) bool { return cuts > 0 })
	restore := <-cut
	defer func() { restore() }()
	q.Send(t, sent[half:]...)
	q.Fail(t, half)
	requireCalm(1)
	g.AwaitHealth(t, orders, dlqv1.HealthState_HEALTH_STATE_BROKER_DOWN)
	restore()
	letters := gatewaybed.Await(t, "every dead letter",
		func() []*dlqv1.Letter { return g.AllLetters(t, orders, nil) },
		func(letters []*dlqv1.Letter) bool { return len(distinct(bodies(messagesOf(letters)))) == len(sent) })
	g.AwaitHealth(t, orders, healthy)
	if !bed.Features().Identity {
		letters = slices.DeleteFunc(letters, (*dlqv1.Letter).GetPossibleDuplicate)
	}
	requireFaithful(t, sent, messagesOf(letters))

	ids := each(letters, (*dlqv1.Letter).GetId)
	id := g.StartReplay(t, &dlqv1.CreateReplayRequest{Route: orders, Filter: &dlqv1.Filter{Ids: ids}, Rate: 3}).GetId()
	progress := func() *dlqv1.Replay { return g.Replay(t, id) }
	gatewaybed.Await(t, "the first send", progress, func(r *dlqv1.Replay) bool { return r.GetCounts().GetSent() > 0 })
	restore = bed.Cut()
	_, err := g.Replays.UpdateReplay(t.Context(), &dlqv1.UpdateReplayRequest{Id: id, Rate: new(100.0)})
	require.NoError(t, err)
	requireCalm(2)
	gatewaybed.Await(t, "the replay to meet the cut", progress, func(r *dlqv1.Replay) bool {
		return r.GetStateDetail() != "" || g.Counts(t, orders).GetSending() > 0
	})
	restore()

	counts := g.AwaitReplay(t, id, dlqv1.ReplayState_REPLAY_STATE_DONE).GetCounts()
	require.EqualValues(t, len(sent), counts.GetSent()+counts.GetInDoubt(), "%v", counts)
	assert.False(t, bed.Features().Dedup && counts.GetInDoubt() > 0, "in doubt despite a dedup window: %v", counts)
	arrived := bodies(q.Take(t, int(counts.GetSent())))
	for !q.Empty(t) {
		arrived = append(arrived, bodyOf(q.Take(t, 1)[0]))
	}
	assert.Len(t, distinct(arrived), len(arrived), "a message arrived twice")
	for _, letter := range g.AllLetters(t, orders, &dlqv1.Filter{Ids: ids}) {
		if letter.GetState() != dlqv1.State_STATE_IN_DOUBT {
			assert.Contains(t, arrived, bodyOf(letter.GetMessage()))
		}
	}
}
