// Package consumers tests what producers and consumers call, with the real binary
// on a real NATS server.
package consumers

import (
	"fmt"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

const (
	route     = routebed.Route
	handled   = routebed.Handled
	transient = routebed.Transient
	permanent = routebed.Permanent

	process      = dlqv1.Action_ACTION_PROCESS
	skip         = dlqv1.Action_ACTION_SKIP
	deadLettered = dlqv1.Action_ACTION_DEAD_LETTERED
)

type skips = map[dlqv1.Skip]int64

func TestMain(m *testing.M) { routebed.Main(m) }

func order() *dlqv1.Message { return routebed.Orders("e", 1)[0] }

// sameOrder is order as its producer sends it again.
func sameOrder(id string) *dlqv1.Message { return routebed.Text(id, order().GetText()) }

func TestScreenKeepsInvalidMessagesFromTheHandler(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "confirms: true, "+routebed.OrderSchema)
	good := b.Queue.Deliver(order())
	verdict := b.Screen(good)
	assert.Equal(t, process, verdict.GetAction())
	assert.False(t, verdict.GetAck())
	assert.Equal(t, dlqv1.Action_ACTION_COMPLETED, b.Settle(handled, good).GetAction())
	assert.Zero(t, b.Counts(t, route).GetReceived(), "a healthy message makes no letter")

	bad := b.Queue.Deliver(routebed.Text("bad", `{"order_id":7}`))
	verdict = b.Screen(bad)
	assert.Equal(t, deadLettered, verdict.GetAction())
	assert.Equal(t, dlqv1.Reason_REASON_SCHEMA_VIOLATION, verdict.GetReason())
	require.Len(t, verdict.GetViolations(), 1)
	assert.Equal(t, "/currency", verdict.GetViolations()[0].GetPath())
	assert.True(t, verdict.GetAck())

	redelivered := b.Screen(bad)
	assert.Equal(t, verdict.GetLetterId(), redelivered.GetLetterId())
	assert.True(t, redelivered.GetAck())
	b.Expect(&dlqv1.Counts{Received: 1, Dead: 1})
}

func TestCompletingARetryResolvesItsLetter(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "confirms: true, retry: {delayed: [10ms]}")
	original := b.Queue.Deliver(order())
	id := b.Settle(transient, original).GetLetterId()
	retry := b.Queue.Next()
	assert.Equal(t, skip, b.Screen(original).GetAction(), "the original is in custody")
	assert.Equal(t, process, b.Screen(retry).GetAction())

	assert.Equal(t, id, b.Settle(handled, retry).GetLetterId())
	b.Expect(&dlqv1.Counts{Received: 1, Resolved: 1})
	assert.Equal(t, skip, b.Screen(retry).GetAction(), "a redelivery of the retry is not handled twice")
}

func TestLetterWhoseKeyWasCompletedIsAlreadyProcessed(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "confirms: true, idempotency_key: payload.order_id")
	id := b.Settle(permanent, b.Queue.Deliver(order())).GetLetterId()
	b.Settle(handled, b.Queue.Deliver(sameOrder("again")))

	request := routebed.Only(id)
	assert.Equal(t, skips{dlqv1.Skip_SKIP_ALREADY_PROCESSED: 1}, routebed.Skips(b.RunReplay(t, request)))
	assert.Equal(t, 2, b.Queue.Stored())
	b.Expect(&dlqv1.Counts{Received: 1, Dead: 1})

	request.Force = []dlqv1.Skip{dlqv1.Skip_SKIP_ALREADY_PROCESSED}
	b.RunReplay(t, request)
	assert.Equal(t, process, b.Screen(b.Queue.Next()).GetAction(), "screening must not undo a person's override")
}

func TestScreenSkipsOnlyAnExplicitKeyWithAnEqualPayload(t *testing.T) {
	t.Parallel()
	explicit := routebed.New(t, "confirms: true, idempotency_key: payload.order_id")
	explicit.Settle(handled, order())
	assert.Equal(t, skip, explicit.Screen(sameOrder("again")).GetAction())
	assert.Equal(t, process, explicit.Screen(routebed.Text("changed", `{"order_id":0,"currency":"USD"}`)).GetAction())

	byID := routebed.New(t, "confirms: true")
	byID.Settle(handled, order())
	assert.Equal(t, process, byID.Screen(order()).GetAction(), "producers reuse ids")
}

