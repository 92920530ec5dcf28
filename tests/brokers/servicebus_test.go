package brokers_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/servicebusbed"
)

func serviceBus(t *testing.T) *servicebusbed.Bed {
	t.Parallel()
	return servicebusbed.NewStandIn(t)
}

// failTransfer has a body fail on its way through a queue. It returns the queue that it was meant for.
func failTransfer(t *testing.T, bed *servicebusbed.Bed, via *servicebusbed.Queue, body string) *servicebusbed.Queue {
	target := bed.CreateQueue(t, servicebusbed.FreshName(), admin.QueueProperties{Status: new(admin.EntityStatusDisabled)})
	bed.SendVia(t, via.Name, target.Name, body)
	target.Update(t, func(p *admin.QueueProperties) { p.Status = new(admin.EntityStatusActive) })
	return target
}

func TestServiceBusTransferDeadLetterNeedsADestination(t *testing.T) {
	for name, extra := range map[string]keys{"by default": nil, "with replay_to": {"replay_to": "orders"}} {
		t.Run(name, func(t *testing.T) {
			bed := serviceBus(t)
			q := bed.CreateQueue(t, "orders", admin.QueueProperties{})
			shipping := failTransfer(t, bed, q, "ship it")
			g := serve(t, keys{"main": brokerKeys(bed)}, keys{orders: routeKeys(q, extra)})
			g.awaitDead(t, orders, 1)
			requireOnlySentWithADestination(t, g, q, shipping)
		})
	}
}

func requireOnlySentWithADestination(t *testing.T, g gateway, source, target *servicebusbed.Queue) {
	t.Helper()
	replay := g.replayAll(t, orders)
	require.True(t, source.Empty(t), "it went to the queue that it was only passing through")
	items, err := g.Replays.ListReplayItems(t.Context(), &dlqv1.ListReplayItemsRequest{Id: replay.GetId()})
	require.NoError(t, err)
	assert.Equal(t, []dlqv1.Skip{dlqv1.Skip_SKIP_NO_DESTINATION}, each(items.GetItems(), (*dlqv1.ReplayItem).GetSkip))

	g.RunReplay(t, &dlqv1.CreateReplayRequest{Route: orders, Filter: &dlqv1.Filter{All: true}, Destination: target.Name})
	assert.Equal(t, []string{"ship it"}, bodies(target.Take(t, 1)))
}

func TestServiceBusRoutesWithACollectorReadEveryDeadLetterQueue(t *testing.T) {
	bed := serviceBus(t)
	collector := bed.CreateQueue(t, "errors", admin.QueueProperties{})
	forwarding := bed.CreateQueue(t, "orders", admin.QueueProperties{ForwardDeadLetteredMessagesTo: bed.ForwardTo(collector.Name)})
	plain := bed.CreateQueue(t, "billing", admin.QueueProperties{})
	forwarding.Send(t, order(1), order(2))
	forwarding.Fail(t, 2)
	collector.Fail(t, 1)
	plain.Send(t, order(3))
	plain.Fail(t, 1)
	failTransfer(t, bed, forwarding, "via orders")
	failTransfer(t, bed, plain, "via billing")

	shared := keys{"dead_letters": collector.Name}
	g := serve(t, keys{"main": brokerKeys(bed)}, keys{orders: routeKeys(forwarding, shared), "billing": routeKeys(plain, shared)})
	assert.ElementsMatch(t, []string{bodyOf(order(1)), bodyOf(order(2)), "via orders"}, bodies(messagesOf(g.awaitDead(t, orders, 3))))
	assert.ElementsMatch(t, []string{bodyOf(order(3)), "via billing"}, bodies(messagesOf(g.awaitDead(t, "billing", 2))))
}

// serveCollector fills a collector with small dead letters, and then serves it.
func serveCollector(t *testing.T, bed *servicebusbed.Bed, settings admin.QueueProperties, count int, prepare func()) (gateway, *servicebusbed.Queue) {
	q, collector := bed.CreateQueue(t, "orders", admin.QueueProperties{}), bed.CreateQueue(t, "errors", settings)
	collector.SendBatch(t, each(numbered(count), bodyOf)...)
	prepare()
	g := serve(t, keys{"main": brokerKeys(bed)}, keys{orders: routeKeys(q, keys{"dead_letters": collector.Name})})
	g.AwaitCounts(t, orders, &dlqv1.Counts{Received: int64(count), Dead: int64(count)})
	return g, q
}

func TestServiceBusIsAskedForFewMessagesWhenTheyCanBeLarge(t *testing.T) {
	for kilobytes, most := range map[int64]int{256: 256, 1 << 10: 64, 100 << 10: 16} {
		t.Run(fmt.Sprint(kilobytes, " KB"), func(t *testing.T) {
			bed := serviceBus(t)
			serveCollector(t, bed, admin.QueueProperties{MaxMessageSizeInKilobytes: &kilobytes, LockDuration: new("PT1M")}, 600, func() {})
			asked := bed.Usage(t).MostLinkCredit
			assert.True(t, asked > 1 && asked <= most, "it asked for %d messages", asked)
		})
	}
}

func TestServiceBusStandardTierIsNeverThrottled(t *testing.T) {
	const count = 1500
	bed := serviceBus(t)
	g, _ := serveCollector(t, bed, admin.QueueProperties{LockDuration: new("PT1M")}, count, func() { bed.BecomeStandard(t) })
	require.Zero(t, bed.Usage(t).Throttled, "by capture")
	assert.EqualValues(t, count, g.replayAll(t, orders).GetCounts().GetSent())
	assert.Zero(t, bed.Usage(t).Throttled, "by the replay")
	arrived, err := bed.Admin.GetQueueRuntimeProperties(t.Context(), "orders", nil)
	require.NoError(t, err)
	assert.EqualValues(t, count, arrived.ActiveMessageCount)
}

func TestServiceBusReplayThatNoRuleMatchesIsNotSent(t *testing.T) {
	bed := serviceBus(t)
	topic := bed.CreateTopic(t, admin.TopicProperties{})
	q := bed.CreateSubscription(t, topic, "billing", admin.SubscriptionProperties{})
	q.Send(t, order(1, "region", "eu"), order(2, "region", "us"))
	q.Fail(t, 2)
	g := serve(t, keys{"main": brokerKeys(bed)}, keys{orders: routeKeys(q, nil)})
	g.awaitDead(t, orders, 2)
	q.SetRule(t, &admin.CorrelationFilter{ApplicationProperties: map[string]any{"region": "eu"}})

	replay := g.replayAll(t, orders)
	assert.Equal(t, []string{bodyOf(order(1))}, bodies(q.Take(t, 1)))
	assert.EqualValues(t, 1, replay.GetCounts().GetSent())
	left := g.AllLetters(t, orders, &dlqv1.Filter{State: []dlqv1.State{dlqv1.State_STATE_DEAD}})
	assert.Equal(t, bodyOf(order(2)), strings.Join(bodies(messagesOf(left)), ""))
}
