package nats_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

func TestOnACluster(t *testing.T) {
	t.Parallel()
	cluster := natsbed.NewCluster(t)
	broker := open(t, settings{"url": cluster.URL(), "ack_wait": "10m"})

	t.Run("the advisory stream grows to the source's replicas", func(t *testing.T) {
		drain(t, broker, cluster.NewSource(t, stream(func(c *jetstream.StreamConfig) { c.Replicas = 1 })).Route())
		route := cluster.NewSource(t, natsbed.Spec{}).Route()
		require.NoError(t, broker.(drivers.Recorder).Record(t.Context(), route))
		cluster.AwaitReplicas(t, advisoryStream)
		drainSoon(t, broker, route)
	})
	t.Run("callers that give up spend no delivery", func(t *testing.T) {
		const count = 500
		q := cluster.NewSource(t, consumer(func(c *jetstream.ConsumerConfig) { c.MaxDeliver = 1 }))
		q.SendMany(t, count)
		receiver, seen := consume(t, broker, q), map[string]bool{}
		for deadline := time.Now().Add(patience); len(seen) < count; {
			require.True(t, time.Now().Before(deadline), "only %d messages came", len(seen))
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
			batch, err := receiver.Receive(ctx, 1+len(seen)%20)
			cancel()
			if err != nil {
				require.ErrorIs(t, err, context.DeadlineExceeded)
			}
			for _, delivery := range batch {
				seen[string(envelope.Body(delivery.Message))] = true
			}
			require.NoError(t, receiver.Ack(t.Context(), batch))
		}
	})
	t.Run("leaders step down under one receiver", func(t *testing.T) {
		q := cluster.NewSource(t, retention(jetstream.WorkQueuePolicy))
		name, receiver := q.Stream.CachedInfo().Config.Name, drain(t, broker, q.Route())
		seen, relayed := map[string]bool{}, 0
		for round := range 3 {
			q.SendMany(t, 50)
			q.Fail(t, 50)
			stepDown(t, cluster, "STREAM.LEADER.STEPDOWN."+name)
			var batch []drivers.Delivery
			for len(seen) < 50*(round+1) {
				delivery := receive(t, receiver, 1)[0]
				batch = append(batch, delivery)
				if seen[string(delivery.Identity)] {
					relayed++ // The advisory stream can have had an election too.
					continue
				}
				require.False(t, delivery.Missing)
				seen[string(delivery.Identity)] = true
			}
			stepDown(t, cluster, "STREAM.LEADER.STEPDOWN."+name)
			require.NoError(t, receiver.Ack(t.Context(), batch))
			cluster.AwaitReplicas(t, name)
			assert.Zero(t, stored(t, q), "originals were left in the work queue")
		}
		t.Logf("%d advisories came twice", relayed)
	})
}

// drainSoon tries again while the cluster is changing, as the gateway does.
func drainSoon(t *testing.T, broker drivers.Broker, route drivers.Route) (receiver drivers.Receiver) {
	t.Helper()
	require.Eventually(t, func() bool {
		var err error
		receiver, err = broker.Drain(t.Context(), route)
		return err == nil
	}, patience, 5*poll)
	t.Cleanup(func() { _ = receiver.Close() })
	return receiver
}

func stepDown(t *testing.T, cluster *natsbed.Cluster, endpoint string) {
	t.Helper()
	reply, err := cluster.JetStream().Conn().Request("$JS.API."+endpoint, nil, patience)
	require.NoError(t, err)
	require.Contains(t, string(reply.Data), `"success":true`)
}

// leadApart moves a consumer's leader, and its stream's, away from a node.
func leadApart(t *testing.T, cluster *natsbed.Cluster, q *natsbed.Queue, node int) {
	t.Helper()
	name := q.Stream.CachedInfo().Config.Name
	for cluster.Leader(t, name, "") == node {
		stepDown(t, cluster, "STREAM.LEADER.STEPDOWN."+name)
	}
	for cluster.Leader(t, name, "billing") == node {
		stepDown(t, cluster, "CONSUMER.LEADER.STEPDOWN."+tokens(q))
	}
}

func TestFailuresDuringAnElectionAreCaptured(t *testing.T) {
	t.Parallel()
	const count = 20
	cluster := natsbed.NewCluster(t)
	q := cluster.NewSource(t, natsbed.Spec{})
	first := open(t, settings{"url": cluster.URL()})
	require.NoError(t, drain(t, first, q.Route()).Close())
	require.NoError(t, first.Close())
	victim := cluster.Leader(t, advisoryStream, "")
	leadApart(t, cluster, q, victim)
	broker := open(t, settings{"url": cluster.NodeURL((victim + 1) % natsbed.Nodes)})
	require.NoError(t, drain(t, broker, q.Route()).Close())
	q.SendMany(t, count)

	cluster.Kill(victim)
	cluster.Leader(t, q.Stream.CachedInfo().Config.Name, "billing") // The bed's client has reconnected.
	q.Terminate(t, count)

	cluster.Leader(t, advisoryStream, "")
	receiver := drainSoon(t, broker, q.Route())
	for seen := map[string]bool{}; len(seen) < count; {
		seen[string(envelope.Body(receive(t, receiver, 1)[0].Message))] = true
	}
}

func TestSendsGoOnAfterTheLeaderIsKilled(t *testing.T) {
	testbed.Full(t)
	t.Parallel()
	const batches, size = 20, 100
	cluster := natsbed.NewCluster(t)
	q := cluster.NewSource(t, natsbed.Spec{})
	victim := cluster.Leader(t, q.Stream.CachedInfo().Config.Name, "")
	broker := open(t, settings{"url": cluster.NodeURL((victim + 1) % natsbed.Nodes)})
	var longest time.Duration
	for i := range batches {
		if i == batches/2 {
			go cluster.Kill(victim)
		}
		var open []drivers.Outgoing
		for j := range size {
			open = append(open, drivers.Outgoing{Message: message("order"), DedupID: fmt.Sprint("dlq1-", i, "-", j)})
		}
		began := time.Now()
		for len(open) > 0 {
			require.Less(t, time.Since(began), patience)
			var again []drivers.Outgoing
			for j, outcome := range broker.Publish(t.Context(), q.Subject, open) {
				require.NotEqual(t, drivers.Rejected, outcome.Status, "%v", outcome.Err)
				if outcome.Status != drivers.Confirmed {
					again = append(again, open[j])
				}
			}
			open = again
			time.Sleep(10 * time.Millisecond)
		}
		longest = max(longest, time.Since(began))
	}
	t.Logf("the slowest batch took %v", longest)
	assert.Equal(t, batches*size, stored(t, q))
}
