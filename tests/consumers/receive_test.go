package consumers

import (
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

// client is a consumer that has no broker client.
type client struct {
	*routebed.Bed
	t *testing.T
}

func newClient(t *testing.T, policy string) client {
	return client{routebed.New(t, "confirms: true, "+policy), t}
}

func (c client) receive(limit int, wait, lease time.Duration) []*dlqv1.Delivery {
	c.t.Helper()
	response, err := c.Messages.Receive(c.t.Context(), &dlqv1.ReceiveRequest{
		Route: route, Max: int32(limit), Wait: durationpb.New(wait), Lease: durationpb.New(lease),
	})
	require.NoError(c.t, err)
	return response.GetDeliveries()
}

func (c client) take(n int, lease time.Duration) (deliveries []*dlqv1.Delivery) {
	c.t.Helper()
	for len(deliveries) < n {
		more := c.receive(n-len(deliveries), time.Minute, lease)
		require.NotEmpty(c.t, more, "after %d of %d deliveries", len(deliveries), n)
		deliveries = append(deliveries, more...)
	}
	return deliveries
}

func receipts(deliveries []*dlqv1.Delivery) (receipts []string) {
	for _, d := range deliveries {
		receipts = append(receipts, d.GetReceipt())
	}
	return receipts
}

func (c client) ack(deliveries ...*dlqv1.Delivery) {
	c.t.Helper()
	response, err := c.Messages.Ack(c.t.Context(), &dlqv1.AckRequest{Route: route, Receipts: receipts(deliveries)})
	require.NoError(c.t, err)
	for _, verdict := range response.GetVerdicts() {
		require.Equal(c.t, dlqv1.Action_ACTION_COMPLETED, verdict.GetAction(), verdict)
	}
}

func (c client) nack(d *dlqv1.Delivery, reason dlqv1.Reason, attempt *int32) *dlqv1.Verdict {
	c.t.Helper()
	response, err := c.Messages.Nack(c.t.Context(), &dlqv1.NackRequest{Route: route, Receipt: d.GetReceipt(), Reason: reason, Attempt: attempt})
	require.NoError(c.t, err)
	return response.GetVerdict()
}

// unsettled returns how many messages the work queue still has.
func (c client) unsettled() int {
	info, err := c.Queue.Stream.Info(c.t.Context())
	require.NoError(c.t, err)
	return int(info.State.Msgs)
}

func (c client) awaitUnsettled(n int) {
	c.t.Helper()
	gatewaybed.Await(c.t, "the broker to drop settled messages", c.unsettled, func(got int) bool { return got == n })
}

func TestInvalidPublishNeverReachesTheBroker(t *testing.T) {
	t.Parallel()
	c := newClient(t, routebed.OrderSchema)
	stray := sameOrder("stray")
	stray.Origin = &dlqv1.Origin{Address: "outside.the.source"}
	response, err := c.Messages.Publish(t.Context(), &dlqv1.PublishRequest{Route: route, Messages: []*dlqv1.Message{
		routebed.Text("invalid", `{"order_id":7}`), order(), routebed.Text("cut", `{"order_`), stray,
	}})
	require.NoError(t, err)
	verdicts := response.GetVerdicts()
	require.Len(t, verdicts, 4)
	assert.Equal(t, deadLettered, verdicts[0].GetAction())
	assert.Equal(t, dlqv1.Reason_REASON_SCHEMA_VIOLATION, verdicts[0].GetReason())
	assert.Equal(t, dlqv1.Action_ACTION_PUBLISHED, verdicts[1].GetAction())
	assert.Equal(t, dlqv1.Reason_REASON_MALFORMED_PAYLOAD, verdicts[2].GetReason())
	assert.EqualValues(t, codes.InvalidArgument, verdicts[3].GetStatus().GetCode())
	assert.Equal(t, 1, c.Queue.Stored())
	c.Expect(&dlqv1.Counts{Received: 2, Dead: 2})

	d := c.take(1, time.Hour)[0]
	assert.Equal(t, order().GetId(), d.GetMessage().GetId())
	assert.Equal(t, order().GetText(), d.GetMessage().GetText())
}

func TestBrokerKeepsAMessageUntilItIsSettled(t *testing.T) {
	t.Parallel()
	c := newClient(t, routebed.OrderSchema+", retry: {inline: [10ms], delayed: [1h]}")
	c.Queue.Send(t, routebed.Text("invalid", `{}`))
	c.Queue.Send(t, routebed.Orders("e", 3)...)
	deliveries := c.take(3, time.Hour)
	c.Expect(&dlqv1.Counts{Received: 1, Dead: 1})
	c.awaitUnsettled(3)

	assert.Equal(t, dlqv1.Action_ACTION_RETRY_INLINE, c.nack(deliveries[0], transient, proto.Int32(1)).GetAction())
	assert.Equal(t, 3, c.unsettled())
	c.ack(deliveries[0])
	assert.Equal(t, dlqv1.Action_ACTION_RETRY_SCHEDULED, c.nack(deliveries[1], transient, nil).GetAction())
	c.awaitUnsettled(1)

	c.Restart()
	_, err := c.Messages.Ack(t.Context(), &dlqv1.AckRequest{Route: route, Receipts: receipts(deliveries[2:])})
	assert.Equal(t, codes.NotFound, status.Code(err))
	again := c.take(1, time.Hour)[0]
	assert.Equal(t, "e-2", again.GetMessage().GetId())
	assert.EqualValues(t, 2, again.GetAttempt())
	c.Expect(&dlqv1.Counts{Received: 2, Dead: 1, Retrying: 1})
}

func TestMessageThatKillsItsConsumerDiesAlone(t *testing.T) {
	t.Parallel()
	c := newClient(t, "retry: {delayed: [10ms, 10ms]}")
	messages := routebed.Orders("e", 10)
	const poison = "e-4"
	c.Queue.Send(t, messages...)

	crashes, processed := 0, []string{poison}
	gatewaybed.Await(t, "one dead letter and nothing open", func() *dlqv1.Counts {
		deliveries := c.receive(len(messages), 200*time.Millisecond, time.Hour)
		if slices.ContainsFunc(deliveries, func(d *dlqv1.Delivery) bool { return d.GetMessage().GetId() == poison }) {
			// The consumer settles nothing of this batch, and its leases run out.
			crashes++
			_, err := c.Messages.Extend(t.Context(), &dlqv1.ExtendRequest{Route: route, Receipts: receipts(deliveries), Lease: durationpb.New(time.Millisecond)})
			require.NoError(t, err)
		} else if len(deliveries) > 0 {
			c.ack(deliveries...)
			for _, d := range deliveries {
				processed = append(processed, d.GetMessage().GetId())
			}
		}
		return c.Counts(t, route)
	}, func(n *dlqv1.Counts) bool { return n.GetDead() > 0 && n.GetDead()+n.GetResolved() == n.GetReceived() })

	assert.Equal(t, 3, crashes)
	slices.Sort(processed)
	assert.Equal(t, []string{"e-0", "e-1", "e-2", "e-3", poison, "e-5", "e-6", "e-7", "e-8", "e-9"}, processed)
	dead := c.AllLetters(t, route, &dlqv1.Filter{State: []dlqv1.State{dlqv1.State_STATE_DEAD}})
	require.Len(t, dead, 1)
	assert.Equal(t, poison, dead[0].GetMessage().GetId())
	assert.Equal(t, dlqv1.Reason_REASON_TIMEOUT, dead[0].GetReason())
	c.awaitUnsettled(0)
}

func TestLeaseExpiresUnlessExtended(t *testing.T) {
	t.Parallel()
	server := natsbed.New(t)
	// The leases outlast the broker's own lock, which the gateway has to renew.
	c := client{routebed.Start(t, routebed.Options{
		NATS: server, Queue: routebed.WorkQueue(t, server, 3*time.Second), Policy: "confirms: true, retry: {delayed: [10ms]}",
	}), t}
	c.Queue.Send(t, routebed.Orders("e", 2)...)
	deliveries := c.take(2, 4*time.Second)
	_, err := c.Messages.Extend(t.Context(), &dlqv1.ExtendRequest{Route: route, Receipts: receipts(deliveries[:1]), Lease: durationpb.New(time.Hour)})
	require.NoError(t, err)

	retry := c.take(1, time.Hour)[0]
	assert.True(t, time.Now().After(deliveries[1].GetLeaseExpireTime().AsTime()))
	assert.Equal(t, "e-1", retry.GetMessage().GetId())
	assert.EqualValues(t, 2, retry.GetAttempt())
	letters := c.AllLetters(t, route, nil)
	require.Len(t, letters, 1)
	assert.Equal(t, dlqv1.Reason_REASON_TIMEOUT, letters[0].GetReason())

	_, err = c.Messages.Extend(t.Context(), &dlqv1.ExtendRequest{Route: route, Receipts: receipts(deliveries[1:])})
	assert.Equal(t, codes.NotFound, status.Code(err))
	acked, err := c.Messages.Ack(t.Context(), &dlqv1.AckRequest{Route: route, Receipts: receipts(deliveries)})
	require.NoError(t, err)
	assert.Equal(t, dlqv1.Action_ACTION_COMPLETED, acked.GetVerdicts()[0].GetAction())
	assert.EqualValues(t, codes.NotFound, acked.GetVerdicts()[1].GetStatus().GetCode())
	c.ack(retry)
	c.Expect(&dlqv1.Counts{Received: 1, Resolved: 1})
	c.awaitUnsettled(0)
}

func TestLongPoll(t *testing.T) {
	t.Parallel()
	c := newClient(t, "")
	answers := make(chan *dlqv1.ReceiveResponse, 1)
	go func() {
		response, err := c.Messages.Receive(t.Context(), &dlqv1.ReceiveRequest{Route: route, Max: 10, Wait: durationpb.New(time.Minute)})
		assert.NoError(t, err)
		answers <- response
	}()
	gatewaybed.Await(t, "the gateway to pull", func() *jetstream.ConsumerInfo {
		info, err := c.Queue.Consumer.Info(t.Context())
		require.NoError(t, err)
		return info
	}, func(info *jetstream.ConsumerInfo) bool { return info.NumWaiting > 0 })
	start := time.Now()
	c.Queue.Send(t, order())
	assert.Len(t, (<-answers).GetDeliveries(), 1)
	assert.Less(t, time.Since(start), 50*time.Second, "it does not wait for a full batch")

	start = time.Now()
	assert.Empty(t, c.receive(1, 1500*time.Millisecond, time.Hour))
	assert.GreaterOrEqual(t, time.Since(start), 1500*time.Millisecond)
}

func TestDeliveriesInFlightAreBounded(t *testing.T) {
	t.Parallel()
	c := newClient(t, "max_in_flight: 3")
	c.Queue.Send(t, routebed.Orders("e", 10)...)
	first := c.receive(10, time.Minute, time.Hour)
	require.LessOrEqual(t, len(first), 3)
	first = append(first, c.take(3-len(first), time.Hour)...)
	assert.Empty(t, c.receive(10, time.Second, time.Hour))
	assert.Equal(t, 7, c.Queue.Waiting(), "the rest stays with the broker")

	c.ack(first[0])
	assert.Len(t, c.receive(10, time.Minute, time.Hour), 1)
}
