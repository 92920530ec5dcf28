package receive

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/relay"
	"github.com/dlq-gateway/dlq/gateway/internal/routetest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

const ackWait = 2 * time.Second

type fixture struct {
	*routetest.Bed
	t      *testing.T
	queue  *natsbed.Queue
	pools  *Pools
	pool   *Pool
	memory *budget.Share
}

func start(t *testing.T, keys string) *fixture {
	t.Parallel()
	f := &fixture{Bed: routetest.New(t), t: t, memory: budget.New(64 << 20).Leases}
	f.queue = f.NATS.NewSource(t, natsbed.Spec{Consumer: func(c *jetstream.ConsumerConfig) { c.AckWait, c.MaxDeliver = ackWait, -1 }})
	route := f.Configure("orders: {source: %s, %s}", f.queue.Route().Source, keys).Named("orders")
	f.pools = New(f.Intake, f.Routes, f.memory, relay.New(f.Store, time.Minute, f.Log), f.Log)
	t.Cleanup(func() {
		f.pools.Close()
		require.Zero(t, f.memory.Used(), "memory that was never given back")
		require.False(t, f.pools.ExpectsCalls())
	})
	var err error
	f.pool, err = f.pools.For(route.ID)
	require.NoError(t, err)
	return f
}

// lease waits for n messages and returns their receipts.
func (f *fixture) lease(n int, period time.Duration) (receipts []string) {
	f.t.Helper()
	for len(receipts) < n {
		deliveries, err := f.pool.Receive(f.t.Context(), n-len(receipts), gatewaybed.Patience, period)
		require.NoError(f.t, err)
		require.NotEmpty(f.t, deliveries)
		for _, delivery := range deliveries {
			receipts = append(receipts, delivery.GetReceipt())
		}
	}
	return receipts
}

func (f *fixture) ack(receipts ...string) {
	f.t.Helper()
	results, err := f.pool.Ack(f.t.Context(), receipts)
	require.NoError(f.t, err)
	for _, result := range results {
		require.NoError(f.t, result.Err)
	}
}

func (f *fixture) consumer() *jetstream.ConsumerInfo {
	info, err := f.queue.Consumer.Info(f.t.Context())
	require.NoError(f.t, err)
	return info
}

func (f *fixture) awaitAllAcknowledged() {
	f.t.Helper()
	gatewaybed.Await(f.t, "the acknowledgements", f.consumer, func(info *jetstream.ConsumerInfo) bool { return info.NumAckPending == 0 })
}

func TestAckSettlesWithTheBrokerAndStoresNoLetter(t *testing.T) {
	f := start(t, "")
	f.queue.Send(t, routetest.Messages(3, "{}")...)
	receipts := f.lease(3, time.Hour)
	require.Equal(t, 3, f.consumer().NumAckPending)

	f.ack(receipts...)
	f.awaitAllAcknowledged()
	require.Zero(t, f.Received("orders"))
	_, err := f.pool.Ack(t.Context(), receipts[:1])
	require.ErrorIs(t, err, errReceipt)
}

func TestNackAndAnExpiredLeaseBothBecomeLetters(t *testing.T) {
	f := start(t, "")
	f.queue.Send(t, routetest.Messages(2, "{}")...)
	verdict, err := f.pool.Nack(t.Context(), f.lease(1, time.Hour)[0], &dlqv1.Failure{Reason: dlqv1.Reason_REASON_REJECTED})
	require.NoError(t, err)
	require.Equal(t, dlqv1.Action_ACTION_DEAD_LETTERED, verdict.GetAction())

	expired := f.lease(1, time.Millisecond)
	f.AwaitReceived("orders", 2)
	f.awaitAllAcknowledged()
	_, err = f.pool.Extend(expired, time.Hour)
	require.ErrorIs(t, err, errReceipt)
}

func TestEveryLockIsRenewedWhileTheStoreIsStalled(t *testing.T) {
	f := start(t, "")
	f.queue.Send(t, routetest.Messages(3, "{}")...)
	receipts := f.lease(3, time.Hour)
	working, acking, expiring := receipts[0], receipts[1], receipts[2]
	resume := f.StallStore()
	_, err := f.pool.Extend([]string{expiring}, time.Millisecond)
	require.NoError(t, err)
	nacked := make(chan error)
	go func() {
		_, err := f.pool.Nack(t.Context(), acking, &dlqv1.Failure{Reason: dlqv1.Reason_REASON_REJECTED})
		nacked <- err
	}()

	// Four rounds of renewal last longer than one lock.
	answers, err := f.NATS.JetStream().Conn().SubscribeSync("$JS.ACK.>")
	require.NoError(t, err)
	for renewals := map[string]int{}; len(renewals) < 3 || slices.Min(slices.Collect(maps.Values(renewals))) < 4; {
		answer, err := answers.NextMsg(gatewaybed.Patience)
		require.NoError(t, err)
		require.Equal(t, "+WPI", string(answer.Data))
		renewals[answer.Subject]++
		require.Less(t, renewals[answer.Subject], 10, "some locks are not renewed: %v", renewals)
	}

	resume()
	require.NoError(t, <-nacked)
	f.ack(working)
	f.AwaitReceived("orders", 2)
	f.awaitAllAcknowledged()
	require.EqualValues(t, 3, f.consumer().Delivered.Consumer, "deliveries")
}

func TestLeasesStopAtTheirShareOfMemory(t *testing.T) {
	const messages, size = 48, 512 << 10
	f := start(t, "")
	f.queue.Send(t, routetest.Messages(messages, strings.Repeat("x", size))...)

	var receipts []string
	for more := true; more; {
		deliveries, err := f.pool.Receive(t.Context(), messages, time.Second, time.Hour)
		require.NoError(t, err)
		for _, delivery := range deliveries {
			receipts = append(receipts, delivery.GetReceipt())
		}
		more = len(deliveries) > 0 || len(receipts) == 0
	}
	require.LessOrEqual(t, int64(len(receipts)*size), f.memory.Limit+drivers.BatchBytes)

	f.ack(receipts...)
	for range messages - len(receipts) {
		f.ack(f.lease(1, time.Hour)...)
	}
	f.awaitAllAcknowledged()
}

func TestCloseEndsALongPollAndLeavesMessagesWithTheBroker(t *testing.T) {
	f := start(t, "")
	f.queue.Send(t, routetest.Messages(1, "unsettled")...)
	f.lease(1, time.Hour)
	polled := make(chan error)
	go func() {
		_, err := f.pool.Receive(t.Context(), 1, time.Hour, time.Hour)
		polled <- err
	}()
	f.pools.Close()
	require.ErrorIs(t, <-polled, errClosed)
	require.Equal(t, "unsettled", f.queue.Take(t, 1)[0].GetText())
}
