package bench

import (
	"fmt"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
)

func (s *suite) rabbitMQMessages() int { return s.messages / 6 }

// rabbitMQ moves persistent messages into a quorum queue: by the shovel plugin
// from another quorum queue, and by the gateway from its store.
func (s *suite) rabbitMQ(t *testing.T) {
	bed, n := rabbitmqbed.New(t), s.rabbitMQMessages()
	messages := generate(n, func(i int) amqp.Publishing {
		return amqp.Publishing{MessageId: eventID(i), Body: order(i), DeliveryMode: amqp.Persistent}
	})
	s.each(t, s.runs, func(tr *trial) {
		fill := func() drivers.Route {
			queues := bed.NewQueue(tr).Route()
			bed.Publish(tr, queues.DeadLetters, messages...)
			return queues
		}
		empty := func(queue string) {
			require.Equal(tr, n, bed.Depth(tr, queue))
			taken := bed.Settle(tr, queue, n, func(last amqp.Delivery) error { return last.Ack(true) })
			requireOrders(tr, generate(n, func(i int) []byte { return taken[i].Body }), n)
		}

		queues := fill()
		tr.rate("rabbitmq.shovel", n, func() {
			bed.Shovel(tr, queues.DeadLetters, queues.Source)
			tr.await("messages shovelled", n, func() int { return bed.Depth(tr, queues.Source) })
		})
		empty(queues.Source)

		queues = fill()
		tr.start(tr.routeConfig("rabbitmq", bed.URL(), fmt.Sprintf("source: %s, replay_to: %[1]s, dead_letters: %s", queues.Source, queues.DeadLetters)))
		tr.awaitDead(n)
		tr.gatewayRate("rabbitmq.replay", n, func() { tr.replayAll(n) })
		empty(queues.Source)
	})
}
