package nats_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

func TestAdvisories(t *testing.T) {
	bed, broker := start(t)
	exhaust := func(t *testing.T, q *natsbed.Queue) { q.Fail(t, 1) }
	terminate := func(t *testing.T, q *natsbed.Queue) {
		require.NoError(t, q.Fetch(t, 1)[0].TermWithReason("no such order"))
	}
	for _, c := range []struct {
		name    string
		spec    natsbed.Spec
		fail    func(*testing.T, *natsbed.Queue)
		reason  dlqv1.Reason
		native  string
		error   string
		tries   int
		missing bool
		kept    int
	}{
		{name: "exhausted", fail: exhaust, reason: dlqv1.Reason_REASON_DELIVERY_LIMIT, native: "max_deliver", tries: 3, kept: 1},
		{name: "terminated", fail: terminate, reason: dlqv1.Reason_REASON_REJECTED, native: "terminated", error: "no such order", tries: 1, kept: 1},
		{
			name: "exhausted where direct get adds headers", spec: stream(func(c *jetstream.StreamConfig) { c.AllowDirect = true }),
			fail: exhaust, reason: dlqv1.Reason_REASON_DELIVERY_LIMIT, native: "max_deliver", tries: 3, kept: 1,
		},
		{
			name: "exhausted on an interest stream", spec: retention(jetstream.InterestPolicy),
			fail: exhaust, reason: dlqv1.Reason_REASON_DELIVERY_LIMIT, native: "max_deliver", tries: 3, kept: 1,
		},
		{
			name: "exhausted on a work queue", spec: retention(jetstream.WorkQueuePolicy),
			fail: exhaust, reason: dlqv1.Reason_REASON_DELIVERY_LIMIT, native: "max_deliver", tries: 3,
		},
		{
			name: "terminated on a work queue", spec: retention(jetstream.WorkQueuePolicy),
			fail: terminate, reason: dlqv1.Reason_REASON_REJECTED, native: "terminated", error: "no such order", tries: 1, missing: true,
		},
		{
			name: "deleted before its ack",
			fail: func(t *testing.T, q *natsbed.Queue) {
				q.Fetch(t, 1)
				require.NoError(t, q.Stream.DeleteMsg(t.Context(), 1))
			},
			reason: dlqv1.Reason_REASON_EXPIRED, native: "terminated", error: "Unacknowledged message was deleted", tries: 1, missing: true,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			q, sent, began := bed.NewSource(t, c.spec), message("order", "tenant", "acme"), time.Now()
			receiver := drain(t, broker, q.Route())
			source, err := broker.Source(t.Context(), q.Route())
			require.NoError(t, err)
			q.Send(t, sent)
			c.fail(t, q)

			got := receive(t, receiver, 1)[0]
			assert.Equal(t, c.reason, got.Failure.Reason)
			assert.Equal(t, c.native, got.Failure.NativeReason)
			assert.Equal(t, c.error, got.Failure.Error.GetMessage())
			assert.Equal(t, c.tries, got.Failure.Attempts)
			assert.Zero(t, got.Failure.FirstTime)
			assert.WithinRange(t, got.Failure.LastTime, began, time.Now())
			origin := got.Message.GetOrigin()
			assert.Equal(t, q.Route().Source, origin.GetStream()+"/"+origin.GetConsumer())
			assert.Equal(t, "1", origin.GetPosition())
			assert.Equal(t, source.Incarnation, origin.GetIncarnation())
			require.Equal(t, c.missing, got.Missing)
			if !c.missing {
				assert.Empty(t, drivertest.Diff(sent, got.Message))
				assert.Equal(t, 1, stored(t, q), "the original stays until the letter is safe")
			}

			for range 2 {
				require.NoError(t, receiver.Ack(t.Context(), []drivers.Delivery{got}))
			}
			assert.Equal(t, c.kept, stored(t, q))
			requireIdle(t, receiver)
		})
	}
}

