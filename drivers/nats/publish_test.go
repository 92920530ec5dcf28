package nats_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

func TestControlHeadersDoNotActAgain(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, stream(func(c *jetstream.StreamConfig) { c.AllowRollup = true }))
	q.Send(t, message("earlier", "Nats-Msg-Id", "e-1"))
	q.Take(t, 1)
	controls := map[string]string{
		"Nats-Msg-Id": "e-1", "Nats-Rollup": "all", "Nats-TTL": "1s",
		"Nats-Expected-Stream": "OTHER", "Nats-Expected-Last-Sequence": "99", "Nats-Expected-Last-Msg-Id": "x",
		"Nats-Expected-Last-Subject-Sequence": "99", "Nats-Batch-Id": "b", "Nats-Schedule": "@every 1s",
		"Nats-Schedule-Target": "elsewhere", "Nats-Scheduler": "s", "Nats-Trace-Only": "true", "Nats-Stream-Source": "S 1",
		"Nats-Stream": "S", "Nats-Subject": "s", "Nats-Sequence": "1", "Nats-Time-Stamp": "t", "Nats-Last-Sequence": "1",
	}
	for name, value := range controls {
		outcome := broker.Publish(t.Context(), q.Subject, []drivers.Outgoing{
			{Message: message("order", name, value, "Nats-Service-Error", "kept"), DedupID: "dlq1-" + name, Marker: "m"},
		})[0]
		require.Equal(t, drivers.Outcome{Status: drivers.Confirmed}, outcome, name)
		want := message("order", "Nats-Service-Error", "kept")
		if name == "Nats-Msg-Id" {
			envelope.SetID(want, []byte(value))
		}
		arrived := q.Take(t, 1)[0]
		assert.Empty(t, drivertest.Diff(want, arrived), name)
		assert.NotEqual(t, value, string(envelope.Value(envelope.Find(arrived, name))), name)
	}
	assert.Equal(t, 1+len(controls), stored(t, q))
}

func TestPublishOutcomes(t *testing.T) {
	bed, broker := start(t)
	for _, c := range []struct {
		name    string
		spec    natsbed.Spec
		before  func(*testing.T, *natsbed.Queue)
		message *dlqv1.Message
		status  drivers.Status
		err     string
	}{
		{name: "counter", message: message("", "Nats-Incr", "+1"), status: drivers.Rejected, err: "counter"},
		{name: "line break", message: message("", "note", "a\r\nNats-Rollup: all"), status: drivers.Rejected, err: "line break"},
		{name: "bad header name", message: message("", "a: b", "c"), status: drivers.Rejected, err: "header"},
		{name: "header block too large", message: message("", "note", strings.Repeat("x", 70_000)), status: drivers.Rejected, err: "10097"},
		{
			name: "over the stream's size", spec: stream(func(c *jetstream.StreamConfig) { c.MaxMsgSize = 4 }),
			message: message("12345"), status: drivers.Rejected, err: "10054",
		},
		{
			name: "stream full", spec: stream(func(c *jetstream.StreamConfig) { c.MaxMsgs, c.Discard = 1, jetstream.DiscardNew }),
			before:  func(t *testing.T, q *natsbed.Queue) { q.Send(t, message("first")) },
			message: message("second"), status: drivers.Retryable, err: "maximum messages",
		},
		{
			name: "no confirmations", spec: stream(func(c *jetstream.StreamConfig) { c.NoAck = true }),
			message: message("x"), status: drivers.Rejected, err: "no_ack",
		},
		{
			name: "no interest", spec: retention(jetstream.InterestPolicy),
			before: func(t *testing.T, q *natsbed.Queue) {
				require.NoError(t, q.Stream.DeleteConsumer(t.Context(), "billing"))
			},
			message: message("x"), status: drivers.Rejected, err: "no consumer",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			q := bed.NewSource(t, c.spec)
			if c.before != nil {
				c.before(t, q)
			}
			before := stored(t, q)
			outcome := publish(t, broker, q.Subject, c.message)
			assert.Equal(t, c.status, outcome.Status)
			assert.ErrorContains(t, outcome.Err, c.err)
			assert.Equal(t, before, stored(t, q))
		})
	}
}

func TestOnlyPlainSubjectsAreAddresses(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, stream(func(c *jetstream.StreamConfig) { c.Subjects = []string{"orders.>"} }))
	for _, subject := range []string{
		"", "orders.*", "orders.>", "orders..a", "orders.a b", "orders." + strings.Repeat("x", 5000),
		"$JS.API.STREAM.INFO." + q.Stream.CachedInfo().Config.Name,
	} {
		assert.Equal(t, drivers.Rejected, publish(t, broker, subject, message("x")).Status, subject)
	}
	assert.Zero(t, stored(t, q))
}

func TestOnlyTheStreamConfirms(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, stream(func(c *jetstream.StreamConfig) { c.MaxMsgSize = 1 }))
	conn := bed.JetStream().Conn()
	_, err := conn.Subscribe(q.Subject, func(m *nats.Msg) { _ = m.Respond([]byte("{}")) })
	require.NoError(t, err)
	require.NoError(t, conn.Flush())
	for range 20 {
		require.Equal(t, drivers.Rejected, publish(t, broker, q.Subject, message("too large")).Status)
	}
}

