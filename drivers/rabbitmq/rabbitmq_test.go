package rabbitmq_test

import (
	"context"
	"fmt"
	"maps"
	"math"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/drivers/rabbitmq"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
)

const patience = 2 * time.Minute

// fixture is one test's view of the shared node.
type fixture struct {
	*testing.T
	ctx    context.Context
	bed    *rabbitmqbed.Bed
	broker drivers.Broker
}

func TestAgainstRabbitMQ(t *testing.T) {
	bed := rabbitmqbed.New(t)
	t.Run("Contract", func(t *testing.T) { drivertest.Run(t, bed) })
	for _, c := range []struct {
		name string
		run  func(*fixture)
	}{
		{"EachDeathHasItsReason", eachDeathHasItsReason},
		{"NativeMessageSurvives", nativeMessageSurvives},
		{"ReplayReachesOneQueue", replayReachesOneQueue},
		{"ReplayKeepsItsRoutingKey", replayKeepsItsRoutingKey},
		{"KeyThatNamesAnotherQueue", keyThatNamesAnotherQueue},
		{"KeysFromOtherPlaces", keysFromOtherPlaces},
		{"ReplayIsPersistent", replayIsPersistent},
		{"FailureThatWouldVanish", failureThatWouldVanish},
		{"DelayQueuesAddToRedeliveryTime", delayQueuesAddToRedeliveryTime},
		{"BacklogCountsWhatIsHeld", backlogCountsWhatIsHeld},
		{"LargeMessagesAfterSmallOnes", largeMessagesAfterSmallOnes},
		{"GrowingKeepsOrderAndQueue", growingKeepsOrderAndQueue},
		{"SeveralURLs", severalURLs},
		{"AwkwardHeadersStallNothing", awkwardHeadersStallNothing},
		{"RefusalsAreExact", refusalsAreExact},
		{"FullQueueIsRetryable", fullQueueIsRetryable},
		{"DeletedQueue", deletedQueue},
		{"LostConfirmsAreUnknown", lostConfirmsAreUnknown},
		{"SeveralBatchesStayUnacknowledged", severalBatchesStayUnacknowledged},
		{"ConsumeCountsDeliveries", consumeCountsDeliveries},
		{"LeastPermissions", leastPermissions},
		{"MutualTLS", mutualTLS},
		{"CheckFindings", checkFindings},
		{"CheckWithoutManagement", checkWithoutManagement},
		{"CheckTellsReplicasFromOtherConsumers", checkTellsReplicasFromOtherConsumers},
		{"Discover", discover},
		{"Restart", restart},
	} {
		t.Run(c.name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			c.run(&fixture{T: t, ctx: ctx, bed: bed, broker: drivertest.Open(t, bed)})
		})
	}
}

func (f *fixture) open(settings map[string]any) drivers.Broker {
	broker, err := rabbitmq.Driver().Open(drivertest.Config(f, settings))
	require.NoError(f, err)
	f.Cleanup(func() { _ = broker.Close() })
	return broker
}

func (f *fixture) drain(route drivers.Route) drivers.Receiver {
	receiver, err := f.broker.Drain(f.ctx, route)
	require.NoError(f, err)
	f.Cleanup(func() { _ = receiver.Close() })
	return receiver
}

func (f *fixture) receive(receiver drivers.Receiver, n int) (all []drivers.Delivery) {
	for len(all) < n {
		batch, err := receiver.Receive(f.ctx, min(n-len(all), 1000))
		require.NoError(f, err)
		all = append(all, batch...)
	}
	return all
}

func (f *fixture) publish(address string, messages ...*dlqv1.Message) []drivers.Outcome {
	outgoing := make([]drivers.Outgoing, len(messages))
	for i, message := range messages {
		outgoing[i] = drivers.Outgoing{Message: message, Marker: fmt.Sprint("m", i)}
	}
	return f.broker.Publish(f.ctx, address, outgoing)
}

