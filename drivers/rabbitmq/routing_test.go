package rabbitmq_test

import (
	"strings"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
)

// topicRoute makes a source on a topic exchange, whose dead letters are routed by
// key too, and a bystander that gets every message of that exchange.
func (f *fixture) topicRoute() (route drivers.Route, exchange, bystander string) {
	exchange = strings.ReplaceAll(f.Name(), "/", ".") + time.Now().Format(".150405.000000")
	route = f.bed.NewQueueWith(f, amqp.Table{"x-dead-letter-exchange": exchange + ".dlx"}, nil).Route()
	bystander = route.Source + ".bystander"
	f.bed.Declare(f, bystander, nil)
	f.bed.Bind(f, route.Source, exchange, "topic", "order.*")
	f.bed.Bind(f, bystander, exchange, "topic", "#")
	f.bed.Bind(f, route.DeadLetters, exchange+".dlx", "topic", "order.*")
	return route, exchange, bystander
}

func (f *fixture) capture(receiver drivers.Receiver, n int) (messages []*dlqv1.Message) {
	deliveries := f.receive(receiver, n)
	require.NoError(f, receiver.Ack(f.ctx, deliveries))
	for _, delivery := range deliveries {
		messages = append(messages, delivery.Message)
	}
	return messages
}

func replayKeepsItsRoutingKey(f *fixture) {
	const own, dlq = `^dlq\.replay\.`, `\.dlq$`
	management := strings.Replace(f.bed.ManagementURL(), "guest:guest@", "", 1)
	for name, settings := range map[string]map[string]any{
		"own exchange":          {"url": f.bed.User(f, "binder", "", own, own+`|^amq\.default$|^q-`, own+"|"+dlq)},
		"default exchange":      {"url": f.user("writer", "", `^amq\.default$`, dlq)},
		"with a listing":        {"url": f.user("lister", "management", `^amq\.default$`, dlq), "management": management},
		"may not bind":          {"url": f.bed.User(f, "declarer", "", own, `^amq\.default$`, dlq)},
		"may bind, but no more": {"url": f.bed.User(f, "unwritten", "", own, `^amq\.default$|^q-`, own+"|"+dlq)},
	} {
		f.broker = f.open(settings)
		route, exchange, bystander := f.topicRoute()
		keys := []string{"order.cancelled", "order.paid", "order.cancelled"}
		for _, key := range keys {
			f.bed.PublishTo(f, exchange, key, amqp.Publishing{})
		}
		f.bed.Settle(f, route.Source, len(keys), rabbitmqbed.Reject)
		receiver := f.drain(route)
		// Each round replays what the round before dead-lettered.
		for range 3 {
			f.requireStatuses(f.publish(route.Source, f.capture(receiver, len(keys))...), drivers.Confirmed, drivers.Confirmed, drivers.Confirmed)
			for i, got := range f.bed.Settle(f, route.Source, len(keys), rabbitmqbed.Reject) {
				assert.Equal(f, keys[i], got.RoutingKey, name)
				assert.Equal(f, exchange, got.Headers["dlq-origin-exchange"], name)
				assert.NotContains(f, got.Headers, "BCC", name)
				assert.Equal(f, name == "own exchange", got.Exchange != "", name)
			}
		}
		assert.Equal(f, len(keys), f.bed.Depth(f, bystander), name)
	}
}

func keyThatNamesAnotherQueue(f *fixture) {
	route, exchange, _ := f.topicRoute()
	f.bed.Declare(f, "order.twin", nil)
	f.bed.PublishTo(f, exchange, "order.twin", amqp.Publishing{})
	f.bed.PublishTo(f, exchange, "order.single", amqp.Publishing{})
	f.bed.Settle(f, route.Source, 2, rabbitmqbed.Reject)
	dead := f.capture(f.drain(route), 2)

	f.requireStatuses(f.publish(route.Source, dead...), drivers.Confirmed, drivers.Confirmed)
	assert.Equal(f, "order.twin", f.bed.Settle(f, route.Source, 2, rabbitmqbed.Acknowledge)[0].RoutingKey)

	url := f.user("narrow", "management", `^amq\.default$`, `\.dlq$`)
	for _, management := range []string{"", strings.Replace(f.bed.ManagementURL(), "guest:guest@", "", 1)} {
		f.broker = f.open(map[string]any{"url": url, "management": management})
		outcomes := f.publish(route.Source, dead...)
		f.requireStatuses(outcomes, drivers.Rejected, drivers.Confirmed)
		assert.ErrorContains(f, outcomes[0].Err, "dlq.replay."+route.Source)
		assert.Equal(f, "order.single", f.bed.Settle(f, route.Source, 1, rabbitmqbed.Acknowledge)[0].RoutingKey)
	}
	assert.Zero(f, f.bed.Depth(f, "order.twin"))
	assert.Zero(f, f.bed.Depth(f, route.Source))
}