func TestRecreatedStreamIsAnotherSource(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, retention(jetstream.WorkQueuePolicy))
	receiver := drain(t, broker, q.Route())
	q.Send(t, message("old, in custody"))
	q.Fail(t, 1)
	held := receive(t, receiver, 1)
	q.Send(t, message("old, waiting"))
	q.Fail(t, 1)

	recreate(t, bed, q)
	q.Send(t, message("new 1"), message("new 2"))
	stale := receive(t, receiver, 1)
	assert.True(t, stale[0].Missing, "sequence 2 is now another message")
	require.NoError(t, receiver.Ack(t.Context(), append(held, stale...)))
	assert.Equal(t, 2, stored(t, q), "the new messages must not be deleted in place of the old")

	q.Fail(t, 1)
	fresh := receive(t, receiver, 1)[0]
	assert.Equal(t, held[0].Message.GetOrigin().GetPosition(), fresh.Message.GetOrigin().GetPosition())
	assert.Less(t, string(held[0].Identity), string(fresh.Identity))
	for _, old := range append(held, stale...) {
		assert.NotEmpty(t, old.Message.GetOrigin().GetIncarnation())
		assert.Less(t, old.Message.GetOrigin().GetIncarnation(), fresh.Message.GetOrigin().GetIncarnation())
	}
}

func TestAdvisoriesOutliveTheirStream(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, natsbed.Spec{})
	drain(t, broker, q.Route())
	q.Send(t, message("order"))
	q.Fail(t, 1)
	require.NoError(t, bed.JetStream().DeleteStream(t.Context(), q.Stream.CachedInfo().Config.Name))
	assert.True(t, receive(t, drain(t, broker, q.Route()), 1)[0].Missing)
}

func TestIdentitySurvivesAnUpdateAndARestart(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, natsbed.Spec{})
	receiver := drain(t, broker, q.Route())
	q.Send(t, message("order"))
	q.Fail(t, 1)
	before := receive(t, receiver, 1)[0]
	config := q.Stream.CachedInfo().Config
	config.Description = "changed"
	_, err := bed.JetStream().UpdateStream(t.Context(), config)
	require.NoError(t, err)

	bed.Restart(t)

	_, err = receiver.Receive(t.Context(), 1)
	require.Error(t, err)
	after := receive(t, drain(t, drivertest.Open(t, bed), q.Route()), 1)[0]
	assert.False(t, after.Missing)
	assert.Equal(t, before.Identity, after.Identity)
}

func TestRepeatedAdvisoriesShareAnIdentity(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, natsbed.Spec{})
	receiver := drain(t, broker, q.Route())
	q.Send(t, message("order"))
	reply := q.Fetch(t, 1)[0].Reply()
	for range 2 {
		require.NoError(t, bed.JetStream().Conn().Publish(reply, []byte("+TERM")))
	}
	got := receive(t, receiver, 2)
	assert.Equal(t, got[0].Identity, got[1].Identity)
}

func TestOddEntriesArriveAsTheyCame(t *testing.T) {
	bed, broker := start(t)
	t.Run("not an advisory", func(t *testing.T) {
		q := bed.NewSource(t, natsbed.Spec{})
		receiver := drain(t, broker, q.Route())
		_, err := bed.JetStream().Publish(t.Context(), maxDeliveries+tokens(q), []byte("{oops"))
		require.NoError(t, err)
		assert.Equal(t, "{oops", string(envelope.Body(receive(t, receiver, 1)[0].Message)))
	})
	t.Run("looks like a status from the server", func(t *testing.T) {
		q, sent := bed.NewSource(t, natsbed.Spec{DeadLetterStream: true}), message("", "Status", "404")
		require.NoError(t, publish(t, broker, q.DeadSubject, sent).Err)
		assert.Empty(t, drivertest.Diff(sent, receive(t, drain(t, broker, q.Route()), 1)[0].Message))
	})
}

func TestBatchesAreBoundedInBytes(t *testing.T) {
	const count, size = 40, 1_000_000
	bed, broker := start(t)
	for _, spec := range []natsbed.Spec{{}, {DeadLetterStream: true}} {
		q := bed.NewSource(t, spec)
		receiver := drain(t, broker, q.Route())
		for range count {
			q.Send(t, message(strings.Repeat("x", size)))
			q.Fail(t, 1)
		}
		seen := map[string]bool{}
		for len(seen) < count {
			batch, err := receiver.Receive(t.Context(), 1000)
			require.NoError(t, err)
			require.Less(t, len(batch), 30)
			for _, delivery := range batch {
				seen[string(delivery.Identity)] = true
			}
		}
	}
}

