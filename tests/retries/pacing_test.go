package retries

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

// replayIntoBrokenConsumer returns a job once it has paused itself and all that it
// sent has come back. The consumer is healthy from then on.
func replayIntoBrokenConsumer(t *testing.T, b *routebed.Bed, request *dlqv1.CreateReplayRequest) *dlqv1.Replay {
	t.Helper()
	var fixed atomic.Bool
	defer fixed.Store(true)
	b.Serve(func(*dlqv1.Message) dlqv1.Reason {
		if fixed.Load() {
			return handled
		}
		return transient
	})
	id := b.StartReplay(t, request).GetId()
	b.AwaitReplay(t, id, dlqv1.ReplayState_REPLAY_STATE_PAUSED)
	replay := gatewaybed.Await(t, "every send to come back", func() *dlqv1.Replay { return b.Replay(t, id) },
		func(r *dlqv1.Replay) bool { return r.GetCounts().GetReturned() == int64(b.Queue.Stored()) })
	assert.Contains(t, replay.GetStateDetail(), "came back")
	return replay
}

func resumeToTheEnd(t *testing.T, b *routebed.Bed, request *dlqv1.ResumeReplayRequest) *dlqv1.ReplayCounts {
	t.Helper()
	_, err := b.Replays.ResumeReplay(t.Context(), request)
	require.NoError(t, err)
	return b.AwaitReplay(t, request.GetId(), dlqv1.ReplayState_REPLAY_STATE_DONE).GetCounts()
}

func TestCanaryStopsAReplayIntoABrokenConsumer(t *testing.T) {
	t.Parallel()
	const letters = 10_000
	b := routebed.New(t, "confirms: true, replay: {rate: unlimited}")
	b.SettleAll(permanent, routebed.Orders("e", letters))
	request := routebed.Everything()
	request.Canary = &dlqv1.Canary{Size: 10, Observe: durationpb.New(time.Second)}

	replay := replayIntoBrokenConsumer(t, b, request)
	wasted := int(replay.GetCounts().GetReturned())
	assert.LessOrEqual(t, wasted, 100)
	b.RequireSentInAll(wasted)
	b.Expect(&dlqv1.Counts{Received: letters, Dead: letters})

	assert.EqualValues(t, letters, resumeToTheEnd(t, b, &dlqv1.ResumeReplayRequest{Id: replay.GetId()}).GetSent())
	b.Expect(&dlqv1.Counts{Received: letters, Resolved: letters})
	assert.Equal(t, letters+wasted, b.Queue.Stored())
}

func TestJobWithNoCanaryPausesItself(t *testing.T) {
	t.Parallel()
	const letters = 1000
	b := routebed.New(t, "confirms: true, replay: {rate: unlimited}")
	b.SettleAll(permanent, routebed.Orders("e", letters))
	request := routebed.Everything()
	request.Rate = 50

	replay := replayIntoBrokenConsumer(t, b, request)
	returned := replay.GetCounts().GetReturned()
	assert.GreaterOrEqual(t, returned, int64(10))
	assert.Positive(t, replay.GetCounts().GetPending())

	_, err := b.Replays.UpdateReplay(t.Context(), &dlqv1.UpdateReplayRequest{Id: replay.GetId(), Rate: proto.Float64(0)})
	require.NoError(t, err)
	resumeToTheEnd(t, b, &dlqv1.ResumeReplayRequest{Id: replay.GetId(), SkipReturned: true})
	b.Expect(&dlqv1.Counts{Received: letters, Dead: returned, Resolved: letters - returned})
	assert.Equal(t, letters, b.Queue.Stored())
}

// busiestSecond returns the most arrivals that the broker stored within one second.
func busiestSecond(arrivals []routebed.Arrival) (most int) {
	first := 0
	for last, arrival := range arrivals {
		for arrival.Time.Sub(arrivals[first].Time) >= time.Second {
			first++
		}
		most = max(most, last-first+1)
	}
	return most
}

func TestTwoJobsAndTheLadderShareTheRoutesRate(t *testing.T) {
	t.Parallel()
	const rate, each = 200, 400
	b := routebed.New(t, "replay: {rate: 200}, retry: {delayed: [10ms]}")
	resume := pauseRoute(t, b)
	b.SettleAll(transient, routebed.Orders("ladder", each))
	for _, job := range []string{"first", "second"} {
		b.SettleAll(permanent, routebed.Orders(job, each))
		b.StartReplay(t, &dlqv1.CreateReplayRequest{Route: route, Filter: &dlqv1.Filter{Contains: proto.String(job + "-")}})
	}
	resume()

	arrivals := b.Queue.Arrivals(3 * each)
	t.Logf("the busiest second carried %d", busiestSecond(arrivals))
	assert.LessOrEqual(t, busiestSecond(arrivals), rate*110/100)
	shares := map[string]int{}
	for _, arrival := range arrivals[:2*each] {
		sender, _, _ := strings.Cut(routebed.ProducerID(arrival.Message), "-")
		shares[sender]++
	}
	for _, sender := range []string{"ladder", "first", "second"} {
		assert.Greater(t, shares[sender], each/8, "%s is starved: %v", sender, shares)
	}
	b.Expect(&dlqv1.Counts{Received: 3 * each, Sent: 3 * each})
}

func TestJobKeepsToItsOwnRateAndToSourceOrder(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "")
	messages := routebed.Orders("e", 100)
	b.Queue.Send(t, messages...)
	originals := b.Queue.Arrivals(len(messages))
	for i := range messages {
		messages[i] = originals[len(originals)-1-i].Message
	}
	b.SettleAll(permanent, messages)
	request := routebed.Everything()
	request.Rate = 40
	b.StartReplay(t, request)

	arrivals := b.Queue.Arrivals(len(messages))
	assert.LessOrEqual(t, busiestSecond(arrivals), 44)
	for i, arrival := range arrivals {
		require.Equal(t, originals[i].GetId(), routebed.ProducerID(arrival.Message))
	}
}
