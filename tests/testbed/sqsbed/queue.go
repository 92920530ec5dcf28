package sqsbed

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/drivers/sqs/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	// MaxReceives is the maxReceiveCount of a source.
	MaxReceives = 2
	maxEntries  = 10
)

// Queue is a source queue.
type Queue struct {
	// URL is the source's.
	URL     string
	client  *sqs.Client
	route   drivers.Route
	outside bool
}

// NewQueue makes standard queues.
func (b *Bed) NewQueue(t testing.TB) drivertest.Queue { return b.newQueue(t, "") }

func (b *Bed) newQueue(t testing.TB, suffix string) *Queue {
	t.Helper()
	deadLetters := "dlq-test-dead-" + uuid.NewString()[:13] + suffix
	b.Create(t, deadLetters, map[string]string{"MessageRetentionPeriod": "1209600"})
	return b.NewSource(t, deadLetters)
}

// NewSource makes a source for a dead-letter queue that exists, and can be shared.
func (b *Bed) NewSource(t testing.TB, deadLetters string) *Queue {
	t.Helper()
	name := "dlq-test-" + uuid.NewString()[:13]
	route := drivers.Route{Name: name, Source: name, DeadLetters: deadLetters}
	if strings.HasSuffix(deadLetters, ".fifo") {
		route.Source += ".fifo"
	}
	return &Queue{client: b.Client, outside: b.outside, route: route, URL: b.Create(t, route.Source, map[string]string{
		"MaximumMessageSize": strconv.Itoa(maxMessageSize), "RedrivePolicy": redrivePolicy(b.arnOf(t, deadLetters), MaxReceives),
	})}
}

// RedrivePolicy spells the attribute of that name, for an emulator.
func RedrivePolicy(deadLetters string, maxReceives int) string {
	return redrivePolicy(ARNPrefix+deadLetters, maxReceives)
}

func redrivePolicy(targetARN string, maxReceives int) string {
	return fmt.Sprintf(`{"deadLetterTargetArn":%q,"maxReceiveCount":%d}`, targetARN, maxReceives)
}

func (b *Bed) arnOf(t testing.TB, name string) string {
	t.Helper()
	if !b.outside {
		return ARNPrefix + name
	}
	found, err := b.Client.GetQueueUrl(t.Context(), &sqs.GetQueueUrlInput{QueueName: &name})
	require.NoError(t, err)
	read, err := b.Client.GetQueueAttributes(t.Context(), &sqs.GetQueueAttributesInput{
		QueueUrl: found.QueueUrl, AttributeNames: []types.QueueAttributeName{types.QueueAttributeNameQueueArn},
	})
	require.NoError(t, err)
	return read.Attributes["QueueArn"]
}

// Create makes one queue and returns its URL. A FIFO queue deduplicates by content.
func (b *Bed) Create(t testing.TB, name string, attributes map[string]string) string {
	t.Helper()
	if strings.HasSuffix(name, ".fifo") {
		attributes["FifoQueue"], attributes["ContentBasedDeduplication"] = "true", "true"
	}
	created, err := b.Client.CreateQueue(context.Background(), &sqs.CreateQueueInput{QueueName: &name, Attributes: attributes})
	require.NoError(t, err)
	if b.outside {
		t.Cleanup(func() {
			_, err := b.Client.DeleteQueue(context.Background(), &sqs.DeleteQueueInput{QueueUrl: created.QueueUrl})
			require.NoError(t, err)
		})
	}
	return *created.QueueUrl
}

// Route implements drivertest.Queue.
func (q *Queue) Route() drivers.Route { return q.route }

// Send implements drivertest.Queue. On a FIFO queue a message with no key gets a
// group of its own, so that holding it does not hold back the others.
func (q *Queue) Send(t testing.TB, messages ...*dlqv1.Message) {
	t.Helper()
	for batch := range slices.Chunk(messages, maxEntries) {
		request := &sqs.SendMessageBatchInput{QueueUrl: &q.URL}
		for i, message := range batch {
			entry, err := wire.Encode(drivers.Outgoing{Message: message}, strings.HasSuffix(q.URL, ".fifo"), maxMessageSize)
			require.NoError(t, err)
			entry.Id = aws.String(strconv.Itoa(i))
			if entry.MessageGroupId != nil && message.KeyValue == nil {
				*entry.MessageGroupId += uuid.NewString()
			}
			request.Entries = append(request.Entries, entry.SendMessageBatchRequestEntry)
		}
		answer, err := q.client.SendMessageBatch(context.Background(), request)
		require.NoError(t, err)
		require.Empty(t, answer.Failed)
	}
}

