package rabbitmqbed

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Queue is a source and its dead-letter queue.
type Queue struct {
	bed   *Bed
	route drivers.Route
}

// NewQueue makes quorum queues that are set up to lose nothing.
func (b *Bed) NewQueue(t testing.TB) drivertest.Queue {
	t.Helper()
	return b.NewQueueWith(t,
		amqp.Table{"x-queue-type": "quorum", "x-dead-letter-strategy": "at-least-once", "x-overflow": "reject-publish"},
		amqp.Table{"x-queue-type": "quorum", "x-delivery-limit": -1})
}

// NewQueueWith makes durable queues with these arguments: nil gives a classic
// queue. The source dead-letters through the default exchange unless told otherwise.
func (b *Bed) NewQueueWith(t testing.TB, source, deadLetters amqp.Table) *Queue {
	t.Helper()
	name := "q-" + uuid.NewString()[:13]
	route := drivers.Route{Name: name, Source: name, DeadLetters: name + ".dlq"}
	arguments := amqp.Table{}
	if _, own := source["x-dead-letter-exchange"]; !own {
		arguments = amqp.Table{"x-dead-letter-exchange": "", "x-dead-letter-routing-key": route.DeadLetters}
	}
	maps.Copy(arguments, source)
	b.Declare(t, route.DeadLetters, deadLetters)
	b.Declare(t, route.Source, arguments)
	return &Queue{bed: b, route: route}
}

// Declare makes one durable queue.
func (b *Bed) Declare(t testing.TB, name string, arguments amqp.Table) {
	t.Helper()
	channel := b.Channel(t)
	defer channel.Close()
	_, err := channel.QueueDeclare(name, true, false, false, false, arguments)
	require.NoError(t, err)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.lastDeclared = time.Now()
}

// Bind binds a queue to a durable exchange, which it declares.
func (b *Bed) Bind(t testing.TB, queue, exchange, kind, key string) {
	t.Helper()
	channel := b.Channel(t)
	defer channel.Close()
	require.NoError(t, channel.ExchangeDeclare(exchange, kind, true, false, false, false, nil))
	require.NoError(t, channel.QueueBind(queue, key, exchange, false, nil))
}

// Depth counts the messages of a queue that no consumer holds.
func (b *Bed) Depth(t testing.TB, name string) int {
	t.Helper()
	channel := b.Channel(t)
	defer channel.Close()
	state, err := channel.QueueDeclarePassive(name, true, false, false, false, nil)
	require.NoError(t, err)
	return state.Messages
}

// Publish sends native messages to a queue and waits for their confirms.
func (b *Bed) Publish(t testing.TB, queue string, messages ...amqp.Publishing) {
	t.Helper()
	b.PublishTo(t, "", queue, messages...)
}

// PublishTo is Publish through an exchange.
func (b *Bed) PublishTo(t testing.TB, exchange, key string, messages ...amqp.Publishing) {
	t.Helper()
	channel := b.Channel(t)
	defer channel.Close()
	require.NoError(t, channel.Confirm(false))
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for batch := range slices.Chunk(messages, batchSize) {
		confirms := make([]*amqp.DeferredConfirmation, len(batch))
		for i, message := range batch {
			var err error
			confirms[i], err = channel.PublishWithDeferredConfirm(exchange, key, false, false, message)
			require.NoError(t, err)
		}
		for _, confirm := range confirms {
			acked, err := confirm.WaitContext(ctx)
			require.NoError(t, err)
			require.True(t, acked, "the broker refused a message")
		}
	}
}

const batchSize = 1000

// Settle waits for n messages of a queue, and no more, and settles them in
// batches. It calls settle with the last delivery of each.
func (b *Bed) Settle(t testing.TB, queue string, n int, settle func(last amqp.Delivery) error) []amqp.Delivery {
	t.Helper()
	channel := b.Channel(t)
	defer channel.Close()
	var taken []amqp.Delivery
	for len(taken) < n {
		size := min(n-len(taken), batchSize)
		require.NoError(t, channel.Qos(size, 0, false))
		tag := uuid.NewString()
		deliveries, err := channel.Consume(queue, tag, false, false, false, false, nil)
		require.NoError(t, err)
		for range size {
			select {
			case delivery, open := <-deliveries:
				require.True(t, open, "the consumer was closed")
				taken = append(taken, delivery)
			case <-time.After(patience):
				t.Fatalf("%s gave %d of %d messages", queue, len(taken), n)
			}
		}
		require.NoError(t, channel.Cancel(tag, false))
		require.NoError(t, settle(taken[len(taken)-1]))
	}
	return taken
}

// Acknowledge is an argument of Settle.
func Acknowledge(last amqp.Delivery) error { return last.Ack(true) }

// Reject is an argument of Settle that dead-letters.
func Reject(last amqp.Delivery) error { return last.Nack(true, false) }

// Route implements drivertest.Queue.
func (q *Queue) Route() drivers.Route { return q.route }

// Send implements drivertest.Queue.
func (q *Queue) Send(t testing.TB, messages ...*dlqv1.Message) {
	t.Helper()
	publishings := make([]amqp.Publishing, len(messages))
	for i, message := range messages {
		var err error
		publishings[i], err = wire.Encode(message)
		require.NoError(t, err)
	}
	q.bed.Publish(t, q.route.Source, publishings...)
}

// Take implements drivertest.Queue.
func (q *Queue) Take(t testing.TB, n int) []*dlqv1.Message {
	t.Helper()
	return q.decode(q.bed.Settle(t, q.route.Source, n, Acknowledge))
}

// Fail implements drivertest.Queue.
func (q *Queue) Fail(t testing.TB, n int) []*dlqv1.Message {
	t.Helper()
	return q.decode(q.bed.Settle(t, q.route.Source, n, Reject))
}

func (q *Queue) decode(deliveries []amqp.Delivery) []*dlqv1.Message {
	messages := make([]*dlqv1.Message, len(deliveries))
	for i := range deliveries {
		// Producers of the bed address the queue by name, which is not part of the message.
		deliveries[i].Exchange, deliveries[i].RoutingKey = "", ""
		messages[i] = wire.Decode(&deliveries[i])
		messages[i].Origin = &dlqv1.Origin{Address: q.route.Source}
	}
	return messages
}

// Empty implements drivertest.Queue.
func (q *Queue) Empty(t testing.TB) bool {
	t.Helper()
	time.Sleep(100 * time.Millisecond)
	return q.bed.Depth(t, q.route.Source) == 0
}

// Refused returns a message over the node's max_message_size.
func (q *Queue) Refused() *dlqv1.Message {
	return &dlqv1.Message{
		IdValue: &dlqv1.Message_Id{Id: "refused"},
		Body:    &dlqv1.Message_Text{Text: strings.Repeat("x", maxMessageSize+1)},
	}
}
