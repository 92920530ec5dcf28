package consumers

import (
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

const shipping = "shipping"

// withShipping starts a bed that has a second route, with a queue of its own.
func withShipping(t *testing.T, policy string) (*routebed.Bed, *routebed.Source) {
	t.Helper()
	server := natsbed.New(t)
	queue := routebed.WorkQueue(t, server, time.Minute)
	b := routebed.Start(t, routebed.Options{NATS: server, Policy: policy, Routes: shipping + ": {source: " + queue.Route().Source + "}"})
	return b, routebed.Read(t, queue)
}

func screenOn(t *testing.T, b *routebed.Bed, name string, messages ...*dlqv1.Message) (actions []dlqv1.Action) {
	t.Helper()
	response, err := b.Messages.Screen(t.Context(), &dlqv1.ScreenRequest{Route: name, Messages: messages})
	require.NoError(t, err)
	for _, verdict := range response.GetVerdicts() {
		actions = append(actions, verdict.GetAction())
	}
	return actions
}

func TestRetryForwardedToAnotherRouteIsNewThere(t *testing.T) {
	t.Parallel()
	b, next := withShipping(t, "retry: {delayed: [10ms]}")
	b.Settle(transient, b.Queue.Deliver(order()))
	forwarded := next.Deliver(b.Queue.Next())
	assert.Equal(t, []dlqv1.Action{process}, screenOn(t, b, shipping, forwarded))

	reported, err := b.Messages.ReportFailure(t.Context(), &dlqv1.ReportFailureRequest{Route: shipping, Message: forwarded, Reason: transient})
	require.NoError(t, err)
	assert.Equal(t, dlqv1.Action_ACTION_RETRY_SCHEDULED, reported.GetVerdict().GetAction())
	b.AwaitCounts(t, shipping, &dlqv1.Counts{Received: 1, Retrying: 1})
	b.Expect(&dlqv1.Counts{Received: 1, Sent: 1})
}

func TestRepairedPublishReachesEveryRouteOfItsSubject(t *testing.T) {
	t.Parallel()
	server := natsbed.New(t)
	queue := server.NewSource(t, natsbed.Spec{})
	_, err := queue.Stream.CreateConsumer(t.Context(), jetstream.ConsumerConfig{Durable: shipping})
	require.NoError(t, err)
	b := routebed.Start(t, routebed.Options{
		NATS: server, Queue: queue, Policy: routebed.OrderSchema,
		Routes: shipping + ": {source: " + queue.Stream.CachedInfo().Config.Name + "/shipping}",
	})
	_, err = b.Messages.Publish(t.Context(), &dlqv1.PublishRequest{Route: route, Messages: []*dlqv1.Message{event{42, 1}.message()}})
	require.NoError(t, err)
	repair := routebed.Everything()
	repair.Patch = `{"currency":"EUR"}`

	b.RunReplay(t, repair)
	first := b.Queue.Next()
	assert.Equal(t, []dlqv1.Action{process}, screenOn(t, b, shipping, first))

	b.Settle(permanent, first)
	b.RunReplay(t, repair)
	assert.Equal(t, []dlqv1.Action{skip}, screenOn(t, b, shipping, b.Queue.Next()), "by now the other route has had it")
}

func TestReplayToAnotherRouteAwaitsNoCompletion(t *testing.T) {
	t.Parallel()
	b, next := withShipping(t, "confirms: true, confirm_timeout: 100ms")
	letters := b.SettleAll(permanent, routebed.Orders("e", 2))
	moved, kept := letters[0].GetLetterId(), letters[1].GetLetterId()
	move := routebed.Only(moved)
	move.Destination = next.Subject
	b.RunReplay(t, move)
	assert.Equal(t, []dlqv1.Action{process}, screenOn(t, b, shipping, next.Next()))

	// The later send's timeout shows that the earlier one's has passed.
	b.RunReplay(t, routebed.Only(kept))
	b.AwaitState(t, kept, dlqv1.State_STATE_IN_DOUBT)
	assert.Equal(t, dlqv1.State_STATE_SENT, b.Letter(t, moved).GetState())
}
