package nats_test

import (
	"context"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	natsdriver "github.com/dlq-gateway/dlq/drivers/nats"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

const (
	patience       = time.Minute
	advisoryStream = "DLQ_GATEWAY_ADVISORIES"
	maxDeliveries  = "$JS.EVENT.ADVISORY.CONSUMER.MAX_DELIVERIES."
	terminated     = "$JS.EVENT.ADVISORY.CONSUMER.MSG_TERMINATED."
)

// start connects directly, with a lock too long to lapse during a test.
func start(t testing.TB) (*natsbed.Bed, drivers.Broker) {
	t.Helper()
	bed := natsbed.New(t)
	return bed, open(t, map[string]any{"url": bed.URL(), "ack_wait": "10m"})
}

func open(t testing.TB, settings map[string]any) drivers.Broker {
	t.Helper()
	broker, err := natsdriver.Driver().Open(drivertest.Config(t, settings))
	require.NoError(t, err)
	t.Cleanup(func() { _ = broker.Close() })
	return broker
}

func drain(t testing.TB, broker drivers.Broker, route drivers.Route) drivers.Receiver {
	t.Helper()
	receiver, err := broker.Drain(t.Context(), route)
	require.NoError(t, err)
	t.Cleanup(func() { _ = receiver.Close() })
	return receiver
}

func receive(t testing.TB, receiver drivers.Receiver, n int) []drivers.Delivery {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var all []drivers.Delivery
	for len(all) < n {
		batch, err := receiver.Receive(ctx, n-len(all))
		require.NoError(t, err)
		all = append(all, batch...)
	}
	return all
}

func requireIdle(t testing.TB, receiver drivers.Receiver) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := receiver.Receive(ctx, 10)
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

// message takes headers as names and values in turn.
func message(body string, headers ...string) *dlqv1.Message {
	m := &dlqv1.Message{Body: &dlqv1.Message_Text{Text: body}}
	for i := 0; i < len(headers); i += 2 {
		m.Headers = append(m.Headers, envelope.NewHeader(headers[i], []byte(headers[i+1])))
	}
	return m
}

func publish(t testing.TB, broker drivers.Broker, subject string, m *dlqv1.Message) drivers.Outcome {
	t.Helper()
	return broker.Publish(t.Context(), subject, []drivers.Outgoing{{Message: m}})[0]
}

func stream(change func(*jetstream.StreamConfig)) natsbed.Spec { return natsbed.Spec{Stream: change} }

func consumer(change func(*jetstream.ConsumerConfig)) natsbed.Spec {
	return natsbed.Spec{Consumer: change}
}

func retention(policy jetstream.RetentionPolicy) natsbed.Spec {
	return stream(func(c *jetstream.StreamConfig) { c.Retention = policy })
}

func stored(t testing.TB, q *natsbed.Queue) int {
	t.Helper()
	info, err := q.Stream.Info(t.Context())
	require.NoError(t, err)
	return int(info.State.Msgs)
}

// recreate deletes a queue's stream and creates it again, empty.
func recreate(t testing.TB, bed *natsbed.Bed, q *natsbed.Queue) {
	t.Helper()
	config := q.Stream.CachedInfo().Config
	require.NoError(t, bed.JetStream().DeleteStream(t.Context(), config.Name))
	_, err := bed.JetStream().CreateStream(t.Context(), config)
	require.NoError(t, err)
	_, err = q.Stream.CreateConsumer(t.Context(), q.Consumer.CachedInfo().Config)
	require.NoError(t, err)
}

func tokens(q *natsbed.Queue) string { return q.Stream.CachedInfo().Config.Name + ".billing" }
