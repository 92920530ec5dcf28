package servicebus_test

import (
	"fmt"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/servicebusbed"
)

func (f *fixture) backlog(route drivers.Route) int64 {
	f.t.Helper()
	n, err := f.broker.(drivers.BacklogCounter).Backlog(f.ctx, route)
	require.NoError(f.t, err)
	return n
}

func (f *fixture) disabledQueue(name string) {
	f.CreateQueue(f.t, name, admin.QueueProperties{Status: new(admin.EntityStatusDisabled)})
}

func TestTransferDeadLetterHasNoReturnAddress(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	f.disabledQueue("shipping")
	route := f.CreateQueue(t, "orders", admin.QueueProperties{}).Route()
	f.SendVia(t, "orders", "shipping", "ship it")
	assert.EqualValues(t, 1, f.backlog(route))

	delivery := f.drain(route, 1)[0]
	assert.Equal(t, dlqv1.Reason_REASON_UNROUTABLE, delivery.Failure.Reason)
	assert.Equal(t, "orders/$Transfer", delivery.Message.GetOrigin().GetAddress())
	assert.Empty(t, delivery.Message.GetOrigin().GetPosition(), "its sequence number is not one of the source's")
	source, err := f.broker.Source(f.ctx, route)
	require.NoError(t, err)
	_, own := source.Resolve(delivery.Message.GetOrigin())
	assert.False(t, own)
	assert.Zero(t, f.backlog(route))
}

func TestFailedForwardIsUnroutableAndReturnsToItsEntity(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	f.disabledQueue("closed")
	for _, target := range []string{"closed", "deleted"} {
		queue := f.CreateQueue(t, "to-"+target, admin.QueueProperties{ForwardTo: f.ForwardTo(target)})
		queue.Send(t, message("a", ""))
		delivery := f.drain(queue.Route(), 1)[0]
		assert.Equal(t, dlqv1.Reason_REASON_UNROUTABLE, delivery.Failure.Reason)
		assert.Equal(t, queue.Name, delivery.Message.GetOrigin().GetAddress())
	}
}

func TestAnyReasonOnAForwardingEntityIsUnroutable(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	f.CreateQueue(t, "next", admin.QueueProperties{})
	queue := f.CreateQueue(t, "relay", admin.QueueProperties{})
	queue.Send(t, message("a", ""))
	queue.Reject(t, 1, azservicebus.DeadLetterOptions{Reason: new("a reason that Microsoft does not document")})
	queue.Update(t, func(p *admin.QueueProperties) { p.ForwardTo = f.ForwardTo("next") })
	assert.Equal(t, dlqv1.Reason_REASON_UNROUTABLE, f.drain(queue.Route(), 1)[0].Failure.Reason)
}

func TestCollectorsOwnDeadLettersAreDrained(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	collector := f.CreateQueue(t, "collector", admin.QueueProperties{})
	queue := f.CreateQueue(t, "orders", admin.QueueProperties{ForwardDeadLetteredMessagesTo: f.ForwardTo(collector.Name)})
	queue.Send(t, message("twice dead", ""), message("once dead", ""))
	queue.Fail(t, 2)
	collector.Fail(t, 1)

	route := drivers.Route{Source: queue.Name, DeadLetters: collector.Name}
	assert.EqualValues(t, 2, f.backlog(route))
	drained := messagesOf(f.drain(route, 2))
	assert.ElementsMatch(t, []string{"twice dead", "once dead"}, bodies(drained))
	for _, m := range drained {
		assert.Equal(t, queue.Name, m.GetOrigin().GetAddress())
	}
}

func TestHopLimitLetterIsReportedThenDrained(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	f.CreateQueue(t, "collector", admin.QueueProperties{})
	f.CreateQueue(t, "hop-5", admin.QueueProperties{})
	var hops []*servicebusbed.Queue
	for i := range 5 {
		hops = append(hops, f.CreateQueue(t, fmt.Sprint("hop-", i), admin.QueueProperties{
			ForwardTo: f.ForwardTo(fmt.Sprint("hop-", i+1)), ForwardDeadLetteredMessagesTo: f.ForwardTo("collector"), LockDuration: new("PT1S"),
		}))
	}
	hops[0].Send(t, message("a", ""))
	route := drivers.Route{Source: "hop-4", DeadLetters: "collector"}
	side := f.open(f.broker.(drivers.SideDrainer).DrainSide, route)
	assert.EqualValues(t, 1, f.backlog(route))
	assert.Contains(t, f.check(route), "warning dead-letters-stuck")

	hops[4].Update(t, func(p *admin.QueueProperties) { p.ForwardDeadLetteredMessagesTo = nil })
	batch, err := side.Receive(f.ctx, 1)
	require.NoError(t, err)
	assert.Equal(t, "MaxTransferHopCountExceeded", batch[0].Failure.NativeReason)
}

func TestVanishedNamesAreNotFound(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	f.CreateQueue(t, "orders", admin.QueueProperties{})
	for _, route := range []drivers.Route{{Source: "absent"}, {Source: "orders", DeadLetters: "absent"}, {Source: "absent/billing"}} {
		_, err := f.broker.Drain(f.ctx, route)
		assert.ErrorIs(t, err, drivers.ErrNotFound, "%v", route)
		_, err = f.broker.(drivers.BacklogCounter).Backlog(f.ctx, route)
		assert.ErrorIs(t, err, drivers.ErrNotFound, "%v", route)
	}
	_, err := f.broker.(drivers.SideDrainer).DrainSide(f.ctx, drivers.Route{Source: "absent", DeadLetters: "orders"})
	assert.ErrorIs(t, err, drivers.ErrNotFound)
}