func (f *fixture) requireStatuses(outcomes []drivers.Outcome, want ...drivers.Status) {
	f.Helper()
	got := make([]drivers.Status, len(outcomes))
	for i, outcome := range outcomes {
		got[i] = outcome.Status
	}
	require.Equal(f, want, got, "%v", outcomes)
}

func text(body string, headers ...*dlqv1.Header) *dlqv1.Message {
	return &dlqv1.Message{Body: &dlqv1.Message_Text{Text: body}, Headers: headers}
}

func requeue(last amqp.Delivery) error { return last.Reject(true) }

func eachDeathHasItsReason(f *fixture) {
	for _, c := range []struct {
		native    string
		arguments amqp.Table
		kill      func(source string)
		reason    dlqv1.Reason
		attempts  int
	}{
		{"rejected", nil, func(source string) { f.bed.Settle(f, source, 1, rabbitmqbed.Reject) }, dlqv1.Reason_REASON_REJECTED, 1},
		{"expired", amqp.Table{"x-message-ttl": 1}, func(string) {}, dlqv1.Reason_REASON_EXPIRED, 0},
		{"maxlen", amqp.Table{"x-max-length": 1}, func(source string) { f.bed.Publish(f, source, amqp.Publishing{}) },
			dlqv1.Reason_REASON_QUEUE_OVERFLOW, 0},
		{"delivery_limit", amqp.Table{"x-queue-type": "quorum", "x-delivery-limit": 1}, func(source string) {
			f.bed.Settle(f, source, 1, requeue)
			f.bed.Settle(f, source, 1, requeue)
		}, dlqv1.Reason_REASON_DELIVERY_LIMIT, 0},
	} {
		route, start := f.bed.NewQueueWith(f, c.arguments, nil).Route(), time.Now().Truncate(time.Second)
		f.bed.Publish(f, route.Source, amqp.Publishing{Body: []byte(c.native)})
		c.kill(route.Source)
		dead := f.receive(f.drain(route), 1)[0]
		assert.Equal(f, c.native, string(envelope.Body(dead.Message)))
		assert.Equal(f, route.Source, dead.Message.GetOrigin().GetAddress())
		at := dead.Failure.FirstTime
		assert.WithinRange(f, at, start.Add(-time.Second), time.Now().Add(time.Second))
		assert.Equal(f, drivers.Failure{Reason: c.reason, NativeReason: c.native, Attempts: c.attempts, FirstTime: at, LastTime: at}, dead.Failure)
		assert.NotNil(f, envelope.Find(dead.Message, "x-death"), "capture keeps every header")
	}
}

func nativeMessageSurvives(f *fixture) {
	kept := amqp.Table{
		"text": "é", "binary text": "\xff\x00", "bytes": []byte("plain"), "void": nil, "flag": true, "\xfe": int8(-1),
		"i16": int16(-2), "i32": int32(-3), "i64": int64(math.MinInt64), "u8": uint8(200), "u16": uint16(60000), "u32": uint32(4e9),
		"f32": float32(0.1), "f64": 0.1, "price": amqp.Decimal{Scale: 2, Value: -1999},
		"at": time.Unix(1e9, 0), "milliseconds": time.Unix(17e11, 0),
		"nested": amqp.Table{"a/b": []any{int32(1), "two", []byte{3}, amqp.Table{}}},
	}
	sent := amqp.Publishing{
		Headers: maps.Clone(kept), Body: []byte{0, 0xff}, ContentType: "application/x-thing", ContentEncoding: "gzip",
		DeliveryMode: amqp.Persistent, Priority: 7, CorrelationId: "c", ReplyTo: "answers", MessageId: "id-1",
		Timestamp: time.Unix(17e8, 0), Type: "order", AppId: "shop", UserId: "guest", Expiration: "600000",
	}
	route := f.bed.NewQueueWith(f, nil, nil).Route()
	f.bed.Publish(f, route.Source, sent)
	f.bed.Settle(f, route.Source, 1, rabbitmqbed.Reject)
	dead := f.receive(f.drain(route), 1)[0].Message

	// Another user replays it: the broker would refuse guest's user-id from them.
	f.broker = f.open(map[string]any{"url": f.user("replayer", "", ".*", ".*")})
	f.requireStatuses(f.publish(route.Source, dead), drivers.Confirmed)
	got := f.bed.Settle(f, route.Source, 1, rabbitmqbed.Acknowledge)[0]

	want := sent
	want.UserId, want.Expiration = "", ""
	maps.Copy(want.Headers, amqp.Table{"dlq-user-id": "guest", "dlq-replay": "m0", "dlq-message-id": "id-1"})
	assert.Equal(f, want, amqp.Publishing{
		Headers: got.Headers, Body: got.Body, ContentType: got.ContentType, ContentEncoding: got.ContentEncoding,
		DeliveryMode: got.DeliveryMode, Priority: got.Priority, CorrelationId: got.CorrelationId, ReplyTo: got.ReplyTo,
		MessageId: got.MessageId, Timestamp: got.Timestamp, Type: got.Type, AppId: got.AppId, UserId: got.UserId, Expiration: got.Expiration,
	})
}

