package servicebus_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"github.com/Azure/go-amqp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/servicebusbed"
)

func TestReplayIsFaithfulToANativeConsumer(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	queue := f.CreateQueue(t, servicebusbed.FreshName(), admin.QueueProperties{RequiresDuplicateDetection: new(true)})
	properties := map[string]any{
		"null": nil, "bool": true, "string": "", "binary": []byte{0xff}, "uuid": amqp.UUID{1}, "time": time.UnixMilli(1_700_000_000_123),
		"i8": int8(-1), "i16": int16(-1), "i32": int32(-1), "i64": int64(-1 << 62), "f32": float32(0.1), "f64": 0.1,
		"u8": uint8(1), "u16": uint16(1), "u32": uint32(1), "u64": uint64(1 << 63),
	}
	for i, body := range []azservicebus.AMQPAnnotatedMessageBody{
		data("one"), data(""), data("one", "", "two"),
		{Value: "text"}, {Value: []byte{1}}, {Value: int16(7)}, {Value: map[string]any{"n": uint8(1), "list": []any{"a", nil}}},
		{Value: amqp.Null{}}, {Sequence: [][]any{{"a", int32(1)}, {true}}},
	} {
		queue.SendNative(t, &native{
			Body: body, ApplicationProperties: properties, MessageAnnotations: map[any]any{"x-opt-jms-msg-type": int8(5)},
			Properties: &azservicebus.AMQPAnnotatedMessageProperties{
				MessageID: uint64(i), CorrelationID: amqp.UUID{2}, ContentType: new("text/plain"), ContentEncoding: new("gzip"),
				Subject: new("created"), To: new("a"), ReplyTo: new("b"), ReplyToGroupID: new("c"), GroupID: new("d"),
			},
		})
		original := queue.Reject(t, 1, azservicebus.DeadLetterOptions{Reason: new("Broken")})[0].RawAMQPMessage
		f.mustReplay(queue.Name, f.drain(queue.Route(), 1)[0].Message)
		replayed := queue.TakeNative(t, 1)[0].RawAMQPMessage

		assert.Equal(t, original.Body, replayed.Body)
		assert.Equal(t, int8(5), replayed.MessageAnnotations["x-opt-jms-msg-type"])
		original.ApplicationProperties[envelope.MarkerHeader] = "marker"
		original.ApplicationProperties[envelope.MessageIDHeader] = fmt.Sprint(i)
		assert.Equal(t, original.ApplicationProperties, replayed.ApplicationProperties)
		assert.Contains(t, replayed.Properties.MessageID, envelope.DedupPrefix, "the old id would be dropped as a duplicate")
		for _, p := range []*azservicebus.AMQPAnnotatedMessageProperties{original.Properties, replayed.Properties} {
			p.MessageID, p.CreationTime, p.AbsoluteExpiryTime = nil, nil, nil // A real broker sets the times.
		}
		assert.Equal(t, original.Properties, replayed.Properties)
	}
}

func TestExpiredMessageIsReplayedWithoutItsDeadlines(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	queue := f.CreateQueue(t, "orders", admin.QueueProperties{DeadLetteringOnMessageExpiration: new(true)})
	queue.SendNative(t, &native{
		Body: data("a"), Header: &azservicebus.AMQPAnnotatedMessageHeader{TTL: time.Millisecond},
		MessageAnnotations: map[any]any{"x-opt-scheduled-enqueue-time": time.Now()},
		Properties:         &azservicebus.AMQPAnnotatedMessageProperties{AbsoluteExpiryTime: new(time.Now())},
	})
	require.True(t, queue.Empty(t), "the broker expires messages when someone listens")
	delivery := f.drain(queue.Route(), 1)[0]
	assert.Equal(t, dlqv1.Reason_REASON_EXPIRED, delivery.Failure.Reason)

	f.mustReplay(queue.Name, delivery.Message)
	replayed := queue.TakeNative(t, 1)[0]
	assert.Zero(t, *replayed.TimeToLive)
	assert.Nil(t, replayed.ScheduledEnqueueTime)
	assert.Nil(t, replayed.RawAMQPMessage.Properties.AbsoluteExpiryTime)
}