func TestUsersOwnAdvisoryStream(t *testing.T) {
	for name, c := range map[string]struct {
		subjects []string
		err      string
	}{
		"all advisories":     {subjects: []string{"$JS.EVENT.ADVISORY.CONSUMER.>"}},
		"only one kind":      {subjects: []string{maxDeliveries + ">"}, err: "stream MINE has only one of"},
		"of other consumers": {subjects: []string{maxDeliveries + "OTHER.*"}, err: "add the subjects"},
	} {
		t.Run(name, func(t *testing.T) {
			bed, broker := start(t)
			_, err := bed.JetStream().CreateStream(t.Context(), jetstream.StreamConfig{Name: "MINE", Subjects: c.subjects})
			require.NoError(t, err)
			q := bed.NewSource(t, natsbed.Spec{})
			q.Send(t, message("failed before the gateway came"))
			q.Fail(t, 1)

			if c.err != "" {
				_, err := broker.Drain(t.Context(), q.Route())
				assert.ErrorContains(t, err, c.err)
				return
			}
			receiver := drain(t, broker, q.Route())
			assert.Equal(t, 3, receive(t, receiver, 1)[0].Failure.Attempts)
			requireIdle(t, receiver)
			_, err = bed.JetStream().Stream(t.Context(), advisoryStream)
			assert.ErrorIs(t, err, jetstream.ErrStreamNotFound)
		})
	}
}

func TestMissingThingsAreNotFound(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, natsbed.Spec{})
	for _, route := range []drivers.Route{
		{Source: "NOPE/billing"}, {Source: q.Route().Source + "x"}, {Source: q.Route().Source, DeadLetters: "NOPE"},
	} {
		_, err := broker.Drain(t.Context(), route)
		assert.ErrorIs(t, err, drivers.ErrNotFound, "%v", route)
	}
	// Those attempts made the advisory stream, which keeps failures for a route to come.
	q.Send(t, message("order"))
	q.Fail(t, 1)
	assert.False(t, receive(t, drain(t, broker, q.Route()), 1)[0].Missing)
}

func TestDeletedDurableEndsTheReceiver(t *testing.T) {
	bed, broker := start(t)
	q := bed.NewSource(t, natsbed.Spec{DeadLetterStream: true})
	receiver := drain(t, broker, q.Route())
	require.NoError(t, bed.JetStream().DeleteConsumer(t.Context(), q.Route().DeadLetters, "dlq-gateway"))
	_, err := receiver.Receive(t.Context(), 1)
	assert.ErrorContains(t, err, "may have been deleted")
}

func TestReplicasShareADurable(t *testing.T) {
	bed, first := start(t)
	second := open(t, map[string]any{"url": bed.URL(), "ack_wait": "10m"})
	q := bed.NewSource(t, natsbed.Spec{})
	renamed := q.Route()
	renamed.Name = "renamed"
	a, b := drain(t, first, q.Route()), drain(t, second, renamed)
	q.Send(t, message("1"), message("2"))
	q.Fail(t, 2)

	assert.NotEqual(t, receive(t, a, 1)[0].Identity, receive(t, b, 1)[0].Identity)
	requireIdle(t, a)
}

func TestManyRoutesShareAConnectionAndDoNotPoll(t *testing.T) {
	const routes = 300
	bed, broker := start(t)
	q := bed.NewSource(t, stream(func(c *jetstream.StreamConfig) { c.Storage = jetstream.MemoryStorage }))
	for i := range routes {
		_, err := q.Stream.CreateConsumer(t.Context(), jetstream.ConsumerConfig{Durable: fmt.Sprint("billing", i)})
		require.NoError(t, err)
	}
	pulls, err := bed.JetStream().Conn().SubscribeSync("$JS.API.CONSUMER.MSG.NEXT.>")
	require.NoError(t, err)
	require.NoError(t, bed.JetStream().Conn().Flush())

	began := time.Now()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var running errgroup.Group
	for i := range routes {
		running.Go(func() error {
			receiver, err := broker.Drain(ctx, drivers.Route{Source: fmt.Sprint(q.Route().Source, i)})
			if err != nil {
				t.Error(err)
				return err
			}
			defer receiver.Close()
			_, err = receiver.Receive(ctx, 1000)
			return err
		})
	}
	for range routes {
		_, err := pulls.NextMsg(patience)
		require.NoError(t, err)
	}
	t.Logf("%d routes started in %v", routes, time.Since(began))
	_, err = pulls.NextMsg(500 * time.Millisecond)
	assert.True(t, err != nil || time.Since(began) > 30*time.Second, "an idle route pulled again")
	assert.Equal(t, 2, bed.Clients(), "the bed's client and the driver's")
	cancel()
	assert.ErrorIs(t, running.Wait(), context.Canceled)
}
