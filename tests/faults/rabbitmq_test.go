package faults

import (
	"context"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
)

type rabbitBroker struct{ bed *rabbitmqbed.Bed }

// quickDeadLetters keeps a node from waiting three minutes to dead-letter a message again after a crash.
const quickDeadLetters = "-rabbit dead_letter_worker_publisher_confirm_timeout 5000"

func startRabbitMQ(t *testing.T) broker {
	// Several schedulers wait for each other as code loads, which is slow on a busy machine.
	return rabbitBroker{rabbitmqbed.New(t, quickDeadLetters, "+S 1:1")}
}

func startRabbitMQCluster(t *testing.T) broker {
	return rabbitBroker{rabbitmqbed.NewCluster(t, quickDeadLetters)}
}

func (b rabbitBroker) sourceLeader(t *testing.T, route drivers.Route) int {
	return b.bed.Leader(t, route.Source)
}

func (b rabbitBroker) deadLetterLeader(t *testing.T, route drivers.Route) int {
	return b.bed.Leader(t, route.DeadLetters)
}

func (b rabbitBroker) killNode(t *testing.T, node int) func() {
	b.bed.Kill(node)
	return func() { b.bed.Start(t, node) }
}

func (b rabbitBroker) name() string             { return "rabbitmq" }
func (b rabbitBroker) settings() map[string]any { return b.bed.Settings() }
func (b rabbitBroker) restart(t *testing.T)     { b.bed.Restart(t) }
func (b rabbitBroker) cut() func()              { return b.bed.Cut() }
func (b rabbitBroker) dropReplies() func()      { return b.bed.DropReplies() }

func (b rabbitBroker) newQueue(t *testing.T) queue {
	return rabbitQueue{bed: b.bed, names: b.bed.NewQueue(t).Route()}
}

type rabbitQueue struct {
	bed   *rabbitmqbed.Bed
	names drivers.Route
}

func (q rabbitQueue) route() drivers.Route { return q.names }

// withChannel calls use on a fresh connection, if the broker is up.
func (q rabbitQueue) withChannel(ctx context.Context, use func(*amqp.Channel)) {
	connection, err := amqp.Dial(q.bed.URL())
	if err != nil {
		return
	}
	defer connection.Close()
	defer context.AfterFunc(ctx, func() { _ = connection.Close() })()
	if channel, err := connection.Channel(); err == nil {
		use(channel)
	}
}

func (q rabbitQueue) publish(ctx context.Context, messages []Content) []bool {
	confirmed := make([]bool, len(messages))
	q.withChannel(ctx, func(channel *amqp.Channel) {
		var confirms []*amqp.DeferredConfirmation
		if channel.Confirm(false) != nil {
			return
		}
		for _, m := range messages {
			confirm, err := channel.PublishWithDeferredConfirm("", q.names.Source, false, false, amqp.Publishing{
				MessageId: m.ID, ContentType: m.ContentType, Body: []byte(m.Body), DeliveryMode: amqp.Persistent,
				Headers: amqp.Table{keyHeader: m.Key, TraceHeader: m.Trace},
			})
			if err != nil {
				break
			}
			confirms = append(confirms, confirm)
		}
		for i, confirm := range confirms {
			confirmed[i] = confirm.Wait()
		}
	})
	return confirmed
}

func (q rabbitQueue) consume(ctx context.Context, deliver func(arrival)) {
	q.withChannel(ctx, func(channel *amqp.Channel) {
		if channel.Qos(prefetch, 0, false) != nil {
			return
		}
		deliveries, err := channel.Consume(q.names.Source, "", false, false, false, false, nil)
		if err != nil {
			return
		}
		for d := range deliveries {
			text := func(header string) string {
				value, _ := d.Headers[header].(string)
				return value
			}
			deliver(arrival{
				Delivery: Delivery{Redelivered: d.Redelivered, Content: Content{
					ID: d.MessageId, Key: text(keyHeader), ContentType: d.ContentType, Trace: text(TraceHeader), Body: string(d.Body),
				}},
				marker: text(markerHeader),
				origin: &dlqv1.Origin{Address: q.names.Source},
				ack:    func() { _ = d.Ack(false) },
				reject: func() { _ = d.Reject(false) },
			})
		}
	})
}

// drained cannot see unacknowledged messages, which AMQP does not count.
func (q rabbitQueue) drained(ctx context.Context) (empty bool) {
	q.withChannel(ctx, func(channel *amqp.Channel) {
		source, sourceErr := channel.QueueDeclarePassive(q.names.Source, true, false, false, false, nil)
		dead, deadErr := channel.QueueDeclarePassive(q.names.DeadLetters, true, false, false, false, nil)
		empty = sourceErr == nil && deadErr == nil && source.Messages+dead.Messages == 0
	})
	return empty
}
