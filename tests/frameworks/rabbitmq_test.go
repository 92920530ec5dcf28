package frameworks_test

import (
	"strings"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
)

func TestFrameworksOnRabbitMQ(t *testing.T) {
	testbed.Full(t)
	bed := rabbitmqbed.New(t)

	t.Run("Spring AMQP republishes after a delay queue", func(t *testing.T) {
		s := onRabbitMQ(t, bed, "delayed", "delayed")
		bed.Declare(t, "delay", amqp.Table{"x-message-ttl": 1, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "delayed"})
		s.send = func(body string) { bed.Publish(t, "delay", amqp.Publishing{Body: []byte(body)}) }
		s.program = java(t, "shop.SpringAmqpApp", "republish")
		s.want = failure{"delayed", handlerError, javaError, 0}
		s.run(t)
	})

	t.Run("Spring AMQP republishes from a topic exchange", func(t *testing.T) {
		s := onRabbitMQ(t, bed, "bound", "order.created")
		channel := bed.Channel(t)
		defer channel.Close()
		s.send = func(body string) {
			require.NoError(t, channel.Publish("amq.topic", s.key, false, false, amqp.Publishing{Body: []byte(body)}))
		}
		s.program = java(t, "shop.SpringAmqpApp", "republish")
		s.want = failure{"", handlerError, javaError, 0}
		s.run(t)
	})

	t.Run("Spring AMQP counts retries and rejects", func(t *testing.T) {
		s := onRabbitMQ(t, bed, "counted", "counted")
		s.send = func(body string) { bed.Publish(t, "counted", amqp.Publishing{Body: []byte(body)}) }
		s.program = java(t, "shop.SpringAmqpApp", "count")
		s.want = failure{"counted", rejected, "", 3}
		s.run(t)
	})

	t.Run("Celery", func(t *testing.T) {
		s := onRabbitMQ(t, bed, "celery", "task.bill")
		s.program, s.key = celery(t), "order-1"
		s.want = failure{"celery", rejected, "", 3}
		s.run(t)
	})

	t.Run("Rascal", func(t *testing.T) {
		s := onRabbitMQ(t, bed, "rascal", "rascal.created")
		s.program = rascal(t)
		// Rascal overwrites its count when it sets immediateNack, so only the rejection is known.
		s.want = failure{"rascal", handlerError, "NoDiscount", 1}
		s.run(t)
	})
}

// onRabbitMQ makes a queue that dead-letters to QUEUE.errors, and binds it to amq.topic.
func onRabbitMQ(t *testing.T, bed *rabbitmqbed.Bed, queue, key string) *scenario {
	bed.Declare(t, queue+".errors", nil)
	bed.Declare(t, queue, amqp.Table{"x-dead-letter-exchange": "", "x-dead-letter-routing-key": queue + ".errors"})
	channel := bed.Channel(t)
	defer channel.Close()
	require.NoError(t, channel.QueueBind(queue, key, "amq.topic", false, nil))
	return &scenario{
		gateway: startGateway(t, bed, queue, queue+".errors"),
		// Java reads a slash at the end as the virtual host with no name.
		env:   []string{"BROKER=" + strings.TrimSuffix(bed.URL(), "/"), "QUEUE=" + queue},
		tries: 3,
		key:   key,
	}
}
