package retries

import (
	"net/http"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

const (
	running = dlqv1.ReplayState_REPLAY_STATE_RUNNING
	paused  = dlqv1.ReplayState_REPLAY_STATE_PAUSED
	done    = dlqv1.ReplayState_REPLAY_STATE_DONE
)

func withCanary(observe time.Duration) *dlqv1.CreateReplayRequest {
	request := routebed.Everything()
	request.Canary = &dlqv1.Canary{Size: 10, Observe: durationpb.New(observe)}
	return request
}

func take(b *routebed.Bed, n int) (messages []*dlqv1.Message) {
	for _, arrival := range b.Queue.Arrivals(n) {
		messages = append(messages, arrival.Message)
	}
	return messages
}

func post(t *testing.T, b *routebed.Bed, path, body string) {
	t.Helper()
	status, answer := b.REST(http.MethodPost, path, body)
	require.Equal(t, http.StatusOK, status, answer)
}

func awaitWatch(t *testing.T, b *routebed.Bed, id string) *dlqv1.Replay {
	t.Helper()
	replay := gatewaybed.Await(t, "the canary to watch", func() *dlqv1.Replay { return b.Replay(t, id) },
		func(r *dlqv1.Replay) bool { return r.GetWatchEndTime() != nil || r.GetState() != running })
	require.Equal(t, running, replay.GetState())
	return replay
}

func TestCanaryWatchesItsLastStepAndResumingUsesUpNoReplays(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "confirms: true")
	b.SettleAll(permanent, routebed.Orders("e", 8))
	id := b.StartReplay(t, withCanary(time.Hour)).GetId()

	// That is more often than replay.max_per_letter.
	for range 4 {
		awaitWatch(t, b, id)
		b.SettleAll(permanent, take(b, 8))
		assert.Contains(t, b.AwaitReplay(t, id, paused).GetStateDetail(), "8 of the last 8")
		post(t, b, "/v1/replays/"+id+":resume", "")
	}
	b.SettleAll(handled, take(b, 8))
	assert.EqualValues(t, 8, b.AwaitReplay(t, id, done).GetCounts().GetResolved())
}

func TestCanaryPausesOnFailuresSlowerThanOneWatch(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "")
	b.SettleAll(permanent, routebed.Orders("e", 30))
	id := b.StartReplay(t, withCanary(5*time.Second)).GetId()
	sent := take(b, 30)
	awaitWatch(t, b, id)
	b.SettleAll(permanent, sent)
	b.AwaitReplay(t, id, paused)

	plan := routebed.Everything()
	plan.Canary, plan.ValidateOnly = &dlqv1.Canary{}, true
	assert.Greater(t, b.StartReplay(t, plan).GetReturnDelay().AsDuration(), 3*time.Second, "the route has learnt how long returns take")
}

func TestCanaryWatchesForAsLongAsTheBrokerRedelivers(t *testing.T) {
	t.Parallel()
	server := natsbed.New(t)
	b := routebed.Start(t, routebed.Options{NATS: server, Queue: server.NewSource(t, natsbed.Spec{
		Consumer: func(c *jetstream.ConsumerConfig) { c.AckWait, c.MaxDeliver = 30*time.Second, 4 },
	})})
	plan := routebed.Everything()
	plan.Canary, plan.ValidateOnly = &dlqv1.Canary{}, true
	assert.Greater(t, b.StartReplay(t, plan).GetCanary().GetObserve().AsDuration(), 2*time.Minute)
}

func TestCanaryKeepsItsPlaceAcrossARestart(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "")
	b.SettleAll(permanent, routebed.Orders("e", 50))
	id := b.StartReplay(t, withCanary(time.Hour)).GetId()
	before := awaitWatch(t, b, id).GetWatchEndTime().AsTime()
	b.Kill()
	b.Restart()

	gatewaybed.Await(t, "the new sender to take up the watch", func() *dlqv1.Replay { return b.Replay(t, id) },
		func(r *dlqv1.Replay) bool { return r.GetWatchEndTime().AsTime().After(before) })
	assert.Equal(t, 10, b.Queue.Stored())
	b.SettleAll(permanent, take(b, 10))
	b.AwaitReplay(t, id, paused)
}