// user creates a user who can configure nothing, and returns a URL for it.
func (f *fixture) user(name, tags, write, read string) string {
	return f.bed.User(f, name, tags, "^$", write, read)
}

func severalBatchesStayUnacknowledged(f *fixture) {
	route := f.bed.NewQueueWith(f, nil, nil).Route()
	messages := make([]*dlqv1.Message, 3000)
	for i := range messages {
		messages[i] = text(fmt.Sprint(i))
	}
	for _, outcome := range f.publish(route.DeadLetters, messages...) {
		require.NoError(f, outcome.Err)
	}
	receiver := f.drain(route)
	all := f.receive(receiver, len(messages))
	for i, delivery := range all {
		require.Equal(f, fmt.Sprint(i), string(envelope.Body(delivery.Message)))
		require.Nil(f, delivery.Message.GetOrigin(), "nothing tells where it failed")
	}
	require.NoError(f, receiver.Ack(f.ctx, all[2000:]))
	require.NoError(f, receiver.Ack(f.ctx, all[:1999]))
	require.NoError(f, receiver.Close())
	assert.Equal(f, "1999", string(f.bed.Settle(f, route.DeadLetters, 1, rabbitmqbed.Acknowledge)[0].Body))
	assert.Zero(f, f.bed.Depth(f, route.DeadLetters))
}

func consumeCountsDeliveries(f *fixture) {
	for kind, counts := range map[string][]int{"quorum": {1, 2, 3}, "classic": {1, 0, 0}} {
		queue := f.bed.NewQueueWith(f, amqp.Table{"x-queue-type": kind}, nil)
		queue.Send(f, text("a"))
		for _, want := range counts {
			consumer, err := f.broker.Consume(f.ctx, queue.Route())
			require.NoError(f, err)
			assert.Equal(f, want, f.receive(consumer, 1)[0].Count, kind)
			require.NoError(f, consumer.Close())
		}
	}
}

func leastPermissions(f *fixture) {
	queue := f.bed.NewQueue(f)
	route := queue.Route()
	queue.Send(f, text("a"))
	queue.Fail(f, 1)

	f.broker = f.open(map[string]any{"url": f.user("reader", "", "^$", `\.dlq$`)})
	outcomes := f.publish(route.Source, text("a"), text("b"))
	f.requireStatuses(outcomes, drivers.Rejected, drivers.Rejected)
	assert.ErrorContains(f, outcomes[1].Err, "ACCESS_REFUSED")

	f.broker = f.open(map[string]any{
		"url":        f.user("least", "management", `^amq\.default$`, `\.dlq$`),
		"management": strings.Replace(f.bed.ManagementURL(), "guest:guest@", "", 1) + "/api/",
	})
	receiver := f.drain(route)
	dead := f.receive(receiver, 1)
	require.NoError(f, receiver.Ack(f.ctx, dead))
	_, err := f.broker.Source(f.ctx, route)
	require.NoError(f, err)
	f.requireStatuses(f.publish(route.Source, dead[0].Message), drivers.Confirmed)
	assert.Empty(f, f.broker.Check(f.ctx, route))

	_, err = f.open(map[string]any{"url": strings.Replace(f.bed.URL(), ":guest", ":wr0ng", 1)}).Source(f.ctx, route)
	require.Error(f, err)
	assert.NotContains(f, err.Error(), "wr0ng")
}

