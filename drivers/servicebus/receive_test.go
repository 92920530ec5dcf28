package servicebus_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/servicebusbed"
)

// decimal is 12.34 as an AMQP decimal64.
var decimal = []byte{0x84, 0x31, 0x80, 0, 0, 0, 0, 0x04, 0xd2}

func TestReasons(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	queue := f.CreateQueue(t, servicebusbed.FreshName(), admin.QueueProperties{})
	for reason, want := range map[string]dlqv1.Reason{
		"MaxDeliveryCountExceeded":                           dlqv1.Reason_REASON_DELIVERY_LIMIT,
		"TTLExpiredException":                                dlqv1.Reason_REASON_EXPIRED,
		"HeaderSizeExceeded":                                 dlqv1.Reason_REASON_TOO_LARGE,
		"MaxTransferHopCountExceeded":                        dlqv1.Reason_REASON_UNROUTABLE,
		"Session id is null.":                                dlqv1.Reason_REASON_UNROUTABLE,
		"Session ID is null":                                 dlqv1.Reason_REASON_UNROUTABLE,
		"QuotaExceededException":                             dlqv1.Reason_REASON_QUEUE_OVERFLOW,
		"Microsoft.ServiceBus.Messaging.RuleActionException": dlqv1.Reason_REASON_UNROUTABLE,
		"DiscountNotFound":                                   dlqv1.Reason_REASON_REJECTED,
		"":                                                   dlqv1.Reason_REASON_REJECTED,
	} {
		queue.Send(t, message("a", ""))
		queue.Reject(t, 1, azservicebus.DeadLetterOptions{Reason: &reason, ErrorDescription: new("why")})
		failure := f.drain(queue.Route(), 1)[0].Failure
		assert.Equal(t, want, failure.Reason, reason)
		assert.Equal(t, reason, failure.NativeReason)
		assert.Equal(t, reason, failure.Error.GetType())
		assert.Equal(t, "why", failure.Error.GetMessage())
		assert.Zero(t, failure.Attempts, "the broker does not tell")
		assert.Zero(t, failure.LastTime, "the broker does not tell")
	}
}

func TestSubscriptionDeadLetterIsWhatItsConsumerWouldReport(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	topic := f.CreateTopic(t, admin.TopicProperties{})
	billing := f.CreateSubscription(t, topic, "billing", admin.SubscriptionProperties{})
	billing.SendNative(t, &native{Body: azservicebus.AMQPAnnotatedMessageBody{Value: map[string]any{"a": 1, "b": 2, "c": 3, "d": 4}}})
	reported := wire.FromReceived(billing.Reject(t, 1, azservicebus.DeadLetterOptions{})[0], billing.Entity)

	drained := f.drain(billing.Route(), 1)[0].Message
	source, err := f.broker.Source(f.ctx, billing.Route())
	require.NoError(t, err)
	assert.Equal(t, "billing", drained.GetOrigin().GetConsumer())
	assert.NotEmpty(t, source.Incarnation)
	reported.Origin.Incarnation, drained.Headers = source.Incarnation, nil
	assert.True(t, proto.Equal(reported, drained), "reported %v\ndrained %v", reported, drained)
}

func TestCollectedDeadLettersKeepTheirOrigins(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	collector := f.CreateQueue(t, servicebusbed.FreshName(), admin.QueueProperties{})
	queue := f.CreateQueue(t, servicebusbed.FreshName(), admin.QueueProperties{ForwardDeadLetteredMessagesTo: f.ForwardTo(collector.Name)})
	subscription := f.CreateSubscription(t, f.CreateTopic(t, admin.TopicProperties{}), "billing",
		admin.SubscriptionProperties{ForwardDeadLetteredMessagesTo: f.ForwardTo(collector.Name)})
	route := queue.Route()
	route.DeadLetters = collector.Name
	for _, source := range []*servicebusbed.Queue{queue, subscription} {
		source.Send(t, message("a", ""))
		source.Fail(t, 1)
		delivery := f.drain(route, 1)[0]
		assert.True(t, proto.Equal(source.Origin(), delivery.Message.GetOrigin()), "%v", delivery.Message.GetOrigin())
		assert.Equal(t, dlqv1.Reason_REASON_DELIVERY_LIMIT, delivery.Failure.Reason)
	}
	collector.Send(t, message("put there by a framework", ""))
	delivery := f.drain(route, 1)[0]
	assert.Nil(t, delivery.Message.GetOrigin())
	assert.Zero(t, delivery.Failure)
}

