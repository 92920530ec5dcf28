package nats_test

import (
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

func consume(t *testing.T, broker drivers.Broker, q *natsbed.Queue) drivers.Receiver {
	t.Helper()
	receiver, err := broker.Consume(t.Context(), q.Route())
	require.NoError(t, err)
	t.Cleanup(func() { _ = receiver.Close() })
	return receiver
}

func TestConsumeRefusesConsumersThatCouldLoseMessages(t *testing.T) {
	bed, broker := start(t)
	for name, change := range map[string]func(*jetstream.ConsumerConfig){
		"ack all":      func(c *jetstream.ConsumerConfig) { c.AckPolicy = jetstream.AckAllPolicy },
		"headers only": func(c *jetstream.ConsumerConfig) { c.HeadersOnly = true },
	} {
		_, err := broker.Consume(t.Context(), bed.NewSource(t, consumer(change)).Route())
		assert.ErrorContains(t, err, "explicit acks", name)
	}
}

func TestConsumeKeepsToTheConsumersLimits(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, consumer(func(c *jetstream.ConsumerConfig) {
		c.MaxRequestBatch, c.MaxRequestMaxBytes, c.MaxRequestExpires = 2, 4096, time.Second
		c.BackOff = []time.Duration{time.Hour, time.Minute}
	}))
	q.Send(t, message("1"), message("2"), message("3"))
	receiver := consume(t, broker, q)
	assert.Equal(t, time.Minute, receiver.LockPeriod())
	assert.Len(t, receive(t, receiver, 3), 3)
}

func TestConsumedMessageAndItsAdvisoryAgree(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, natsbed.Spec{})
	deadLetters := drain(t, broker, q.Route())
	q.Send(t, message("order"))
	var consumed drivers.Delivery
	for count := 1; count < natsbed.MaxDeliver; count++ {
		receiver := consume(t, broker, q)
		consumed = receive(t, receiver, 1)[0]
		assert.Equal(t, count, consumed.Count)
		require.NoError(t, receiver.Close())
	}
	q.Fail(t, 1)

	dead := receive(t, deadLetters, 1)[0]
	assert.Equal(t, consumed.Identity, dead.Identity)
	assert.Equal(t, consumed.Message.GetOrigin().String(), dead.Message.GetOrigin().String())
}

func TestBlockedConsumerIsNotPolled(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, consumer(func(c *jetstream.ConsumerConfig) { c.MaxAckPending = 1 }))
	q.Send(t, message("unacknowledged"), message("blocked"))
	q.Fetch(t, 1)
	_, err := q.Consumer.Fetch(10, jetstream.FetchMaxWait(patience))
	require.NoError(t, err)
	conn := bed.JetStream().Conn()
	pulls, err := conn.SubscribeSync("$JS.API.CONSUMER.MSG.NEXT.>")
	require.NoError(t, err)
	require.NoError(t, conn.Flush())

	requireIdle(t, consume(t, broker, q))
	count, _, err := pulls.Pending()
	require.NoError(t, err)
	assert.LessOrEqual(t, count, 2)
}
