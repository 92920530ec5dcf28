package sqs_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awssqs "github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/drivers/sqs"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/sqsbed"
)

const patience = 2 * time.Minute

func TestMain(m *testing.M) {
	if os.Getenv("DLQ_TEST_SQS_REGION") == "" {
		hideAWSSettings()
	}
	m.Run()
}

// hideAWSSettings keeps the SDK away from the machine's own account.
func hideAWSSettings() {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			os.Unsetenv(name)
		}
	}
	os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	os.Setenv("AWS_CONFIG_FILE", os.DevNull)
	os.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
}

// fixture is one test's view of the shared emulator.
type fixture struct {
	*testing.T
	ctx    context.Context
	bed    *sqsbed.Bed
	broker drivers.Broker
}

func TestAgainstMoto(t *testing.T) {
	t.Parallel()
	bed := sqsbed.New(t)
	for _, c := range []struct {
		name string
		run  func(*fixture)
	}{
		{"NativeMessageSurvives", nativeMessageSurvives},
		{"FullMessageGoesUnstamped", fullMessageGoesUnstamped},
		{"SharedDeadLetterQueue", sharedDeadLetterQueue},
		{"OtherWriters", otherWriters},
		{"BatchesSplitByBytes", batchesSplitByBytes},
		{"RequestFailures", requestFailures},
		{"EntryFailures", entryFailures},
		{"OneEntrySpoilsABatch", oneEntrySpoilsABatch},
		{"StandardRequestsOverlap", standardRequestsOverlap},
		{"FIFOKeepsGroupOrder", fifoKeepsGroupOrder},
		{"FIFOGroupWaitsBehindDoubt", fifoGroupWaitsBehindDoubt},
		{"FailedDeleteIsAnError", failedDeleteIsAnError},
		{"CheckFindings", checkFindings},
		{"HiddenSettings", hiddenSettings},
		{"DiscoverTellsQueuesApart", discoverTellsQueuesApart},
		{"DiscoverAsksOtherServices", discoverAsksOtherServices},
		{"CheckFindsOtherConsumers", checkFindsOtherConsumers},
		{"CheckReadsKeys", checkReadsKeys},
		{"BacklogAndRedeliveryTime", backlogAndRedeliveryTime},
		{"FailureIsLostWithoutRedrive", failureIsLostWithoutRedrive},
		{"AttemptsIgnoreOtherReaders", attemptsIgnoreOtherReaders},
		{"RoleIsAssumed", roleIsAssumed},
	} {
		t.Run(c.name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			// No lock runs out during these tests.
			settings := bed.Settings()
			settings["visibility_timeout"] = "10m"
			broker, err := sqs.Driver().Open(drivertest.Config(t, settings))
			require.NoError(t, err)
			defer broker.Close()
			c.run(&fixture{T: t, ctx: ctx, bed: bed, broker: broker})
		})
	}
}

func (f *fixture) standard() *sqsbed.Queue { return f.bed.NewQueue(f).(*sqsbed.Queue) }
func (f *fixture) fifo() *sqsbed.Queue     { return f.bed.FIFO().NewQueue(f).(*sqsbed.Queue) }

func (f *fixture) drain(route drivers.Route, n int) (all []drivers.Delivery, receiver drivers.Receiver) {
	receiver, err := f.broker.Drain(f.ctx, route)
	require.NoError(f, err)
	f.Cleanup(func() { _ = receiver.Close() })
	for len(all) < n {
		batch, err := receiver.Receive(f.ctx, 100)
		require.NoError(f, err)
		all = append(all, batch...)
	}
	return all, receiver
}

func (f *fixture) publish(address string, messages ...*dlqv1.Message) (statuses []drivers.Status) {
	outgoing := make([]drivers.Outgoing, len(messages))
	for i, message := range messages {
		outgoing[i] = drivers.Outgoing{Message: message, Marker: "marker", DedupID: fmt.Sprint(envelope.DedupPrefix, i)}
	}
	for _, outcome := range f.broker.Publish(f.ctx, address, outgoing) {
		assert.Equal(f, outcome.Status == drivers.Confirmed, outcome.Err == nil)
		statuses = append(statuses, outcome.Status)
	}
	return statuses
}

func (f *fixture) deliver(address string, messages ...*dlqv1.Message) {
	f.Helper()
	require.Equal(f, times(len(messages), drivers.Confirmed), f.publish(address, messages...))
}