func (q *Queue) receive(t testing.TB, limit int, waitSeconds int32) []types.Message {
	t.Helper()
	answer, err := q.client.ReceiveMessage(context.Background(), &sqs.ReceiveMessageInput{
		QueueUrl: &q.URL, MaxNumberOfMessages: int32(min(limit, maxEntries)), WaitTimeSeconds: waitSeconds,
		VisibilityTimeout: int32(patience / time.Second), MessageAttributeNames: []string{"All"},
		MessageSystemAttributeNames: []types.MessageSystemAttributeName{types.MessageSystemAttributeNameAll},
	})
	require.NoError(t, err)
	return answer.Messages
}

// TakeNative is Take, without decoding.
func (q *Queue) TakeNative(t testing.TB, n int) (taken []types.Message) {
	t.Helper()
	for deadline := time.Now().Add(patience); len(taken) < n; {
		require.True(t, time.Now().Before(deadline), "%s gave %d of %d messages", q.route.Source, len(taken), n)
		request := &sqs.DeleteMessageBatchInput{QueueUrl: &q.URL}
		for _, message := range q.receive(t, n-len(taken), 1) {
			taken = append(taken, message)
			request.Entries = append(request.Entries, types.DeleteMessageBatchRequestEntry{Id: message.MessageId, ReceiptHandle: message.ReceiptHandle})
		}
		if request.Entries != nil {
			answer, err := q.client.DeleteMessageBatch(context.Background(), request)
			require.NoError(t, err)
			require.Empty(t, answer.Failed)
		}
	}
	return taken
}

// Take implements drivertest.Queue.
func (q *Queue) Take(t testing.TB, n int) []*dlqv1.Message {
	t.Helper()
	return q.decode(q.TakeNative(t, n))
}

// Fail implements drivertest.Queue. It relies on the server keeping messages in order,
// and can spend one receive of the message after the last.
func (q *Queue) Fail(t testing.TB, n int) []*dlqv1.Message {
	t.Helper()
	var spent []types.Message
	for deadline := time.Now().Add(patience); len(spent) < n; {
		require.True(t, time.Now().Before(deadline), "%s gave %d of %d messages", q.route.Source, len(spent), n)
		batch := q.receive(t, n-len(spent), 1)
		q.release(t, batch)
		for _, message := range batch {
			if message.Attributes["ApproximateReceiveCount"] == strconv.Itoa(MaxReceives) {
				spent = append(spent, message)
			}
		}
	}
	q.moveSpent(t, n)
	return q.decode(spent)
}

// moveSpent receives until n spent messages have been dead-lettered. moto moves them all
// at the first receive, and ElasticMQ one at each. On AWS only a long poll sees every message.
func (q *Queue) moveSpent(t testing.TB, n int) {
	t.Helper()
	var waitSeconds int32
	if q.outside {
		waitSeconds = 1
	}
	for range n {
		live := q.receive(t, 1, waitSeconds)
		q.release(t, live)
		if len(live) > 0 || q.Empty(t) {
			return
		}
	}
}

func (q *Queue) release(t testing.TB, batch []types.Message) {
	t.Helper()
	request := &sqs.ChangeMessageVisibilityBatchInput{QueueUrl: &q.URL}
	for _, message := range batch {
		request.Entries = append(request.Entries, types.ChangeMessageVisibilityBatchRequestEntry{Id: message.MessageId, ReceiptHandle: message.ReceiptHandle})
	}
	if request.Entries != nil {
		answer, err := q.client.ChangeMessageVisibilityBatch(context.Background(), request)
		require.NoError(t, err)
		require.Empty(t, answer.Failed)
	}
}

func (q *Queue) decode(native []types.Message) []*dlqv1.Message {
	messages := make([]*dlqv1.Message, len(native))
	for i := range native {
		messages[i] = wire.Decode(&native[i], nil)
		messages[i].Origin = &dlqv1.Origin{Address: q.route.Source, Position: *native[i].MessageId}
	}
	return messages
}

// Empty implements drivertest.Queue. It counts, since receiving would spend a delivery.
func (q *Queue) Empty(t testing.TB) bool {
	t.Helper()
	answer, err := q.client.GetQueueAttributes(context.Background(), &sqs.GetQueueAttributesInput{
		QueueUrl: &q.URL, AttributeNames: []types.QueueAttributeName{types.QueueAttributeNameAll},
	})
	require.NoError(t, err)
	return answer.Attributes["ApproximateNumberOfMessages"] == "0" && answer.Attributes["ApproximateNumberOfMessagesNotVisible"] == "0"
}

// Refused returns a message with a binary body.
func (q *Queue) Refused() *dlqv1.Message {
	return &dlqv1.Message{IdValue: &dlqv1.Message_Id{Id: "refused"}, Body: &dlqv1.Message_Data{Data: []byte{0, 0xff}}}
}
