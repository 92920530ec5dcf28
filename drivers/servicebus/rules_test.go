package servicebus_test

import (
	"fmt"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/servicebusbed"
)

func (f *fixture) destination(address string) drivers.Destination {
	f.t.Helper()
	destination, err := f.broker.Destination(f.ctx, address)
	require.NoError(f.t, err)
	return destination
}

func TestTopicThatDeliversNothingDrops(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	topic := f.CreateTopic(t, admin.TopicProperties{})
	assert.Contains(t, f.destination(topic).Drops, "no subscription")
	billing := f.CreateSubscription(t, topic, "billing", admin.SubscriptionProperties{})
	assert.Empty(t, f.destination(topic).Drops)
	for _, filter := range []admin.RuleFilter{&admin.FalseFilter{}, &admin.SQLFilter{Expression: "1 = 0"}, nil} {
		billing.SetRule(t, filter)
		assert.Contains(t, f.destination(topic).Drops, "can match", "%#v", filter)
	}
	f.CreateSubscription(t, topic, "shipping", admin.SubscriptionProperties{})
	assert.Empty(t, f.destination(topic).Drops)
	assert.Contains(t, f.check(billing.Route()), "danger replay-unrouted")
}

// The broker is the judge: whatever the driver calls dropped must not arrive.
func TestPredictedDropsAreReal(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	topic := f.CreateTopic(t, admin.TopicProperties{})
	type outcome struct{ predicted, dropped bool }
	known, arrives, unforeseen := outcome{true, true}, outcome{}, outcome{dropped: true}
	cases := []struct {
		filter admin.RuleFilter
		want   outcome
	}{
		{&admin.TrueFilter{}, arrives},
		{&admin.CorrelationFilter{ApplicationProperties: map[string]any{"Region": "eu"}, SessionID: new("k")}, arrives},
		{&admin.CorrelationFilter{ApplicationProperties: map[string]any{"region": "us"}}, known},
		{&admin.CorrelationFilter{Subject: new("created")}, known},
		{&admin.CorrelationFilter{MessageID: new("a")}, known},
		{&admin.CorrelationFilter{ApplicationProperties: map[string]any{"dlq-replay": "marker"}}, arrives},
		{&admin.SQLFilter{Expression: "user.region = 'eu' AND 1=1"}, arrives},
		{&admin.SQLFilter{Expression: "region = 'eu' and sys.SessionId = 'other'"}, known},
		{&admin.SQLFilter{Expression: "absent = 5"}, known},
		{&admin.SQLFilter{Expression: "region = 'us' OR region = 'eu'"}, arrives},
		{&admin.SQLFilter{Expression: "region <> 'eu'"}, unforeseen},
	}
	var subscriptions []*servicebusbed.Queue
	for i, c := range cases {
		subscriptions = append(subscriptions, f.CreateSubscription(t, topic, fmt.Sprint("s", i), admin.SubscriptionProperties{}))
		subscriptions[i].SetRule(t, c.filter)
	}
	destination, m := f.destination(topic), message("a", "k")
	m.Headers = []*dlqv1.Header{envelope.NewHeader("region", []byte("eu"))}
	assert.Empty(t, destination.DropsMessage(m), "a message from elsewhere may go to any subscription")
	f.mustReplay(topic, m)
	for i, subscription := range subscriptions {
		m.Origin = subscription.Origin()
		assert.Equal(t, cases[i].want, outcome{destination.DropsMessage(m) != "", subscription.Empty(t)}, "%#v", cases[i].filter)
	}
}

func TestFilterErrorIsUnroutable(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	billing := f.CreateSubscription(t, f.CreateTopic(t, admin.TopicProperties{}), "billing", admin.SubscriptionProperties{})
	billing.SetRule(t, &admin.SQLFilter{Expression: "1 / parts > 0"})
	billing.SendNative(t, &native{Body: data("a"), ApplicationProperties: map[string]any{"parts": int32(0)}})
	assert.Equal(t, dlqv1.Reason_REASON_UNROUTABLE, f.drain(billing.Route(), 1)[0].Failure.Reason)
}
