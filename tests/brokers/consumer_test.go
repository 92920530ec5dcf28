package brokers_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

func (g gateway) publish(t *testing.T, messages ...*dlqv1.Message) []dlqv1.Action {
	t.Helper()
	response, err := g.Messages.Publish(t.Context(), &dlqv1.PublishRequest{Route: orders, Messages: messages})
	require.NoError(t, err)
	return each(response.GetVerdicts(), (*dlqv1.Verdict).GetAction)
}

func (g gateway) receive(t *testing.T) *dlqv1.Delivery {
	t.Helper()
	return gatewaybed.Await(t, "a delivery", func() []*dlqv1.Delivery {
		response, err := g.Messages.Receive(t.Context(), &dlqv1.ReceiveRequest{Route: orders})
		require.NoError(t, err)
		return response.GetDeliveries()
	}, func(deliveries []*dlqv1.Delivery) bool { return len(deliveries) > 0 })[0]
}

func (g gateway) ack(t *testing.T, delivery *dlqv1.Delivery) {
	t.Helper()
	response, err := g.Messages.Ack(t.Context(), &dlqv1.AckRequest{Route: orders, Receipts: []string{delivery.GetReceipt()}})
	require.NoError(t, err)
	require.Equal(t, dlqv1.Action_ACTION_COMPLETED, response.GetVerdicts()[0].GetAction())
}

// consume is a consumer that knows nothing of its broker. It settles n deliveries,
// and fails those for which the handler gives a reason.
func (g gateway) consume(t *testing.T, n int, handle func(*dlqv1.Message) dlqv1.Reason) (seen []*dlqv1.Message) {
	t.Helper()
	for range n {
		delivery := g.receive(t)
		seen = append(seen, delivery.GetMessage())
		reason := handle(delivery.GetMessage())
		if reason == dlqv1.Reason_REASON_UNSPECIFIED {
			g.ack(t, delivery)
			continue
		}
		_, err := g.Messages.Nack(t.Context(), &dlqv1.NackRequest{Route: orders, Receipt: delivery.GetReceipt(), Reason: reason})
		require.NoError(t, err)
	}
	return seen
}

func testConsumer(t *testing.T, bed drivertest.Harness) {
	g, q := serveQueue(t, bed, keys{
		"confirms": true, "fan_out": "allow", "schema": keys{"json": "order.json"}, "retry": keys{"delayed": "20ms"},
	})
	good, flaky, broken := order(1, "tenant", "acme"), order(2), order(3)
	invalid := func(text string) *dlqv1.Message { return &dlqv1.Message{Body: &dlqv1.Message_Text{Text: text}} }
	const published = dlqv1.Action_ACTION_PUBLISHED
	q.Send(t, invalid(`{"from": "a producer with its own client"}`))
	require.Equal(t, []dlqv1.Action{published, dlqv1.Action_ACTION_DEAD_LETTERED, published, published}, g.publish(t, good, invalid("{}"), flaky, broken))

	failOnce := map[string]dlqv1.Reason{flaky.GetId(): timeout, broken.GetId(): rejected}
	handle := func(m *dlqv1.Message) dlqv1.Reason {
		defer delete(failOnce, m.GetId())
		return failOnce[m.GetId()]
	}
	requireFaithful(t, []*dlqv1.Message{good, flaky, flaky, broken}, g.consume(t, 4, handle))
	g.AwaitCounts(t, orders, &dlqv1.Counts{Received: 4, Dead: 3, Resolved: 1})

	replay := g.replayAll(t, orders)
	requireFaithful(t, []*dlqv1.Message{broken}, g.consume(t, 1, handle))
	requireSame(t, &dlqv1.ReplayCounts{Selected: 3, Sent: 1, Skipped: 2, Resolved: 1}, g.Replay(t, replay.GetId()).GetCounts())
	requireSame(t, &dlqv1.Counts{Received: 4, Dead: 2, Resolved: 2}, g.Counts(t, orders))

	// Stopping hands back whatever the gateway did not settle.
	g.Stop()
	assert.True(t, q.Empty(t), "the broker still holds a message")
}