func TestRecreatedQueueHasNewIdentities(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	name := servicebusbed.FreshName()
	var lives []drivers.Delivery
	for range 2 {
		queue := f.CreateQueue(t, name, admin.QueueProperties{})
		queue.Send(t, message("a", ""))
		queue.Fail(t, 1)
		lives = append(lives, f.drain(queue.Route(), 1)...)
		_, err := f.Admin.DeleteQueue(f.ctx, name, nil)
		require.NoError(t, err)
	}
	assert.Less(t, lives[0].Identity, lives[1].Identity)
	assert.Less(t, lives[0].Message.GetOrigin().GetIncarnation(), lives[1].Message.GetOrigin().GetIncarnation())
	_, err := f.broker.Drain(f.ctx, drivers.Route{Source: name})
	assert.ErrorIs(t, err, drivers.ErrNotFound)
}

func TestPropertiesThatTheSDKCannotReceiveAreCapturedAndReplayed(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	collector := f.CreateQueue(t, "collector", admin.QueueProperties{})
	queue := f.CreateQueue(t, "orders", admin.QueueProperties{})
	body := strings.Repeat("several frames ", 10_000)
	collector.SendNative(t, &native{Body: data(body), ApplicationProperties: map[string]any{
		"DeadLetterReason": int32(7), "DeadLetterErrorDescription": nil, "price": wire.Raw(decimal),
	}})

	captured := f.drain(drivers.Route{Source: queue.Name, DeadLetters: collector.Name}, 1)[0].Message
	assert.Equal(t, int64(7), envelope.Find(captured, "DeadLetterReason").GetInteger())
	assert.Nil(t, envelope.Find(captured, "DeadLetterErrorDescription").Value)

	f.mustReplay(queue.Name, captured)
	arrived := f.take(f.open(f.broker.Consume, queue.Route()), 1)[0].Message
	assert.Equal(t, body, string(envelope.Body(arrived)))
	assert.Equal(t, decimal, envelope.Find(arrived, "price").GetData())
	assert.Equal(t, "amqp", envelope.Find(arrived, "price").GetWireType())
}

func TestUndecodableMessageStallsNothing(t *testing.T) {
	for name, bad := range map[string]*native{
		"the SDK panics":         {Body: data("bad"), MessageAnnotations: map[any]any{"x-opt-scheduled-enqueue-time": "soon"}},
		"the SDK drops the link": {Body: azservicebus.AMQPAnnotatedMessageBody{Value: wire.Raw(decimal)}},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t, servicebusbed.NewStandIn)
			collector := f.CreateQueue(t, "collector", admin.QueueProperties{LockDuration: new("PT2S"), MaxDeliveryCount: new(int32(1000))})
			collector.SendNative(t, bad, &native{Body: data("a")}, &native{Body: data("b")})
			receiver := f.open(f.broker.Drain, drivers.Route{Source: "orders", DeadLetters: collector.Name})
			for seen := map[string]bool{}; !seen["a"] || !seen["b"]; {
				batch, err := receiver.Receive(f.ctx, 10)
				require.NoError(t, err)
				for _, body := range bodies(messagesOf(batch)) {
					seen[body] = true
				}
			}
		})
	}
}