func TestCompletionsExpireUnlessALetterSharesTheKey(t *testing.T) {
	t.Parallel()
	const window = 2 * time.Second
	b := routebed.New(t, "confirms: true, idempotency_key: payload.order_id, idempotency_window: 2s")
	kept, forgotten := routebed.Orders("e", 2)[0], routebed.Orders("e", 2)[1]
	keptID := b.Settle(permanent, kept).GetLetterId()
	start := time.Now()
	b.SettleAll(handled, routebed.Orders("again", 2))

	gatewaybed.Await(t, "the window to end", func() dlqv1.Action { return b.Screen(forgotten).GetAction() },
		func(action dlqv1.Action) bool { return action == process })
	assert.GreaterOrEqual(t, time.Since(start), window)

	// A letter would keep its key's completion, so each one that looks is purged.
	gatewaybed.Await(t, "the completion to be deleted", func() skips {
		time.Sleep(300 * time.Millisecond)
		plan := routebed.Only(b.Settle(permanent, forgotten).GetLetterId())
		plan.ValidateOnly = true
		found := routebed.Skips(b.StartReplay(t, plan))
		_, err := b.Letters.PurgeLetters(t.Context(), &dlqv1.PurgeLettersRequest{Route: route, Filter: plan.GetFilter()})
		require.NoError(t, err)
		return found
	}, func(found skips) bool { return len(found) == 0 })
	assert.Equal(t, skips{dlqv1.Skip_SKIP_ALREADY_PROCESSED: 1}, routebed.Skips(b.RunReplay(t, routebed.Only(keptID))))
}

func TestSupersedeSkipsStaleSnapshots(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "confirms: true, ordering: {mode: supersede, key: payload.order_id}, retry: {delayed: [10ms]}")
	_, err := b.Routes.PauseRoute(t.Context(), &dlqv1.PauseRouteRequest{Route: route})
	require.NoError(t, err)
	b.Settle(permanent, b.Queue.Deliver(event{42, 1}.message()))
	retrying := b.Settle(transient, b.Queue.Deliver(event{42, 2}.message())).GetLetterId()
	slow, latest := b.Queue.Deliver(event{42, 3}.message()), b.Queue.Deliver(event{42, 4}.message())
	b.Settle(permanent, b.Queue.Deliver(event{42, 5}.message()))
	otherKey := b.Queue.Deliver(event{43, 1}.message())
	assert.Equal(t, process, b.Screen(latest).GetAction(), "a failure holds nothing back")
	b.Settle(handled, latest)
	assert.Equal(t, skip, b.Screen(slow).GetAction())
	assert.Equal(t, process, b.Screen(otherKey).GetAction())

	_, err = b.Routes.ResumeRoute(t.Context(), &dlqv1.ResumeRouteRequest{Route: route})
	require.NoError(t, err)
	assert.Contains(t, b.AwaitState(t, retrying, dlqv1.State_STATE_DISCARDED).GetStateDetail(), "SUPERSEDED")
	assert.Equal(t, skips{dlqv1.Skip_SKIP_SUPERSEDED: 1}, routebed.Skips(b.RunReplay(t, routebed.Everything())))
	replayed := b.Queue.Next()
	assert.Equal(t, event{42, 5}, eventOf(t, replayed))

	// A newer snapshot can also complete while the replay is on its way.
	b.Settle(handled, b.Queue.Deliver(event{42, 6}.message()))
	assert.Equal(t, skip, b.Screen(replayed).GetAction())
}

func TestCompletedReplayDoesNotSupersedeANewerMessage(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "confirms: true, ordering: {mode: supersede, key: payload.order_id}")
	b.Settle(permanent, b.Queue.Deliver(event{42, 1}.message()))
	newer := b.Queue.Deliver(event{42, 2}.message())
	b.RunReplay(t, routebed.Everything())
	b.Settle(handled, b.Queue.Next())
	assert.Equal(t, process, b.Screen(newer).GetAction())
}

func TestAnotherRoutesReplayIsSkippedAndStartsNoLadder(t *testing.T) {
	t.Parallel()
	server := natsbed.New(t)
	queue := server.NewSource(t, natsbed.Spec{})
	_, err := queue.Stream.CreateConsumer(t.Context(), jetstream.ConsumerConfig{Durable: "shipping"})
	require.NoError(t, err)
	const policy = "fan_out: allow, retry: {delayed: [10ms]}"
	b := routebed.Start(t, routebed.Options{
		NATS: server, Queue: queue, Policy: policy,
		Routes: fmt.Sprintf("shipping: {source: %s/shipping, %s}", queue.Stream.CachedInfo().Config.Name, policy),
	})
	id := b.Settle(transient, b.Queue.Deliver(order())).GetLetterId()
	retry := b.Queue.Next()

	screened, err := b.Messages.Screen(t.Context(), &dlqv1.ScreenRequest{Route: "shipping", Messages: []*dlqv1.Message{retry}})
	require.NoError(t, err)
	assert.Equal(t, skip, screened.GetVerdicts()[0].GetAction())
	assert.True(t, screened.GetVerdicts()[0].GetAck())

	// A consumer that does not screen handles it, and may fail.
	reported, err := b.Messages.ReportFailure(t.Context(), &dlqv1.ReportFailureRequest{Route: "shipping", Message: retry, Reason: transient})
	require.NoError(t, err)
	assert.Equal(t, deadLettered, reported.GetVerdict().GetAction())
	assert.Contains(t, reported.GetVerdict().GetDetail(), "another route")
	assert.NotEqual(t, id, reported.GetVerdict().GetLetterId())
	b.RequireSentInAll(2)
	b.Expect(&dlqv1.Counts{Received: 1, Sent: 1})
}