func (f *fixture) sendNative(message awssqs.SendMessageInput) string {
	sent, err := f.bed.Client.SendMessage(f.ctx, &message)
	require.NoError(f, err)
	return *sent.MessageId
}

// intercept answers one action in place of the emulator.
func (f *fixture) intercept(action string, answer func(sqsbed.Call) (int, []byte)) (restore func()) {
	restore = f.bed.Intercept(func(call sqsbed.Call) (int, []byte) {
		if call.Action != action {
			return call.Forward()
		}
		return answer(call)
	})
	f.Cleanup(restore)
	return restore
}

func refusal(status int, code string) (int, []byte) {
	return status, fmt.Appendf(nil, `{"__type":"com.amazonaws.sqs#%s","message":"refused"}`, code)
}

func times[T any](n int, value T) []T { return slices.Repeat([]T{value}, n) }

func text(body string) *dlqv1.Message { return &dlqv1.Message{Body: &dlqv1.Message_Text{Text: body}} }

func keyed(key, body string) *dlqv1.Message {
	message := text(body)
	envelope.SetKey(message, []byte(key))
	return message
}

type attributes = map[string]types.MessageAttributeValue

func typed(dataType, value string) types.MessageAttributeValue {
	return types.MessageAttributeValue{DataType: &dataType, StringValue: &value}
}

func nativeMessageSurvives(f *fixture) {
	queue, start := f.fifo(), time.Now().Add(-time.Second)
	sent := attributes{
		"name": typed("String", "é"), "price": typed("Number.eur", "12345678901234567890123456789012345.67"),
		"icon": {DataType: aws.String("Binary.png"), BinaryValue: []byte{0, 0xff}}, "raw": {DataType: aws.String("Binary"), BinaryValue: []byte("text")},
	}
	id := f.sendNative(awssqs.SendMessageInput{
		QueueUrl: &queue.URL, MessageBody: aws.String("<a>\r\n&"), MessageGroupId: aws.String("customer-1"), MessageAttributes: sent,
		MessageSystemAttributes: map[string]types.MessageSystemAttributeValue{"AWSTraceHeader": {DataType: aws.String("String"), StringValue: aws.String("Root=1-a")}},
	})
	queue.Fail(f, 1)
	all, _ := f.drain(queue.Route(), 1)
	dead := all[0]
	assert.Equal(f, id, dead.Message.GetId())
	assert.Equal(f, id, dead.Message.GetOrigin().GetPosition())
	assert.Equal(f, "customer-1", dead.Message.GetKey())
	assert.Equal(f, sqsbed.MaxReceives, dead.Failure.Attempts)
	assert.WithinRange(f, dead.Failure.FirstTime, start, time.Now())

	var request []byte
	f.intercept("SendMessageBatch", func(call sqsbed.Call) (int, []byte) {
		request = call.Body
		return call.Forward()
	})
	f.deliver(queue.Route().Source, dead.Message)
	got := queue.TakeNative(f, 1)[0]
	maps.Copy(sent, attributes{"dlq-replay": typed("String", "marker"), "dlq-message-id": typed("String", id)})
	assert.Equal(f, sent, got.MessageAttributes)
	assert.Equal(f, "<a>\r\n&", *got.Body)
	assert.Equal(f, "customer-1", got.Attributes["MessageGroupId"])
	assert.Contains(f, string(request), `"StringValue":"Root=1-a"`, "the trace header is sent")
}

func fullMessageGoesUnstamped(f *fixture) {
	queue := f.standard()
	for own, stamps := range map[int][]string{8: {"dlq-message-id", "dlq-replay"}, 9: {"dlq-replay"}, 10: nil} {
		message := text("a")
		envelope.SetID(message, []byte("id"))
		want := stamps
		for i := range own {
			message.Headers, want = append(message.Headers, envelope.NewHeader(fmt.Sprint("h", i), []byte("v"))), append(want, fmt.Sprint("h", i))
		}
		f.deliver(queue.Route().Source, message)
		assert.Equal(f, want, slices.Sorted(maps.Keys(queue.TakeNative(f, 1)[0].MessageAttributes)))
	}
}