func TestBatchStopsAtItsSizeLimit(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	queue := f.CreateQueue(t, servicebusbed.FreshName(), admin.QueueProperties{LockDuration: new("PT5M")})
	receiver := f.open(f.broker.Consume, queue.Route())
	queue.Send(t, message("small, so that many are asked for next", ""))
	f.take(receiver, 1)
	const count, size = 45, 250_000
	for range count {
		queue.SendNative(t, &native{Body: data(strings.Repeat("x", size))})
	}
	for got := 0; got < count; {
		batch, err := receiver.Receive(f.ctx, 1000)
		require.NoError(t, err)
		require.Less(t, (len(batch)-1)*size, drivers.BatchBytes)
		got += len(batch)
	}
}

func TestLostLockFailsTheAckAndTheMessageReturns(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	queue := f.CreateQueue(t, "orders", admin.QueueProperties{LockDuration: new("PT1S"), MaxDeliveryCount: new(int32(100))})
	queue.Send(t, message("a", ""))
	receiver := f.open(f.broker.Consume, queue.Route())
	assert.Equal(t, time.Second, receiver.LockPeriod())
	first, err := receiver.Receive(f.ctx, 1)
	require.NoError(t, err)
	second, err := receiver.Receive(f.ctx, 1)
	require.NoError(t, err)
	assert.Equal(t, 2, second[0].Count)
	assert.True(t, second[0].Redelivered)
	assert.ErrorContains(t, receiver.Extend(f.ctx, first), "locklost")
	assert.ErrorContains(t, receiver.Ack(f.ctx, first), "locklost")
}

func TestCallsFailOnceTheConnectionIsLost(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	queue := f.CreateQueue(t, servicebusbed.FreshName(), admin.QueueProperties{})
	queue.Send(t, message("a", ""))
	receiver := f.open(f.broker.Consume, queue.Route())
	held, err := receiver.Receive(f.ctx, 1)
	require.NoError(t, err)
	f.Cut()()
	assert.ErrorContains(t, receiver.Ack(f.ctx, held), "lost")
	_, err = receiver.Receive(f.ctx, 1)
	assert.ErrorContains(t, err, "lost")
}

func TestSessionSurvivesDeadLetteringAndReplay(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	queue := f.CreateQueue(t, servicebusbed.FreshName(), admin.QueueProperties{RequiresSession: new(true)})
	queue.Send(t, message("a", "customer-7"))
	queue.Reject(t, 1, azservicebus.DeadLetterOptions{})
	captured := f.drain(queue.Route(), 1)[0].Message
	assert.Equal(t, "customer-7", captured.GetKey())

	statuses := f.replay(queue.Name, captured, message("no session", ""), message("b", "customer-7"))
	assert.Equal(t, []drivers.Status{drivers.Confirmed, drivers.Rejected, drivers.Confirmed}, statuses)
	arrived := queue.TakeNative(t, 2)
	assert.Equal(t, "customer-7", *arrived[0].SessionID)
	assert.Equal(t, "a", string(arrived[0].Body))
}

func TestConsumeKeepsEachSessionInOrder(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	queue := f.CreateSubscription(t, f.CreateTopic(t, admin.TopicProperties{}), "billing",
		admin.SubscriptionProperties{RequiresSession: new(true), LockDuration: new("PT2M")})
	receiver := f.open(f.broker.Consume, queue.Route())
	idle, cancel := context.WithTimeout(f.ctx, 100*time.Millisecond)
	defer cancel()
	_, err := receiver.Receive(idle, 1)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	queue.Send(t, message("slow 0", "slow"), message("slow 1", "slow"))
	held, err := receiver.Receive(f.ctx, 1)
	require.NoError(t, err)
	require.NoError(t, receiver.Extend(f.ctx, held))
	var want []string
	for i := range 5 {
		want = append(want, fmt.Sprint("quick ", i))
		queue.Send(t, message(want[i], "quick"))
	}
	assert.Equal(t, want, bodies(messagesOf(f.take(receiver, 5))), "a session with a message in hand gives no more")

	require.NoError(t, receiver.Ack(f.ctx, held))
	assert.Equal(t, []string{"slow 0", "slow 1"}, bodies(messagesOf(append(held, f.take(receiver, 1)...))))
}
