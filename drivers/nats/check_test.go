package nats_test

import (
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

const fansOut = "INFO replay-fans-out"

func check(t *testing.T, broker drivers.Broker, route drivers.Route) []string {
	t.Helper()
	var found []string
	for _, finding := range broker.Check(t.Context(), route) {
		assert.NotEmpty(t, finding.GetFix())
		found = append(found, strings.TrimPrefix(finding.GetSeverity().String(), "SEVERITY_")+" "+finding.GetCode())
	}
	return found
}

func TestCheckSources(t *testing.T) {
	bed, broker := start(t)
	plain := bed.NewSource(t, natsbed.Spec{})
	for range 2 { // Checking creates nothing.
		assert.Equal(t, []string{"WARNING advisories-not-captured", fansOut}, check(t, broker, plain.Route()))
	}
	drain(t, broker, plain.Route())

	for _, c := range []struct {
		spec natsbed.Spec
		want []string
	}{
		{natsbed.Spec{}, []string{fansOut}},
		{natsbed.Spec{DeadLetterStream: true}, []string{"WARNING exhausted-not-captured", fansOut}},
		{consumer(func(c *jetstream.ConsumerConfig) { c.MaxDeliver = -1 }), []string{"WARNING unlimited-deliveries", fansOut}},
		{consumer(func(c *jetstream.ConsumerConfig) { c.AckWait = time.Second }), []string{"WARNING short-lock", fansOut}},
		{consumer(func(c *jetstream.ConsumerConfig) { c.AckPolicy = jetstream.AckAllPolicy }), []string{"DANGER acks-not-explicit", fansOut}},
		{retention(jetstream.WorkQueuePolicy), []string{"DANGER terminate-drops-payload"}},
		{stream(func(c *jetstream.StreamConfig) { c.MaxAge = time.Hour }), []string{"WARNING source-evicts", fansOut}},
		{stream(func(c *jetstream.StreamConfig) { c.MaxMsgs, c.Discard = 9, jetstream.DiscardNew }), []string{fansOut}},
		{stream(func(c *jetstream.StreamConfig) { c.MaxMsgsPerSubject = 1 }), []string{"WARNING source-evicts", fansOut, "WARNING replay-evicts"}},
		{stream(func(c *jetstream.StreamConfig) { c.NoAck = true }), []string{"WARNING replay-refused", fansOut}},
		{
			stream(func(c *jetstream.StreamConfig) {
				c.Subjects, c.Mirror = nil, &jetstream.StreamSource{Name: plain.Stream.CachedInfo().Config.Name}
			}),
			[]string{"WARNING origin-not-publishable", fansOut},
		},
	} {
		assert.Equal(t, c.want, check(t, broker, bed.NewSource(t, c.spec).Route()))
	}
}

func TestCheckRoutes(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, natsbed.Spec{
		Stream:   func(c *jetstream.StreamConfig) { c.MaxAge = 24 * time.Hour },
		Consumer: func(c *jetstream.ConsumerConfig) { c.MaxDeliver = -1 },
	})
	_, err := q.Stream.CreateConsumer(t.Context(), jetstream.ConsumerConfig{Durable: "shipping"})
	require.NoError(t, err)
	for _, config := range []jetstream.StreamConfig{
		{Name: "SAFE"}, {Name: "BRIEF", MaxAge: time.Hour}, {Name: "CAPPED", MaxBytes: 1 << 20}, {Name: "MEMORY", Storage: jetstream.MemoryStorage},
		{Name: "POINTERS", Subjects: []string{maxDeliveries + ">"}}, {Name: "retry", Retention: jetstream.WorkQueuePolicy},
	} {
		_, err := bed.JetStream().CreateStream(t.Context(), config)
		require.NoError(t, err)
	}
	source := q.Route().Source
	for route, want := range map[drivers.Route][]string{
		{Source: source, DeadLetters: "SAFE", ReplayTo: "retry"}:     nil,
		{Source: source, DeadLetters: "SAFE"}:                        {"WARNING replay-fans-out"},
		{Source: source, DeadLetters: "BRIEF", ReplayTo: "retry"}:    {"DANGER dead-letters-expire"},
		{Source: source, DeadLetters: "CAPPED", ReplayTo: "retry"}:   {"WARNING dead-letters-expire"},
		{Source: source, DeadLetters: "MEMORY", ReplayTo: "retry"}:   {"DANGER dead-letters-not-durable"},
		{Source: source, DeadLetters: "POINTERS", ReplayTo: "retry"}: {"DANGER dead-letters-are-advisories"},
		{Source: source, DeadLetters: "NOPE", ReplayTo: "nowhere"}:   {"DANGER dead-letters-not-found", "DANGER replay-to-not-found"},
		{Source: source, ReplayTo: "retry"}:                          {"WARNING unlimited-deliveries", "WARNING source-evicts", "DANGER advisories-split"},
		{Source: source + "x"}:                                       {"DANGER source-not-found"},
	} {
		assert.Equal(t, want, check(t, broker, route), "%v", route)
	}
}

func TestDiscoverListsTheUsersDurables(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, natsbed.Spec{DeadLetterStream: true, Stream: func(c *jetstream.StreamConfig) { c.Name = "ORDERS" }})
	drain(t, broker, q.Route())
	drain(t, broker, drivers.Route{Source: q.Route().Source})
	_, err := q.Stream.CreateConsumer(t.Context(), jetstream.ConsumerConfig{InactiveThreshold: patience})
	require.NoError(t, err)
	_, err = q.Stream.CreatePushConsumer(t.Context(), jetstream.ConsumerConfig{Durable: "pushed", DeliverSubject: "push"})
	require.NoError(t, err)

	routes, err := broker.Discover(t.Context())
	require.NoError(t, err)
	require.Equal(t, []drivers.Route{{Source: "ORDERS/billing"}, {Source: "ORDERS/pushed"}}, routes)
	drain(t, broker, routes[1])
}
