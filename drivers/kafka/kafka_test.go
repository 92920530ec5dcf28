package kafka_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
)

const patience = 90 * time.Second

func TestConformance(t *testing.T) {
	t.Parallel()
	drivertest.Run(t, kafkabed.New(t))
}

// fixture is a cluster with one route, and the driver open on it.
type fixture struct {
	*testing.T
	ctx          context.Context
	bed          *kafkabed.Fake
	broker       drivers.Broker
	route        drivers.Route
	topic, group string
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	bed := kafkabed.NewFake(t)
	f := &fixture{T: t, ctx: ctx, bed: bed, broker: drivertest.Open(t, bed), route: bed.NewQueue(t).Route()}
	f.topic, f.group, _ = strings.Cut(f.route.Source, "/")
	return f
}

func (f *fixture) open(start func(context.Context, drivers.Route) (drivers.Receiver, error)) drivers.Receiver {
	f.Helper()
	receiver, err := start(f.ctx, f.route)
	require.NoError(f, err)
	f.Cleanup(func() { _ = receiver.Close() })
	return receiver
}

func (f *fixture) receive(receiver drivers.Receiver, n int) []drivers.Delivery {
	f.Helper()
	var deliveries []drivers.Delivery
	for len(deliveries) < n {
		batch, err := receiver.Receive(f.ctx, n-len(deliveries))
		require.NoError(f, err)
		deliveries = append(deliveries, batch...)
	}
	return deliveries
}

// write puts a record with each body on partition 0.
func (f *fixture) write(topic string, bodies ...string) {
	f.Helper()
	var records []*kgo.Record
	for _, body := range bodies {
		records = append(records, &kgo.Record{Topic: topic, Value: []byte(body)})
	}
	f.bed.Produce(f, records...)
}

// publish returns the status of each message.
func (f *fixture) publish(topic string, messages ...*dlqv1.Message) []drivers.Status {
	var outgoing []drivers.Outgoing
	for _, m := range messages {
		outgoing = append(outgoing, drivers.Outgoing{Message: m, Marker: "marker"})
	}
	var statuses []drivers.Status
	for _, outcome := range f.broker.Publish(f.ctx, topic, outgoing) {
		statuses = append(statuses, outcome.Status)
	}
	return statuses
}

// recreate deletes a topic and creates another of its name.
func (f *fixture) recreate(topic string, partitions int32) {
	f.Helper()
	_, err := f.bed.Admin.DeleteTopic(f.ctx, topic)
	require.NoError(f, err)
	f.bed.CreateTopic(f, topic, partitions, nil)
}

func text(body string) *dlqv1.Message {
	return &dlqv1.Message{Body: &dlqv1.Message_Text{Text: body}}
}

func bodies(deliveries []drivers.Delivery) []string {
	var all []string
	for _, delivery := range deliveries {
		all = append(all, string(envelope.Body(delivery.Message)))
	}
	return all
}

func values(records []*kgo.Record) []string {
	var all []string
	for _, record := range records {
		all = append(all, string(record.Value))
	}
	return all
}
