package nats_test

import (
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

// orders is the work queue ORDERS/billing, under the same name on every server.
func orders(t *testing.T, bed *natsbed.Bed) *natsbed.Queue {
	return bed.NewSource(t, stream(func(c *jetstream.StreamConfig) { c.Name, c.Retention = "ORDERS", jetstream.WorkQueuePolicy }))
}

func TestEachDomainCapturesItsOwnFailures(t *testing.T) {
	hub, leaf := natsbed.NewHubAndLeaf(t, "hub", "edge")
	onHub, onLeaf := orders(t, hub), orders(t, leaf)
	hubBroker := open(t, settings{"url": hub.URL(), "ack_wait": "10m"})
	leafBroker := open(t, settings{"url": hub.URL(), "domain": "edge", "ack_wait": "10m"})
	hubLetters, leafLetters := drain(t, hubBroker, onHub.Route()), drain(t, leafBroker, onLeaf.Route())
	hub.AwaitLink(t, leaf)
	onHub.Send(t, message("healthy"))
	onLeaf.Send(t, message("failed on the leaf"))
	onLeaf.Fail(t, 1)
	hub.AwaitLink(t, leaf)

	held := receive(t, leafLetters, 1)
	assert.Equal(t, "failed on the leaf", string(envelope.Body(held[0].Message)))
	require.Eventually(t, func() bool {
		requireIdle(t, hubLetters)
		return backlog(t, hubBroker, onHub.Route()) == 0
	}, patience, poll)
	assert.EqualValues(t, 1, backlog(t, leafBroker, onLeaf.Route()), "the hub's acknowledgement reached the leaf's durable")
	require.NoError(t, leafLetters.Ack(t.Context(), held))
	assert.Zero(t, stored(t, onLeaf))
	assert.Equal(t, "healthy", string(envelope.Body(onHub.Take(t, 1)[0])))
}

func TestALeafWithNoDomainDeletesNothingOnTheHub(t *testing.T) {
	hub, leaf := natsbed.NewHubAndLeaf(t, "", "")
	onHub, onLeaf := orders(t, hub), orders(t, leaf)
	receiver := drain(t, open(t, settings{"url": hub.URL()}), onHub.Route())
	hub.AwaitLink(t, leaf)
	onHub.Send(t, message("healthy"))
	onLeaf.Send(t, message("failed on the leaf"))
	onLeaf.Fail(t, 1)

	got := receive(t, receiver, 1)
	assert.True(t, got[0].Missing)
	require.NoError(t, receiver.Ack(t.Context(), got))
	assert.Equal(t, 1, stored(t, onHub))
}

func TestAnotherDomainsStreamConfirmsNothing(t *testing.T) {
	hub, leaf := natsbed.NewHubAndLeaf(t, "hub", "edge")
	hub.NewSource(t, stream(func(c *jetstream.StreamConfig) { c.Name, c.Subjects = "ORDERS", []string{"orders"} }))
	leaf.NewSource(t, stream(func(c *jetstream.StreamConfig) { c.Name, c.Subjects, c.MaxMsgSize = "ORDERS", []string{"orders"}, 1 }))
	hub.AwaitLink(t, leaf)
	broker := open(t, settings{"url": hub.URL(), "domain": "edge"})
	for range 10 {
		assert.Equal(t, drivers.Rejected, publish(t, broker, "orders", message("too large for the leaf")).Status)
	}
}

func TestAnOriginalTooLargeForTheLinkHoldsNothingBack(t *testing.T) {
	t.Parallel() // It waits out two requests.
	hub, leaf := natsbed.NewHubAndLeaf(t, "hub", "edge")
	q, broker := orders(t, leaf), open(t, settings{"url": hub.URL(), "domain": "edge"})
	require.NoError(t, drain(t, broker, q.Route()).Close())
	assert.Contains(t, check(t, broker, q.Route()), "WARNING originals-exceed-link")
	q.Send(t, message(strings.Repeat("x", 1_000_000)), message("small"))
	q.Fail(t, 2)

	missing := map[string]bool{}
	for deadline := time.Now().Add(2 * patience); len(missing) < 2; {
		require.True(t, time.Now().Before(deadline))
		receiver := drainSoon(t, broker, q.Route())
		batch, _ := receiver.Receive(t.Context(), 2) // It fails while the link is down.
		for _, delivery := range batch {
			missing[delivery.Message.GetOrigin().GetPosition()] = delivery.Missing
		}
		require.NoError(t, receiver.Ack(t.Context(), batch))
		require.NoError(t, receiver.Close())
	}
	assert.Equal(t, map[string]bool{"1": true, "2": false}, missing)
	assert.Equal(t, 1, stored(t, q), "the large original stays in its stream")
}

func TestOriginalsSurviveABackup(t *testing.T) {
	bed, broker := start(t)
	q := orders(t, bed)
	require.NoError(t, drain(t, broker, q.Route()).Close())
	q.Send(t, message("in the backup"))
	q.Fail(t, 1)
	restore := bed.Backup(t, "ORDERS")
	q.Send(t, message("after the backup"))
	q.Fail(t, 1)
	restore()
	q.Send(t, message("healthy, with the same sequence"))

	receiver := drain(t, broker, q.Route())
	got := receive(t, receiver, 2)
	assert.Equal(t, "in the backup", string(envelope.Body(got[0].Message)))
	assert.True(t, got[1].Missing)
	require.NoError(t, receiver.Ack(t.Context(), got))
	assert.Equal(t, 1, stored(t, q))
	assert.Equal(t, "healthy, with the same sequence", string(envelope.Body(q.Take(t, 1)[0])))
}