func mutualTLS(f *fixture) {
	source, pki := f.bed.NewQueueWith(f, nil, nil).Route().Source, f.bed.PKI
	f.broker = f.open(map[string]any{"url": f.bed.TLSURL(), "tls": map[string]any{"ca": pki.CA, "cert": pki.ClientCert, "key": pki.ClientKey}})
	f.requireStatuses(f.publish(source, text("a"), text("b")), drivers.Confirmed, drivers.Confirmed)
	consumer, err := f.broker.Consume(f.ctx, drivers.Route{Source: source})
	require.NoError(f, err)
	defer consumer.Close()
	assert.NotNil(f, envelope.Find(f.receive(consumer, 1)[0].Message, envelope.MarkerHeader))

	f.broker = f.open(map[string]any{"url": f.bed.TLSURL()})
	outcomes := f.publish(source, text("a"))
	f.requireStatuses(outcomes, drivers.Retryable)
	assert.ErrorContains(f, outcomes[0].Err, "certificate")
}

func restart(f *fixture) {
	queue := f.bed.NewQueue(f)
	f.requireStatuses(f.publish(queue.Route().Source, text("before")), drivers.Confirmed)
	receiver := f.drain(queue.Route())
	f.bed.Restart(f)
	_, err := receiver.Receive(f.ctx, 1)
	require.Error(f, err)
	require.Eventually(f, func() bool { return f.publish(queue.Route().Source, text("after"))[0].Err == nil }, patience, 100*time.Millisecond)
	arrived := queue.Take(f, 2)
	assert.Equal(f, "before", string(envelope.Body(arrived[0])))
	assert.Equal(f, "after", string(envelope.Body(arrived[1])))
}

func TestOpenRefusesBadSettings(t *testing.T) {
	const url = "amqp://user:s3cret@127.0.0.1:1/"
	for key, settings := range map[string]map[string]any{
		"url":               {"url": "amqp://user:s3cret#@127.0.0.1:1/"},
		"url:":              {"url": ""},
		"`tls` key":         {"url": url + "?cacertfile=ca.pem"},
		"same virtual host": {"url": url + "a, " + url + "b"},
		"prefetch":          {"url": url, "prefetch": 0},
		"management":        {"url": url, "management": "user:s3cret@127.0.0.1:1"},
		"tls":               {"url": url, "tls": map[string]any{"server_name": "broker"}},
	} {
		_, err := rabbitmq.Driver().Open(drivertest.Config(t, settings))
		require.ErrorContains(t, err, key)
		assert.NotContains(t, err.Error(), "s3cret")
	}
}

func TestRouteSpelling(t *testing.T) {
	broker, err := rabbitmq.Driver().Open(drivers.Config{URL: "amqp://127.0.0.1:1/"})
	require.NoError(t, err)
	defer broker.Close()
	for want, route := range map[string]drivers.Route{
		"name the queue":    {},
		"at most 255":       {Source: strings.Repeat("q", 256)},
		"the source itself": {Source: "q", DeadLetters: "q"},
		"be captured again": {Source: "q", DeadLetters: "d", ReplayTo: "d"},
	} {
		_, err := broker.DeadLetterQueue(route)
		assert.ErrorContains(t, err, want)
	}
	name, err := broker.DeadLetterQueue(drivers.Route{Source: "q"})
	require.NoError(t, err)
	assert.Empty(t, name)
}