func keysFromOtherPlaces(f *fixture) {
	route, exchange, _ := f.topicRoute()
	f.bed.PublishTo(f, exchange, "order.received", amqp.Publishing{})
	consumer, err := f.broker.Consume(f.ctx, route)
	require.NoError(f, err)
	received := f.capture(consumer, 1)[0]
	require.NoError(f, consumer.Close())

	reported := text("", envelope.NewHeader("dlq-routing-key", []byte("order.reported")))
	// It passed a delay queue long ago, and its consumer then republished it.
	delayed := text("", &dlqv1.Header{Name: "x-death", WireType: "array", Value: &dlqv1.Header_Text{
		Text: `[{"table":{"queue":"delay","reason":"expired","exchange":"later","routing-keys":["in.5s"]}}]`,
	}})
	delayed.Origin = &dlqv1.Origin{Address: route.Source}
	f.requireStatuses(f.publish(route.Source, received, reported, delayed), drivers.Confirmed, drivers.Confirmed, drivers.Confirmed)
	got := f.bed.Settle(f, route.Source, 3, rabbitmqbed.Acknowledge)
	assert.Equal(f, []string{"order.received", "order.reported", route.Source}, []string{got[0].RoutingKey, got[1].RoutingKey, got[2].RoutingKey})
	assert.Equal(f, exchange, got[0].Headers["dlq-origin-exchange"])
	assert.Equal(f, amqp.Table{"dlq-replay": "m1"}, got[1].Headers)

	outcome := f.publish("no-such-queue", received)[0]
	assert.Equal(f, drivers.Rejected, outcome.Status)
	assert.ErrorIs(f, outcome.Err, drivers.ErrNotFound)

	// A queue's name is an address, not a key, so it does not follow the message elsewhere.
	plain := f.bed.NewQueueWith(f, nil, nil).Route()
	f.bed.Publish(f, plain.Source, amqp.Publishing{})
	f.bed.Settle(f, plain.Source, 1, rabbitmqbed.Reject)
	f.requireStatuses(f.publish(route.Source, f.capture(f.drain(plain), 1)...), drivers.Confirmed)
	assert.Equal(f, route.Source, f.bed.Settle(f, route.Source, 1, rabbitmqbed.Acknowledge)[0].RoutingKey)
}

func replayIsPersistent(f *fixture) {
	route := f.bed.NewQueueWith(f, nil, nil).Route()
	f.bed.Publish(f, route.Source, amqp.Publishing{DeliveryMode: amqp.Transient})
	f.bed.Settle(f, route.Source, 1, rabbitmqbed.Reject)
	f.requireStatuses(f.publish(route.Source, f.capture(f.drain(route), 1)...), drivers.Confirmed)
	assert.Equal(f, amqp.Persistent, f.bed.Settle(f, route.Source, 1, rabbitmqbed.Acknowledge)[0].DeliveryMode)
}

func failureThatWouldVanish(f *fixture) {
	route, exchange, bare := f.topicRoute()
	narrow := f.bed.NewQueueWith(f, amqp.Table{"x-dead-letter-exchange": exchange + ".narrow"}, nil).Route()
	f.bed.Bind(f, narrow.DeadLetters, exchange+".narrow", "topic", "invoice.*")
	f.bed.PublishTo(f, exchange, "order.paid", amqp.Publishing{})
	f.bed.Settle(f, route.Source, 1, rabbitmqbed.Reject)
	dead, reported := f.capture(f.drain(route), 1)[0], text("reported")
	reported.Origin = dead.GetOrigin()

	for queue, want := range map[string]string{route.Source: "^$", bare: "has no dead-letter exchange", narrow.Source: "route it to no queue"} {
		var destination drivers.Destination
		require.Eventually(f, func() bool { // A slow management API is not waited for.
			destination, _ = f.broker.Destination(f.ctx, queue)
			return destination.LosesFailure != nil
		}, patience, 100*time.Millisecond)
		assert.Regexp(f, want, destination.LosesFailure(dead))
		assert.Empty(f, destination.LosesFailure(reported), "its consumer does not depend on the exchange")
	}
	destination, err := f.open(map[string]any{"url": f.bed.URL()}).Destination(f.ctx, bare)
	require.NoError(f, err)
	assert.Nil(f, destination.LosesFailure, "nothing is known without the management API")
}

func delayQueuesAddToRedeliveryTime(f *fixture) {
	route := f.bed.NewQueueWith(f, amqp.Table{"x-dead-letter-routing-key": "retry.11s"}, nil).Route()
	f.bed.Declare(f, "retry.11s", amqp.Table{"x-message-ttl": 11000, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": route.Source})
	require.Eventually(f, func() bool {
		source, err := f.broker.Source(f.ctx, route)
		return err == nil && source.RedeliveryTime == 11*time.Second
	}, patience, 100*time.Millisecond)
	source, err := f.broker.Source(f.ctx, f.bed.NewQueueWith(f, nil, nil).Route())
	require.NoError(f, err)
	assert.Zero(f, source.RedeliveryTime)
}

func severalURLs(f *fixture) {
	route, link := f.bed.NewQueueWith(f, nil, nil).Route(), f.bed.Settings()["url"].(string)
	f.broker = f.open(map[string]any{"url": link + ", " + f.bed.URL()})
	f.drain(route)
	defer f.bed.Cut()()
	f.requireStatuses(f.publish(route.Source, text("a")), drivers.Confirmed)
	assert.Equal(f, 1, f.bed.Depth(f, route.Source))
}
