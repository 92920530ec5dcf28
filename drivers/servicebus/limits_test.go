package servicebus_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/servicebusbed"
)

func TestIdleLinkIsReplaced(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	queue := f.CreateQueue(t, "orders", admin.QueueProperties{LockDuration: new("PT1S"), MaxDeliveryCount: new(int32(100))})
	receiver := f.open(f.broker.Consume, queue.Route())
	f.Forget(t, queue.Name)
	queue.Send(t, message("a", ""))
	batch, err := receiver.Receive(f.ctx, 1)
	require.NoError(t, err)
	assert.Equal(t, []string{"a"}, bodies(messagesOf(batch)))
}

func TestIdleReceiverNoticesThatItsEntityIsGone(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	queue := f.CreateQueue(t, "orders", admin.QueueProperties{LockDuration: new("PT1S")})
	receiver := f.open(f.broker.Drain, queue.Route())
	_, err := f.Admin.DeleteQueue(f.ctx, queue.Name, nil)
	require.NoError(t, err)
	_, err = receiver.Receive(f.ctx, 1)
	assert.ErrorIs(t, err, drivers.ErrNotFound)
}

func TestFloodOfLargeMessagesIsCutOffAndLosesNothing(t *testing.T) {
	testbed.Full(t)
	f := setUp(t, servicebusbed.NewStandIn)
	queue := f.CreateQueue(t, "orders", admin.QueueProperties{LockDuration: new("PT5M"), MaxMessageSizeInKilobytes: new(int64(100 << 10))})
	// Without the Manage right, the driver cannot know that messages may be large.
	f.reopen(map[string]any{"url": f.ConnectionString("listen", servicebusbed.Secret)})
	receiver := f.open(f.broker.Consume, queue.Route())
	queue.Send(t, message("small", ""))
	held, err := receiver.Receive(f.ctx, 1000)
	require.NoError(t, err)

	// The link has credit left, and nobody takes what comes.
	const count = 20
	large := &native{Body: data(strings.Repeat("x", 8<<20))}
	for range count {
		queue.SendNative(t, large)
	}
	for err == nil {
		time.Sleep(10 * time.Millisecond)
		err = receiver.Extend(f.ctx, held)
	}
	require.ErrorContains(t, err, "128 MiB")
	require.NoError(t, receiver.Close())
	assert.Len(t, f.take(f.open(f.broker.Consume, queue.Route()), 1+count), 1+count)
}

func TestSequenceNumberNamesItsPartition(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	queue := f.CreateQueue(t, "orders", admin.QueueProperties{EnablePartitioning: new(true)})
	queue.Send(t, message("a", "k"), message("b", "k"), message("c", ""), message("d", ""))
	var logs, ordinals []uint64
	for _, m := range queue.Take(t, 4) {
		position, err := strconv.ParseUint(m.GetOrigin().GetPosition(), 10, 64)
		require.NoError(t, err)
		log, ordinal := f.broker.(drivers.PositionSplitter).SplitPosition(position)
		logs, ordinals = append(logs, log), append(ordinals, ordinal)
	}
	assert.Equal(t, logs[0], logs[1])
	assert.NotEqual(t, logs[2], logs[3])
	assert.Equal(t, []uint64{1, 2, 1, 1}, ordinals)
}

func TestSourceTakesOneCallAndTellsTheRedeliveryTime(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	route := f.CreateQueue(t, "orders", admin.QueueProperties{LockDuration: new("PT30S"), MaxDeliveryCount: new(int32(4))}).Route()
	f.backlog(route)
	before := f.Usage(t)
	source, err := f.broker.Source(f.ctx, route)
	require.NoError(t, err)
	assert.Equal(t, 2*time.Minute, source.RedeliveryTime)
	assert.Equal(t, before.AdminCalls+1, f.Usage(t).AdminCalls)
}

func TestStandardTierGetsARateAndFewSettingsReads(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	queue := f.CreateQueue(t, "orders", admin.QueueProperties{})
	topic := f.CreateTopic(t, admin.TopicProperties{})
	for _, name := range []string{"a", "b", "c"} {
		f.CreateSubscription(t, topic, name, admin.SubscriptionProperties{})
	}
	rate := func(address string) float64 {
		destination, err := f.broker.Destination(f.ctx, address)
		require.NoError(t, err)
		return destination.MaxRate
	}
	assert.Zero(t, rate(queue.Name), "Premium has no credits")
	f.reopen(map[string]any{"credits_per_second": 100})
	assert.EqualValues(t, 40, rate(queue.Name))

	f.BecomeStandard(t)
	f.reopen(map[string]any{"credits_per_second": 0})
	assert.Zero(t, rate(queue.Name))
	f.reopen(nil)
	assert.EqualValues(t, 200, rate(queue.Name))
	assert.EqualValues(t, 50, rate(topic), "each filter costs a credit too")
	for range 500 {
		source, err := f.broker.Source(f.ctx, queue.Route())
		require.NoError(t, err)
		require.NotEmpty(t, source.Incarnation)
	}
	assert.Zero(t, f.Usage(t).Throttled)
}