func sharedDeadLetterQueue(f *fixture) {
	first := f.standard()
	queues := []*sqsbed.Queue{first, f.bed.NewSource(f, first.Route().DeadLetters)}
	for _, queue := range queues {
		queue.Send(f, text(queue.Route().Source))
		queue.Fail(f, 1)
	}
	f.deliver(first.Route().DeadLetters, text("sent directly"))
	all, _ := f.drain(first.Route(), 3)
	for _, queue := range queues {
		source, err := f.broker.Source(f.ctx, queue.Route())
		require.NoError(f, err)
		for _, dead := range all {
			_, ours := source.Resolve(dead.Message.GetOrigin())
			assert.Equal(f, dead.Message.GetText() == queue.Route().Source, ours, dead.Message.GetText())
		}
		address, _ := source.Resolve(&dlqv1.Origin{Address: queue.URL})
		assert.Equal(f, queue.Route().Source, address, "a consumer can report its queue's URL")
		_, ours := source.Resolve(&dlqv1.Origin{Address: "arn:aws:sqs:us-east-1:999999999999:" + queue.Route().Source})
		assert.False(f, ours, "another account's queue of the same name")
	}
}

func otherWriters(f *fixture) {
	const function, rule = "arn:aws:lambda:us-east-1:123456789012:function:bill", "arn:aws:events:us-east-1:123456789012:rule/orders"
	for _, c := range []struct {
		source, body string
		attributes   attributes
		want         drivers.Failure
	}{
		{
			body:       "{}",
			attributes: attributes{"RequestID": typed("String", "r"), "ErrorCode": typed("Number", "200"), "ErrorMessage": typed("String", "Task timed out after 3 s")},
			want:       drivers.Failure{Reason: dlqv1.Reason_REASON_TIMEOUT, NativeReason: "200", Error: &dlqv1.Error{Message: "Task timed out after 3 s"}},
		},
		{
			source: rule, body: "{}",
			attributes: attributes{
				"RULE_ARN": typed("String", rule), "TARGET_ARN": typed("String", function), "ERROR_CODE": typed("String", "THROTTLING"),
				"ERROR_MESSAGE": typed("String", "slow"), "EXHAUSTED_RETRY_CONDITION": typed("String", "MaximumRetryAttempts"), "RETRY_ATTEMPTS": typed("String", "4"),
			},
			want: drivers.Failure{
				Reason: dlqv1.Reason_REASON_RATE_LIMITED, NativeReason: "THROTTLING", Attempts: 5, Error: &dlqv1.Error{Type: "THROTTLING", Message: "slow"},
			},
		},
		{
			source: function, attributes: attributes{},
			body: `{"requestContext":{"functionArn":"` + function + `:$LATEST","condition":"RetriesExhausted","approximateInvokeCount":3},` +
				`"requestPayload":{},"responsePayload":{"errorType":"KeyError","errorMessage":"amount"}}`,
			want: drivers.Failure{
				Reason: dlqv1.Reason_REASON_DELIVERY_LIMIT, NativeReason: "RetriesExhausted", Attempts: 3, Error: &dlqv1.Error{Type: "KeyError", Message: "amount"},
			},
		},
	} {
		queue := f.standard()
		c.attributes["tenant"] = typed("String", "acme")
		f.sendNative(awssqs.SendMessageInput{
			QueueUrl: aws.String(strings.Replace(queue.URL, queue.Route().Source, queue.Route().DeadLetters, 1)), MessageBody: &c.body, MessageAttributes: c.attributes,
		})
		all, _ := f.drain(queue.Route(), 1)
		dead := all[0]
		require.NotZero(f, dead.Failure.LastTime)
		c.want.LastTime = dead.Failure.LastTime
		assert.Equal(f, c.want, dead.Failure)
		assert.Len(f, dead.Message.GetHeaders(), len(c.attributes), "capture keeps every attribute")
		for _, name := range []string{c.source, function + "ing"} {
			if name != "" {
				source, err := f.broker.Source(f.ctx, drivers.Route{Source: name})
				require.NoError(f, err)
				address, ours := source.Resolve(dead.Message.GetOrigin())
				assert.Equal(f, name == c.source, ours)
				assert.Empty(f, address)
			}
		}

		f.deliver(queue.Route().Source, dead.Message)
		got := queue.TakeNative(f, 1)[0]
		assert.Equal(f, c.body, *got.Body)
		assert.Equal(f, []string{"dlq-message-id", "dlq-replay", "tenant"}, slices.Sorted(maps.Keys(got.MessageAttributes)))
	}
}
