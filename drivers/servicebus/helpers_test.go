package servicebus_test

import (
	"context"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/servicebusbed"
)

type native = azservicebus.AMQPAnnotatedMessage

// fixture is a namespace and the driver's connection to it.
type fixture struct {
	*servicebusbed.Bed
	t      *testing.T
	ctx    context.Context
	broker drivers.Broker
}

func setUp(t *testing.T, newBed func(testing.TB) *servicebusbed.Bed) *fixture {
	t.Helper()
	t.Parallel()
	bed := newBed(t)
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	return &fixture{Bed: bed, t: t, ctx: ctx, broker: drivertest.Open(t, bed)}
}

// reopen connects again with some settings changed.
func (f *fixture) reopen(changes map[string]any) {
	f.t.Helper()
	settings := f.Settings()
	for key, value := range changes {
		settings[key] = value
	}
	broker, err := f.Driver().Open(drivertest.Config(f.t, settings))
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = broker.Close() })
	f.broker = broker
}

func (f *fixture) open(start func(context.Context, drivers.Route) (drivers.Receiver, error), route drivers.Route) drivers.Receiver {
	f.t.Helper()
	receiver, err := start(f.ctx, route)
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = receiver.Close() })
	return receiver
}

// take receives and acknowledges n deliveries.
func (f *fixture) take(receiver drivers.Receiver, n int) (deliveries []drivers.Delivery) {
	f.t.Helper()
	for len(deliveries) < n {
		batch, err := receiver.Receive(f.ctx, n-len(deliveries))
		require.NoError(f.t, err)
		require.NoError(f.t, receiver.Ack(f.ctx, batch))
		deliveries = append(deliveries, batch...)
	}
	return deliveries
}

func (f *fixture) drain(route drivers.Route, n int) []drivers.Delivery {
	f.t.Helper()
	receiver := f.open(f.broker.Drain, route)
	defer receiver.Close()
	return f.take(receiver, n)
}

// replay publishes messages as deliberate sends, and returns their statuses.
func (f *fixture) replay(address string, messages ...*dlqv1.Message) (statuses []drivers.Status) {
	var outgoing []drivers.Outgoing
	for _, message := range messages {
		outgoing = append(outgoing, drivers.Outgoing{Message: message, DedupID: envelope.DedupPrefix + uuid.NewString(), Marker: "marker"})
	}
	for _, outcome := range f.broker.Publish(f.ctx, address, outgoing) {
		statuses = append(statuses, outcome.Status)
		if outcome.Err != nil {
			f.t.Log(outcome.Err)
		}
	}
	return statuses
}

func (f *fixture) mustReplay(address string, messages ...*dlqv1.Message) {
	f.t.Helper()
	for _, status := range f.replay(address, messages...) {
		require.Equal(f.t, drivers.Confirmed, status)
	}
}

// message has its body as its id, and a key unless that is empty.
func message(body, key string) *dlqv1.Message {
	m := &dlqv1.Message{IdValue: &dlqv1.Message_Id{Id: body}, Body: &dlqv1.Message_Text{Text: body}}
	if key != "" {
		envelope.SetKey(m, []byte(key))
	}
	return m
}

func data(sections ...string) (body azservicebus.AMQPAnnotatedMessageBody) {
	for _, section := range sections {
		body.Data = append(body.Data, []byte(section))
	}
	return body
}

func bodies(messages []*dlqv1.Message) (texts []string) {
	for _, m := range messages {
		texts = append(texts, string(envelope.Body(m)))
	}
	return texts
}

func messagesOf(deliveries []drivers.Delivery) (messages []*dlqv1.Message) {
	for _, delivery := range deliveries {
		messages = append(messages, delivery.Message)
	}
	return messages
}
