package retries

import (
	"fmt"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

func TestASentLetterIsSentAgainOnlyOnRequestAndFlagged(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "confirms: true, idempotency_key: payload.order_id")
	verdicts := b.SettleAll(permanent, routebed.Orders("e", 2))
	request := routebed.Only(verdicts[0].GetLetterId(), verdicts[1].GetLetterId())
	assert.Empty(t, b.RunReplay(t, request).GetWarnings(), "there is nothing to warn of")
	b.Settle(handled, take(b, 2)[0])
	b.Expect(&dlqv1.Counts{Received: 2, Sent: 1, Resolved: 1})

	require.Equal(t, skips{dlqv1.Skip_SKIP_ALREADY_SENT: 2}, routebed.Skips(b.RunReplay(t, request)))
	b.RequireSentInAll(2)

	request.Force = []dlqv1.Skip{dlqv1.Skip_SKIP_ALREADY_SENT}
	assert.EqualValues(t, 2, b.RunReplay(t, request).GetCounts().GetSent())
	again := take(b, 2)
	for i, m := range again {
		assert.Equal(t, dlqv1.Action_ACTION_PROCESS, b.Screen(m).GetAction())
		assert.True(t, b.Letter(t, verdicts[i].GetLetterId()).GetPossibleDuplicate())
	}
	b.Settle(permanent, again[0])
	b.Settle(handled, again[1])
	b.Expect(&dlqv1.Counts{Received: 2, Dead: 1, Resolved: 1})
}

func TestRedoRepeatsAJobWithItsPatch(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, routebed.OrderSchema)
	request := routebed.Only(b.Screen(routebed.Text("repaired", `{"order_id":1}`)).GetLetterId())
	request.Patch = `{"currency":"EUR"}`
	first := b.RunReplay(t, request).GetId()
	b.Settle(permanent, order())
	b.RunReplay(t, routebed.Everything())
	patched := take(b, 2)[0].GetText()

	redo := routebed.Everything()
	redo.RedoOf, redo.RequestId = first, "again"
	id := b.RunReplay(t, redo).GetId()
	assert.Equal(t, id, b.RunReplay(t, redo).GetId(), "the same request is the same job")
	assert.Equal(t, patched, b.Queue.Next().GetText())
	b.RequireSentInAll(3)
}

func TestRedoKeepsAHeldKeyInOrder(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "confirms: true, ordering: {mode: hold, key: payload.currency}")
	b.SettleAll(permanent, routebed.Orders("e", 3))
	request := routebed.Everything()
	for round := range 2 {
		request.RedoOf = b.StartReplay(t, request).GetId()
		for i := range 3 {
			m := b.Queue.Next()
			assert.Equal(t, fmt.Sprint("e-", i), routebed.ProducerID(m))
			assert.Equal(t, 3*round+i+1, b.Queue.Stored(), "one at a time")
			b.Settle(handled, m)
		}
		b.AwaitReplay(t, request.GetRedoOf(), done)
	}
}

func TestNothingIsSentWhereTheBrokerWouldDropIt(t *testing.T) {
	t.Parallel()
	server := natsbed.New(t)
	_, err := server.JetStream().CreateStream(t.Context(), jetstream.StreamConfig{
		Name: "UNREAD", Subjects: []string{"unread.>"}, Retention: jetstream.InterestPolicy,
	})
	require.NoError(t, err)
	_, err = server.JetStream().CreateConsumer(t.Context(), "UNREAD", jetstream.ConsumerConfig{Durable: "other", FilterSubject: "unread.other"})
	require.NoError(t, err)
	b := routebed.Start(t, routebed.Options{NATS: server, Policy: "replay_to: unread.orders, retry: {delayed: [10ms]}"})

	id := b.Settle(transient, order()).GetLetterId()
	b.RequireSentInAll(0)
	require.Contains(t, b.Letter(t, id).GetStateDetail(), "WOULD_BE_DROPPED")
	want := skips{dlqv1.Skip_SKIP_WOULD_BE_DROPPED: 1}
	request := routebed.Everything()
	assert.Equal(t, want, routebed.Skips(b.RunReplay(t, request)))
	request.ValidateOnly = true
	assert.Equal(t, want, routebed.Skips(b.StartReplay(t, request)))
	b.Expect(&dlqv1.Counts{Received: 1, Dead: 1})
}