func TestManyMessagesArriveInOrder(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	for name, properties := range map[string]admin.QueueProperties{
		"plain":       {},
		"partitioned": {EnablePartitioning: new(true), RequiresDuplicateDetection: new(true)},
	} {
		queue := f.CreateQueue(t, name, properties)
		var sent []*dlqv1.Message
		for i := range 120 {
			m := message(fmt.Sprint(i), []string{"", "a", "b"}[i/10%3])
			envelope.SetBody(m, fmt.Append(nil, i, strings.Repeat(".", 5000)))
			sent = append(sent, m)
		}
		f.mustReplay(name, sent...)
		arrived := queue.Take(t, len(sent))
		assert.ElementsMatch(t, bodies(sent), bodies(arrived), name)
		for _, key := range []string{"a", "b"} {
			assert.Equal(t, bodies(withKey(sent, key)), bodies(withKey(arrived, key)), name)
		}
		if properties.EnablePartitioning == nil { // Partitions keep only the order within a key.
			assert.Equal(t, bodies(sent), bodies(arrived))
		}
	}
}

func withKey(messages []*dlqv1.Message, key string) []*dlqv1.Message {
	return slices.DeleteFunc(slices.Clone(messages), func(m *dlqv1.Message) bool { return m.GetKey() != key })
}

func TestKeysDoNotWaitForEachOther(t *testing.T) {
	for _, keyName := range []string{"manage", "send-listen"} {
		t.Run(keyName, func(t *testing.T) {
			f := setUp(t, servicebusbed.NewStandIn)
			queue := f.CreateQueue(t, "orders", admin.QueueProperties{EnablePartitioning: new(true), RequiresDuplicateDetection: new(true)})
			f.reopen(map[string]any{"url": f.ConnectionString(keyName, servicebusbed.Secret)})
			f.mustReplay(queue.Name, message("first", ""), message("second", ""))
			queue.Take(t, 2)

			// With no answers, a message arrives only if it does not wait for another.
			defer f.AMQP.DropReplies()()
			var outgoing []drivers.Outgoing
			for i := range 20 {
				outgoing = append(outgoing, drivers.Outgoing{Message: message(fmt.Sprint("keyed ", i), fmt.Sprint(i))},
					drivers.Outgoing{Message: message(fmt.Sprint("no key ", i), "")})
			}
			ctx, cancel := context.WithCancel(f.ctx)
			outcomes := make(chan []drivers.Outcome, 1)
			go func() { outcomes <- f.broker.Publish(ctx, queue.Name, outgoing) }()
			queue.Take(t, len(outgoing))
			cancel()
			for _, outcome := range <-outcomes {
				assert.Equal(t, drivers.Unknown, outcome.Status)
			}
		})
	}
}

func TestDeadlineLeavesNothingInDoubt(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	queue := f.CreateQueue(t, "orders", admin.QueueProperties{})
	f.mustReplay(queue.Name, message("warm", ""))
	f.SetLatency(time.Second)
	// Each is too large to share a transfer, so they need 10 round trips.
	large := drivers.Outgoing{Message: &dlqv1.Message{Body: &dlqv1.Message_Text{Text: strings.Repeat("x", 140_000)}}}
	ctx, cancel := context.WithTimeout(f.ctx, 6*time.Second)
	defer cancel()
	counts := map[drivers.Status]int{}
	for _, outcome := range f.broker.Publish(ctx, queue.Name, slices.Repeat([]drivers.Outgoing{large}, 10)) {
		counts[outcome.Status]++
	}
	assert.Positive(t, counts[drivers.Retryable])
	assert.Equal(t, 10, counts[drivers.Confirmed]+counts[drivers.Retryable], "%v", counts)
	queue.Take(t, 1+counts[drivers.Confirmed])
	assert.True(t, queue.Empty(t))
}

func TestMessageAtTheSizeLimitGoesWithoutStamps(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	queue := f.CreateQueue(t, "orders", admin.QueueProperties{})
	body := strings.Repeat("x", servicebusbed.MaxBytes-90)
	f.mustReplay(queue.Name, &dlqv1.Message{Body: &dlqv1.Message_Text{Text: body}})
	arrived := queue.Take(t, 1)[0]
	assert.Len(t, envelope.Body(arrived), len(body))
	assert.Empty(t, arrived.GetHeaders())
}