func TestASecondJobLeavesAloneWhatAPausedOneHolds(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, store string) {
		b := routebed.Start(t, routebed.Options{Store: store})
		b.SettleAll(permanent, routebed.Orders("e", 300))
		first := b.StartReplay(t, withCanary(time.Hour)).GetId()
		b.SettleAll(permanent, take(b, 10))
		b.AwaitReplay(t, first, paused)
		b.Settle(permanent, routebed.Text("later", "{}"))

		want := skips{dlqv1.Skip_SKIP_IN_ANOTHER_REPLAY: 300}
		request := routebed.Everything()
		second := b.RunReplay(t, request)
		require.Equal(t, want, routebed.Skips(second))
		assert.Equal(t, "later", routebed.ProducerID(b.Queue.Next()))
		b.RequireSentInAll(11)
		items, err := b.Replays.ListReplayItems(t.Context(), &dlqv1.ListReplayItemsRequest{Id: second.GetId()})
		require.NoError(t, err)
		assert.Contains(t, items.GetItems()[0].GetDetail(), "replay "+first)

		request.ValidateOnly = true
		plan := b.StartReplay(t, request)
		assert.Equal(t, want, routebed.Skips(plan))
		assert.Contains(t, plan.GetSkipExamples()[0].GetDetail(), "replay "+first)

		request.ValidateOnly, request.Force = false, []dlqv1.Skip{dlqv1.Skip_SKIP_IN_ANOTHER_REPLAY}
		b.RunReplay(t, request)
		b.RequireSentInAll(311)
	})
}

func TestAJobsFiguresFollowItsLetters(t *testing.T) {
	t.Parallel()
	t.Run("in doubt", func(t *testing.T) {
		t.Parallel()
		b := routebed.New(t, "confirms: true, confirm_timeout: 300ms")
		ids := b.SettleAll(permanent, routebed.Orders("e", 3))
		id := b.RunReplay(t, routebed.Everything()).GetId()
		b.Expect(&dlqv1.Counts{Received: 3, InDoubt: 3})
		require.EqualValues(t, 3, b.Replay(t, id).GetCounts().GetInDoubt())

		b.Settle(permanent, take(b, 3)[0])
		post(t, b, "/v1/routes/orders/letters:resolve", `{"filter": {"ids": ["`+ids[1].GetLetterId()+`"]}}`)
		replay := b.Replay(t, id)
		assert.Equal(t, "1 came back, 1 in doubt", replay.GetStateDetail())
		assert.EqualValues(t, 1, replay.GetCounts().GetResolved())
	})
	t.Run("returns after a pause", func(t *testing.T) {
		t.Parallel()
		b := routebed.New(t, "")
		b.SettleAll(permanent, routebed.Orders("e", 50))
		id := b.StartReplay(t, withCanary(time.Hour)).GetId()
		sent := take(b, 10)
		b.SettleAll(permanent, sent[:4])
		b.AwaitReplay(t, id, paused)
		b.SettleAll(permanent, sent[4:])
		replay := b.Replay(t, id)
		assert.Contains(t, replay.GetStateDetail(), "10 of the last 10")
		assert.Nil(t, replay.GetEstimatedDuration())
	})
	t.Run("a paused route", func(t *testing.T) {
		t.Parallel()
		b := routebed.New(t, "")
		pauseRoute(t, b)
		b.SettleAll(permanent, routebed.Orders("e", 50))
		replay := b.Replay(t, b.StartReplay(t, routebed.Everything()).GetId())
		assert.Nil(t, replay.GetEstimatedDuration())
		assert.Equal(t, "waiting: the route is paused", replay.GetStateDetail())
	})
	t.Run("returns before a pause by hand", func(t *testing.T) {
		t.Parallel()
		b := routebed.New(t, "")
		b.SettleAll(permanent, routebed.Orders("e", 3))
		request := routebed.Everything()
		request.Rate = 0.001
		id := b.StartReplay(t, request).GetId()
		b.Settle(permanent, b.Queue.Next())
		post(t, b, "/v1/replays/"+id+":pause", "")
		b.Call(http.MethodPatch, "/v1/replays/"+id, `{"rate": 0}`, &dlqv1.UpdateReplayResponse{})
		post(t, b, "/v1/replays/"+id+":resume", `{"skipReturned": false}`)
		b.RequireSentInAll(4)
	})
}
