package drivertest

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	// patience bounds a case on a loaded machine, apart from redeliveries.
	patience = 90 * time.Second
	// glance is how long to watch for something that must not come.
	glance = 200 * time.Millisecond
)

// fixture is what one case works with.
type fixture struct {
	*testing.T
	ctx      context.Context
	harness  Harness
	features Features
	broker   drivers.Broker
	queue    Queue
}

func newFixture(t *testing.T, h Harness) *fixture {
	ctx, cancel := context.WithTimeout(t.Context(), patience+2*h.Features().Redelivery)
	t.Cleanup(cancel)
	return &fixture{T: t, ctx: ctx, harness: h, features: h.Features(), queue: h.NewQueue(t), broker: Open(t, h)}
}

// named returns messages that have these names as their bodies and ids.
func named(names ...string) []*dlqv1.Message {
	messages := make([]*dlqv1.Message, len(names))
	for i, name := range names {
		messages[i] = &dlqv1.Message{
			IdValue: &dlqv1.Message_Id{Id: name},
			Body:    &dlqv1.Message_Text{Text: name},
			Headers: []*dlqv1.Header{envelope.NewHeader("tenant", []byte("acme"))},
		}
	}
	return messages
}

func nameOf(m *dlqv1.Message) string { return string(envelope.Body(m)) }

func namesOf(messages []*dlqv1.Message) []string {
	names := make([]string, len(messages))
	for i, m := range messages {
		names[i] = nameOf(m)
	}
	return names
}

// replayOf returns a deliberate send of a message, with a new dedup id.
func replayOf(m *dlqv1.Message) drivers.Outgoing {
	id := uuid.NewString()
	return drivers.Outgoing{Message: m, DedupID: envelope.DedupPrefix + id, Marker: "marker-" + id}
}

func (f *fixture) open(start func(context.Context, drivers.Route) (drivers.Receiver, error)) drivers.Receiver {
	f.Helper()
	// The context covers the call alone, so a receiver must outlive it.
	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	receiver, err := start(ctx, f.queue.Route())
	require.NoError(f, err)
	f.Cleanup(func() { _ = receiver.Close() })
	return receiver
}

// drain must come before a failure, which some brokers announce only once.
func (f *fixture) drain() drivers.Receiver { return f.open(f.broker.Drain) }

func (f *fixture) source() drivers.Source {
	f.Helper()
	source, err := f.broker.Source(f.ctx, f.queue.Route())
	require.NoError(f, err)
	require.NotEmpty(f, source.Address, "the source of a test queue has one address")
	return source
}

func (f *fixture) deadLetter(messages ...*dlqv1.Message) {
	f.Helper()
	f.queue.Send(f.T, messages...)
	f.queue.Fail(f.T, len(messages))
}

func (f *fixture) receive(receiver drivers.Receiver, limit int) []drivers.Delivery {
	f.Helper()
	batch, err := receiver.Receive(f.ctx, limit)
	require.NoError(f, err)
	require.NotEmpty(f, batch, "Receive waits for a delivery")
	require.LessOrEqual(f, len(batch), limit)
	for _, delivery := range batch {
		require.NotNil(f, delivery.Message)
		require.False(f, delivery.Missing)
	}
	return batch
}

// await receives, without acknowledging, until all the named messages have come.
// It returns the latest delivery of everything that it saw.
func (f *fixture) await(receiver drivers.Receiver, names ...string) map[string]drivers.Delivery {
	f.Helper()
	seen := map[string]drivers.Delivery{}
	for _, name := range names {
		for seen[name].Message == nil {
			for _, delivery := range f.receive(receiver, 2) {
				seen[nameOf(delivery.Message)] = delivery
			}
		}
	}
	return seen
}

// peek returns what arrives within a glance.
func (f *fixture) peek(receiver drivers.Receiver) []drivers.Delivery {
	f.Helper()
	ctx, cancel := context.WithTimeout(f.ctx, glance)
	defer cancel()
	batch, err := receiver.Receive(ctx, 10)
	if err != nil {
		require.ErrorIs(f, err, context.DeadlineExceeded)
	}
	require.NoError(f, f.ctx.Err())
	return batch
}

func (f *fixture) ack(receiver drivers.Receiver, deliveries ...drivers.Delivery) {
	f.Helper()
	require.NoError(f, receiver.Ack(f.ctx, deliveries))
}

// publish checks what holds for every call of Publish.
func (f *fixture) publish(ctx context.Context, address string, messages ...drivers.Outgoing) []drivers.Outcome {
	f.Helper()
	before := slices.Clone(messages)
	for i := range before {
		before[i].Message = proto.CloneOf(before[i].Message)
	}
	outcomes := f.broker.Publish(ctx, address, messages)
	for i, was := range before {
		require.Empty(f, diffExactly(was.Message, messages[i].Message), "Publish modified a message")
		was.Message = messages[i].Message
		require.True(f, was == messages[i], "Publish modified its arguments")
	}
	require.Len(f, outcomes, len(messages))
	for _, outcome := range outcomes {
		require.Equal(f, outcome.Status == drivers.Confirmed, outcome.Err == nil, "%v with error %v", outcome.Status, outcome.Err)
	}
	return outcomes
}

// deliver publishes messages that the broker must confirm.
func (f *fixture) deliver(address string, messages ...drivers.Outgoing) []drivers.Outcome {
	f.Helper()
	outcomes := f.publish(f.ctx, address, messages...)
	for i, outcome := range outcomes {
		require.NoError(f, outcome.Err, "message %d is %v", i, outcome.Status)
	}
	return outcomes
}

// retry calls try until it succeeds, as the gateway does after an outage.
func (f *fixture) retry(try func() error) {
	f.Helper()
	for err := try(); err != nil; err = try() {
		select {
		case <-f.ctx.Done():
			require.NoError(f, err, "the driver did not recover")
		case <-time.After(glance / 4):
		}
	}
}
