package rabbitmq_test

import (
	"context"
	"fmt"
	"math"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
)

func replayReachesOneQueue(f *fixture) {
	route, bystander := f.bed.NewQueueWith(f, nil, nil).Route(), f.bed.NewQueueWith(f, nil, nil).Route().Source
	f.bed.Publish(f, route.Source, amqp.Publishing{Headers: amqp.Table{"CC": []any{bystander}}, Expiration: "600000"})
	f.bed.Settle(f, bystander, 1, rabbitmqbed.Acknowledge)
	consumer, err := f.broker.Consume(f.ctx, route)
	require.NoError(f, err)
	defer consumer.Close()
	delivery := f.receive(consumer, 1)
	require.NoError(f, consumer.Ack(f.ctx, delivery))
	require.NoError(f, consumer.Close())
	require.NotNil(f, envelope.Find(delivery[0].Message, "CC"))

	// A BCC that is not an array would close the channel.
	reported := text("reported", envelope.NewHeader("BCC", []byte(bystander)))
	f.requireStatuses(f.publish(route.Source, delivery[0].Message, reported), drivers.Confirmed, drivers.Confirmed)
	for i, got := range f.bed.Settle(f, route.Source, 2, rabbitmqbed.Acknowledge) {
		assert.Equal(f, amqp.Table{"dlq-replay": fmt.Sprint("m", i)}, got.Headers)
		assert.Empty(f, got.Expiration)
	}
	assert.Zero(f, f.bed.Depth(f, bystander))
}

// The broker takes each of these, and the client library cannot read them back.
func awkwardHeadersStallNothing(f *fixture) {
	nest := func(depth int) (value any) {
		for range depth {
			value = []any{value}
		}
		return value
	}
	route := f.bed.NewQueueWith(f, amqp.Table{"x-message-ttl": 0}, nil).Route()
	for _, value := range []any{strings.Repeat("s", 130900), make([]any, 9000), nest(40), nest(300), "plain"} {
		f.bed.Publish(f, route.Source, amqp.Publishing{Headers: amqp.Table{"h": value}, ContentType: "a/b", ContentEncoding: "c", MessageId: "id"})
	}
	for i, dead := range f.receive(f.drain(route), 5) {
		assert.Equal(f, "id", dead.Message.GetId())
		if i == 3 {
			assert.Contains(f, string(envelope.Value(envelope.Find(dead.Message, "dlq-unreadable-headers"))), route.Source)
			f.requireStatuses(f.publish(route.Source, dead.Message), drivers.Rejected)
			continue
		}
		assert.NotNil(f, envelope.Find(dead.Message, "h"))
		assert.Equal(f, route.Source, dead.Message.GetOrigin().GetAddress())
		f.requireStatuses(f.publish(f.bed.NewQueueWith(f, nil, nil).Route().Source, dead.Message), drivers.Confirmed)
	}
}

func refusalsAreExact(f *fixture) {
	queue, long := f.bed.NewQueueWith(f, nil, nil), strings.Repeat("n", 256)
	nan := &dlqv1.Header{Name: "ratio", Value: &dlqv1.Header_Real{Real: math.NaN()}}
	deep := &dlqv1.Header{Name: "deep", WireType: "array", Value: &dlqv1.Header_Text{Text: strings.Repeat("[", 300) + strings.Repeat("]", 300)}}
	var messages []*dlqv1.Message
	var want []drivers.Status
	for _, refused := range []*dlqv1.Message{
		queue.Refused(),
		text("name", envelope.NewHeader(long, nil)),
		text("frame", envelope.NewHeader("stack", make([]byte, 131072))),
		text("deep", deep),
		text("nan", nan),
		{ContentType: long},
		{Properties: &dlqv1.BrokerProperties{Driver: "rabbitmq", Version: 3}},
		queue.Refused(),
	} {
		messages, want = append(messages, refused, text("fine")), append(want, drivers.Rejected, drivers.Confirmed)
	}
	messages = append(messages, &dlqv1.Message{IdValue: &dlqv1.Message_Id{Id: long}})
	outcomes := f.publish(queue.Route().Source, messages...)
	f.requireStatuses(outcomes, append(want, drivers.Confirmed)...)
	assert.ErrorContains(f, outcomes[0].Err, "larger than configured max size")
	arrived := queue.Take(f, len(want)/2+1)
	assert.Equal(f, long, arrived[len(arrived)-1].GetId(), "an id too long for the property travels in a header")
	assert.True(f, queue.Empty(f))
}

func fullQueueIsRetryable(f *fixture) {
	source := f.bed.NewQueueWith(f, amqp.Table{"x-max-length": 2, "x-overflow": "reject-publish"}, nil).Route().Source
	f.requireStatuses(f.publish(source, text("a"), text("b"), text("c"), text("d")),
		drivers.Confirmed, drivers.Confirmed, drivers.Retryable, drivers.Retryable)
	assert.Equal(f, 2, f.bed.Depth(f, source))
}

func deletedQueue(f *fixture) {
	route := f.bed.NewQueueWith(f, nil, nil).Route()
	receiver := f.drain(route)
	f.requireStatuses(f.publish(route.Source, text("a")), drivers.Confirmed)
	channel := f.bed.Channel(f)
	defer channel.Close()
	for _, name := range []string{route.Source, route.DeadLetters} {
		_, err := channel.QueueDelete(name, false, false, false)
		require.NoError(f, err)
	}

	// More than one flight, of messages that cannot be told apart.
	same := make([]drivers.Outgoing, 1500)
	for _, outcome := range f.broker.Publish(f.ctx, route.Source, same) {
		require.Equal(f, drivers.Rejected, outcome.Status)
		require.ErrorIs(f, outcome.Err, drivers.ErrNotFound)
	}
	_, err := receiver.Receive(f.ctx, 1)
	assert.ErrorContains(f, err, "cancelled the consumer")
	assert.ErrorIs(f, err, drivers.ErrNotFound)
	_, err = f.broker.Drain(f.ctx, route)
	assert.ErrorIs(f, err, drivers.ErrNotFound)
}

func lostConfirmsAreUnknown(f *fixture) {
	source := f.bed.NewQueueWith(f, nil, nil).Route().Source
	f.requireStatuses(f.publish(source, text("warm")), drivers.Confirmed)
	restore := f.bed.DropReplies()
	defer restore()
	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	outcomes := make(chan []drivers.Outcome)
	go func() {
		outcomes <- f.broker.Publish(ctx, source, []drivers.Outgoing{{Message: text("a")}, {Message: text("b")}})
	}()
	f.bed.Settle(f, source, 3, rabbitmqbed.Acknowledge)
	cancel()
	f.requireStatuses(<-outcomes, drivers.Unknown, drivers.Unknown)
}
