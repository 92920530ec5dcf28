package brokers_test

import (
	"fmt"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
)

// The first kill takes the node that the gateway is connected to, which also leads
// the queue, while confirmations are on their way. The second takes the new leader.
func TestRabbitMQNodeKilledDuringAReplay(t *testing.T) {
	testbed.Full(t)
	const total, end, latency = 3000, "end", 30 * time.Millisecond
	bed := rabbitmqbed.NewCluster(t)
	bed.SetLatency(latency)
	q := newTopicQueue(t, bed, "clustered")
	g := serve(t, keys{"main": brokerKeys(bed)}, q.routes())

	for round := range 2 {
		messages := make([]amqp.Publishing, total)
		for i := range messages {
			messages[i] = amqp.Publishing{MessageId: fmt.Sprint(round, "-", i), Body: fmt.Append(nil, round, "-", i), DeliveryMode: amqp.Persistent}
		}
		inDoubt := g.Counts(t, orders).GetInDoubt()
		bed.PublishTo(t, q.name+".events", "order.cancelled", messages...)
		bed.Settle(t, q.name, total, rabbitmqbed.Reject)
		gatewaybed.Await(t, "the capture", func() int64 { return g.Counts(t, orders).GetDead() }, func(n int64) bool { return n == total })

		leader := bed.Leader(t, q.name)
		id := g.StartReplay(t, &dlqv1.CreateReplayRequest{Route: orders, Filter: &dlqv1.Filter{All: true}, Rate: 400}).GetId()
		sent := func() int64 { return g.Replay(t, id).GetCounts().GetSent() }
		gatewaybed.Await(t, "the first sends", sent, func(n int64) bool { return n >= 300 })
		restore := func() {}
		if round == 0 {
			awaitUnconfirmed(t, bed, q.name)
			// The link would still deliver what the node wrote before it died.
			restore = bed.DropReplies()
		}
		bed.Kill(leader)
		bed.SetLatency(latency)
		restore()
		require.Less(t, sent(), int64(total), "the replay ended before the kill")
		counts := g.AwaitReplay(t, id, dlqv1.ReplayState_REPLAY_STATE_DONE).GetCounts()
		require.EqualValues(t, total, counts.GetSent()+counts.GetInDoubt(), "%v", counts)
		require.Equal(t, inDoubt+counts.GetInDoubt(), g.Counts(t, orders).GetInDoubt())
		t.Logf("killed node %d: %v", leader, counts)

		bed.Publish(t, q.name, amqp.Publishing{MessageId: end})
		arrivals := map[string]int{}
		for arrivals[end] == 0 {
			for _, got := range bed.Settle(t, q.name, max(bed.Depth(t, q.name), 1), rabbitmqbed.Acknowledge) {
				arrivals[got.MessageId]++
				require.True(t, got.MessageId == end || got.RoutingKey == "order.cancelled", "routing key %q", got.RoutingKey)
			}
		}
		states := map[string]dlqv1.State{}
		for _, letter := range g.AllLetters(t, orders, nil) {
			states[letter.GetMessage().GetId()] = letter.GetState()
		}
		for _, m := range messages {
			if states[m.MessageId] == dlqv1.State_STATE_IN_DOUBT {
				require.LessOrEqual(t, arrivals[m.MessageId], 1, m.MessageId)
			} else {
				require.Equal(t, 1, arrivals[m.MessageId], "%s is %v", m.MessageId, states[m.MessageId])
			}
		}
		require.True(t, round > 0 || counts.GetInDoubt() > 0, "confirmations were lost, and nothing is in doubt")
		bed.Start(t, leader)
	}
}

// awaitUnconfirmed slows the link, and returns when a batch has just reached the queue.
func awaitUnconfirmed(t *testing.T, bed *rabbitmqbed.Bed, queue string) {
	const roundTrip = 3 * time.Second
	bed.SetLatency(roundTrip)
	slowFrom, last := time.Now().Add(roundTrip), 0
	gatewaybed.Await(t, "a slow batch", func() int { return bed.Depth(t, queue) }, func(depth int) bool {
		// What arrives earlier may have been confirmed at the old latency.
		arrived := last > 0 && depth > last && time.Now().After(slowFrom)
		last = depth
		return arrived
	})
}
