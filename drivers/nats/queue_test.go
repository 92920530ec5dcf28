package nats_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

const poll = 20 * time.Millisecond

func backlog(t *testing.T, broker drivers.Broker, route drivers.Route) int64 {
	t.Helper()
	count, err := broker.(drivers.BacklogCounter).Backlog(t.Context(), route)
	require.NoError(t, err)
	return count
}

func TestBacklogIsCountedBeforeTheFirstDrain(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, natsbed.Spec{})
	_, err := broker.(drivers.BacklogCounter).Backlog(t.Context(), q.Route())
	require.ErrorIs(t, err, drivers.ErrUnknown)

	require.NoError(t, broker.(drivers.Recorder).Record(t.Context(), q.Route()))
	other := bed.NewSource(t, natsbed.Spec{})
	for _, q := range []*natsbed.Queue{other, q} {
		q.SendMany(t, 3)
		q.Fail(t, 1)
		q.Terminate(t, 2)
	}
	require.Eventually(t, func() bool { return backlog(t, broker, q.Route()) == 3 }, patience, poll)
}

func TestAVanishedSourceIsNotFound(t *testing.T) {
	t.Parallel() // It waits for an idle pull to end.
	bed, broker := start(t)
	q := bed.NewSource(t, natsbed.Spec{})
	receiver := drain(t, broker, q.Route())
	require.NoError(t, bed.JetStream().DeleteStream(t.Context(), q.Stream.CachedInfo().Config.Name))

	_, err := broker.Drain(t.Context(), q.Route())
	assert.ErrorIs(t, err, drivers.ErrNotFound)
	_, err = broker.(drivers.BacklogCounter).Backlog(t.Context(), q.Route())
	assert.ErrorIs(t, err, drivers.ErrNotFound)
	assert.ErrorIs(t, broker.(drivers.Recorder).Record(t.Context(), q.Route()), drivers.ErrNotFound)
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	defer cancel()
	_, err = receiver.Receive(ctx, 1)
	assert.ErrorIs(t, err, drivers.ErrNotFound)
}

func TestAWorkQueueIsDrainedThroughItsConsumer(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, natsbed.Spec{
		Stream: func(c *jetstream.StreamConfig) { c.Retention = jetstream.WorkQueuePolicy }, Consumer: func(c *jetstream.ConsumerConfig) { c.MaxDeliver = -1 },
	})
	deadLetters := func(name string, policy jetstream.RetentionPolicy, consumers ...jetstream.ConsumerConfig) drivers.Route {
		created := must(bed.JetStream().CreateStream(t.Context(), jetstream.StreamConfig{Name: name, Subjects: []string{name + ".*"}, Retention: policy}))
		for _, config := range consumers {
			must(created.CreateConsumer(t.Context(), config))
		}
		must(bed.JetStream().Publish(t.Context(), name+".a", []byte("dead")))
		return drivers.Route{Source: q.Route().Source, DeadLetters: name}
	}
	capture := func(route drivers.Route) {
		t.Helper()
		assert.EqualValues(t, 1, backlog(t, broker, route))
		receiver := drain(t, broker, route)
		got := receive(t, receiver, 1)
		assert.Equal(t, "dead", string(envelope.Body(got[0].Message)))
		require.NoError(t, receiver.Ack(t.Context(), got))
		assert.Zero(t, backlog(t, broker, route))
	}

	one := deadLetters("ONE", jetstream.WorkQueuePolicy, jetstream.ConsumerConfig{Durable: "ops", Description: "mine"})
	assert.Equal(t, []string{"DANGER dead-letters-have-consumers"}, check(t, broker, one))
	capture(one)
	assert.Equal(t, "mine", must(bed.JetStream().Consumer(t.Context(), "ONE", "ops")).CachedInfo().Config.Description)

	part := deadLetters("PART", jetstream.WorkQueuePolicy, jetstream.ConsumerConfig{Durable: "ops", FilterSubject: "PART.a"})
	assert.Equal(t, []string{"DANGER dead-letters-not-drained"}, check(t, broker, part))
	_, err := broker.Drain(t.Context(), part)
	assert.ErrorContains(t, err, "dead_letters: PART/NAME")
	part.DeadLetters = "PART/ops"
	capture(part)

	watched := deadLetters("WATCHED", jetstream.LimitsPolicy, jetstream.ConsumerConfig{Durable: "ops"})
	capture(watched)
	assert.Equal(t, []string{"WARNING dead-letters-have-consumers"}, check(t, broker, watched))

	alone := deadLetters("ALONE", jetstream.WorkQueuePolicy)
	capture(alone)
	assert.Empty(t, check(t, broker, alone))
}

func TestAnInterestStreamIsSentOnlyWhatItKeeps(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, natsbed.Spec{
		Stream: func(c *jetstream.StreamConfig) {
			c.Subjects, c.Retention = []string{"shop.*"}, jetstream.InterestPolicy
		},
		Consumer: func(c *jetstream.ConsumerConfig) { c.FilterSubject = "shop.orders" },
	})
	assert.Empty(t, must(broker.Destination(t.Context(), "shop.orders")).Drops)
	assert.Contains(t, must(broker.Destination(t.Context(), "shop.retry")).Drops, "no consumer's filter matches")
	assert.Equal(t, drivers.Rejected, publish(t, broker, "shop.retry", message("order")).Status)
	route := q.Route()
	route.ReplayTo = "shop.retry"
	assert.Contains(t, check(t, broker, route), "WARNING replay-refused")

	must(q.Stream.CreateConsumer(t.Context(), jetstream.ConsumerConfig{Durable: "retries", FilterSubject: "shop.retry"}))
	assert.Equal(t, drivers.Confirmed, publish(t, broker, "shop.retry", message("order")).Status)
}

func TestLargeMessagesOnManyRoutesKeepTheConnection(t *testing.T) {
	const size, routes, each = 7_500_000, 8, 2
	bed := natsbed.New(t, func(o *server.Options) { o.MaxPayload = 8 << 20 })
	broker := open(t, settings{"url": bed.Settings()["url"], "ack_wait": "10m"})
	large := message(strings.Repeat("x", size))
	var receivers []drivers.Receiver
	for i := range routes {
		q := bed.NewSource(t, natsbed.Spec{DeadLetterStream: i%2 == 0})
		receivers = append(receivers, drain(t, broker, q.Route()))
		for range each {
			if q.DeadSubject != "" {
				require.NoError(t, publish(t, broker, q.DeadSubject, large).Err)
				continue
			}
			q.Send(t, large)
			q.Terminate(t, 1)
		}
	}
	var reading errgroup.Group
	for _, receiver := range receivers {
		reading.Go(func() error {
			for left := each; left > 0; {
				batch, err := receiver.Receive(t.Context(), 1000)
				if err != nil {
					return err
				}
				for _, delivery := range batch {
					assert.Equal(t, size, len(envelope.Body(delivery.Message)))
				}
				left -= len(batch)
			}
			return nil
		})
	}
	require.NoError(t, reading.Wait())
}