func TestLostConfirmationIsUnknownAndSafeToResend(t *testing.T) {
	bed := natsbed.New(t)
	broker, q := drivertest.Open(t, bed), bed.NewSource(t, natsbed.Spec{})
	batch := []drivers.Outgoing{{Message: message("order"), DedupID: "dlq1-a", Marker: "m"}}
	// Replies are dropped only once the driver knows the stream, which it soon forgets.
	for status := drivers.Retryable; status != drivers.Unknown; {
		if _, err := broker.Destination(t.Context(), q.Subject); err != nil {
			continue
		}
		restore := bed.Proxy().DropReplies()
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		status = broker.Publish(ctx, q.Subject, batch)[0].Status
		cancel()
		require.Contains(t, []drivers.Status{drivers.Retryable, drivers.Unknown}, status)
		if status == drivers.Unknown {
			q.Take(t, 1)
		}
		restore()
	}
	require.Eventually(t, func() bool { return broker.Publish(t.Context(), q.Subject, batch)[0].Duplicate }, patience, 10*time.Millisecond)
	assert.Equal(t, 1, stored(t, q))
}

func TestStampsGiveWayToTheSizeLimit(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, stream(func(c *jetstream.StreamConfig) { c.MaxMsgSize = 200 }))
	for size, want := range map[int][]string{
		100: {"Nats-Msg-Id", "dlq-message-id", "dlq-replay"},
		140: {"Nats-Msg-Id", "dlq-replay"},
		160: {"Nats-Msg-Id"},
		200: nil,
	} {
		m := message(strings.Repeat("x", size), "dlq-replay", "stale")
		envelope.SetID(m, []byte("e-1"))
		out := drivers.Outgoing{Message: m, DedupID: fmt.Sprint("dlq1-", size), Marker: "new"}
		require.NoError(t, broker.Publish(t.Context(), q.Subject, []drivers.Outgoing{out})[0].Err)
		var names []string
		for _, header := range q.Take(t, 1)[0].GetHeaders() {
			names = append(names, header.GetName())
			assert.NotEqual(t, "stale", header.GetText())
		}
		assert.Equal(t, want, names, "%d bytes", size)
	}
}

func TestDestinationAndOutcomeOriginFollowRetention(t *testing.T) {
	bed, broker := start(t)
	for _, policy := range []jetstream.RetentionPolicy{jetstream.LimitsPolicy, jetstream.InterestPolicy, jetstream.WorkQueuePolicy} {
		q := bed.NewSource(t, retention(policy))
		destination, err := broker.Destination(t.Context(), q.Subject)
		require.NoError(t, err)
		assert.Equal(t, drivers.Destination{DedupWindow: 2 * time.Minute, MaxBytes: 1 << 20, FansOut: policy != jetstream.WorkQueuePolicy}, destination)

		receiver := drain(t, broker, q.Route())
		landed := publish(t, broker, q.Subject, message("order")).Origin
		require.NoError(t, q.Fetch(t, 1)[0].Term())
		dead := receive(t, receiver, 1)[0]
		require.Equal(t, dead.Missing, landed != nil, "%v", policy)
		if origin := dead.Message.GetOrigin(); dead.Missing {
			assert.Equal(t, []string{origin.GetStream(), origin.GetIncarnation(), origin.GetPosition()},
				[]string{landed.GetStream(), landed.GetIncarnation(), landed.GetPosition()})
		}
	}
}

func TestResolve(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, natsbed.Spec{
		Stream: func(c *jetstream.StreamConfig) {
			c.Name, c.Subjects = "SHOP", []string{"shop.>"}
			c.SubjectTransform = &jetstream.SubjectTransformConfig{Source: "shop.orders.old", Destination: "shop.archive"}
		},
		Consumer: func(c *jetstream.ConsumerConfig) { c.FilterSubjects = []string{"shop.orders.*", "shop.refunds"} },
	})
	source, err := broker.Source(t.Context(), q.Route())
	require.NoError(t, err)
	assert.Empty(t, source.Address)
	for origin, want := range map[*dlqv1.Origin]bool{
		{Address: "shop.orders.eu"}:                                    true,
		{Address: "shop.refunds", Stream: "SHOP", Consumer: "billing"}: true,
		{Address: "shop.refunds", Stream: "OTHER"}:                     false,
		{Address: "shop.refunds", Consumer: "shipping"}:                false,
		{Address: "shop.orders.*"}:                                     false,
		{Address: "shop.orders.old"}:                                   false,
		{Address: "shop.stock"}:                                        false,
		{Stream: "SHOP", Consumer: "billing"}:                          false,
	} {
		address, ok := source.Resolve(origin)
		assert.Equal(t, want, ok, "%v", origin)
		assert.Equal(t, want, address != "" && address == origin.GetAddress(), "%v", origin)
	}
}