func TestOutcomeFollowsTheBrokersAnswer(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	for fault, status := range map[servicebusbed.Fault]drivers.Status{
		{Condition: "com.microsoft:server-busy"}:               drivers.Retryable,
		{Condition: "amqp:resource-limit-exceeded"}:            drivers.Retryable,
		{Condition: "com.microsoft:argument-out-of-range"}:     drivers.Rejected,
		{Condition: "com.microsoft:entity-disabled"}:           drivers.Retryable,
		{Condition: "amqp:unauthorized-access"}:                drivers.Retryable,
		{Condition: "amqp:not-found"}:                          drivers.Rejected,
		{Condition: "com.microsoft:timeout"}:                   drivers.Unknown,
		{Condition: "amqp:internal-error"}:                     drivers.Unknown,
		{Condition: "amqp:link:detach-forced", Stored: true}:   drivers.Unknown,
		{Condition: "amqp:not-allowed", Stored: true}:          drivers.Unknown,
		{Condition: "com.microsoft:server-busy", Stored: true}: drivers.Unknown,

		{Condition: "amqp:link:detach-forced", Stored: true, NextAttach: "com.microsoft:server-busy"}: drivers.Unknown,
	} {
		queue := f.CreateQueue(t, servicebusbed.FreshName(), admin.QueueProperties{})
		f.Inject(t, queue.Name, fault)
		assert.Equal(t, []drivers.Status{status}, f.replay(queue.Name, message("first", "")), "%+v", fault)
		f.mustReplay(queue.Name, message("next", ""))
		want := []string{"next"}
		if fault.Stored {
			want = []string{"first", "next"}
		}
		assert.Equal(t, want, bodies(queue.Take(t, len(want))), "the SDK must not send again by itself: %+v", fault)
	}
}

func TestNothingOvertakesAnUnansweredBatch(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	queue := f.CreateQueue(t, "orders", admin.QueueProperties{})
	large := &dlqv1.Message{Body: &dlqv1.Message_Text{Text: strings.Repeat("x", 100_000)}}
	f.Inject(t, queue.Name, servicebusbed.Fault{Condition: "amqp:link:detach-forced", Stored: true})
	assert.Equal(t, []drivers.Status{drivers.Unknown, drivers.Unknown, drivers.Retryable}, f.replay(queue.Name, large, large, large))
	queue.Take(t, 2)
	assert.True(t, queue.Empty(t))
}

func TestLostAnswerIsUnknown(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	queue := f.CreateQueue(t, servicebusbed.FreshName(), admin.QueueProperties{})
	f.mustReplay(queue.Name, message("warm", ""))
	defer f.AMQP.DropReplies()()
	ctx, cancel := context.WithCancel(f.ctx)
	outcomes := make(chan []drivers.Outcome, 1)
	go func() {
		outcomes <- f.broker.Publish(ctx, queue.Name, []drivers.Outgoing{{Message: message("a", "")}})
	}()
	assert.Equal(t, []string{"warm", "a"}, bodies(queue.Take(t, 2)))
	cancel()
	assert.Equal(t, drivers.Unknown, (<-outcomes)[0].Status)
}

func TestAddressesThatTakeNothing(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	disabled := f.CreateQueue(t, servicebusbed.FreshName(), admin.QueueProperties{Status: new(admin.EntityStatusDisabled)})
	for address, want := range map[string]drivers.Status{
		disabled.Name:                       drivers.Retryable,
		disabled.Name + "/$DeadLetterQueue": drivers.Rejected,
		"events/Subscriptions/billing":      drivers.Rejected,
		"":                                  drivers.Rejected,
	} {
		assert.Equal(t, []drivers.Status{want}, f.replay(address, message("a", "")), address)
	}
}

func TestTopicFansOutOnceItHasTwoSubscriptions(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	topic := f.CreateTopic(t, admin.TopicProperties{RequiresDuplicateDetection: new(true), DuplicateDetectionHistoryTimeWindow: new("PT1M30S")})
	var subscriptions []*servicebusbed.Queue
	for i, name := range []string{"billing", "shipping"} {
		subscriptions = append(subscriptions, f.CreateSubscription(t, topic, name, admin.SubscriptionProperties{}))
		destination, err := f.broker.Destination(f.ctx, topic)
		require.NoError(t, err)
		assert.Equal(t, i > 0, destination.FansOut)
		assert.Equal(t, 90*time.Second, destination.DedupWindow)
	}
	f.mustReplay(topic, message("a", ""))
	for _, subscription := range subscriptions {
		assert.Equal(t, []string{"a"}, bodies(subscription.Take(t, 1)))
	}
}
