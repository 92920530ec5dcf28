package kafkabed

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	// sourceBytes is Kafka's default limit on a batch.
	sourceBytes     = 1_048_588
	deadLetterBytes = 2 * sourceBytes

	deadLetterSuffix = "-dlt"
)

// queue is a topic of one partition, read by one group, and its dead-letter topic.
type queue struct {
	bed                       *Bed
	topic, group, deadLetters string

	mu sync.Mutex
	// taken is how far Take has read, which it cannot commit while the group has members.
	taken int64
}

// NewQueue creates the topics and the group.
func (b *Bed) NewQueue(t testing.TB) drivertest.Queue {
	t.Helper()
	name := b.Name("orders")
	q := &queue{bed: b, topic: name, group: name + "-billing", deadLetters: name + deadLetterSuffix}
	b.CreateTopic(t, q.topic, 1, map[string]string{"max.message.bytes": strconv.Itoa(sourceBytes)})
	b.CreateTopic(t, q.deadLetters, 1, map[string]string{"max.message.bytes": strconv.Itoa(deadLetterBytes), "retention.ms": "-1"})
	b.Commit(t, q.group, q.topic, 0)
	return q
}

func (q *queue) Route() drivers.Route {
	return drivers.Route{Name: q.topic, Source: q.topic + "/" + q.group, DeadLetters: q.deadLetters}
}

func (q *queue) Send(t testing.TB, messages ...*dlqv1.Message) {
	t.Helper()
	records := make([]*kgo.Record, len(messages))
	for i, m := range messages {
		records[i] = toRecord(q.topic, m)
	}
	q.bed.Produce(t, records...)
}

func (q *queue) Take(t testing.TB, n int) []*dlqv1.Message {
	t.Helper()
	return toMessages(q.take(t, n))
}

// Fail writes dead letters as Spring Kafka's DeadLetterPublishingRecoverer does.
func (q *queue) Fail(t testing.TB, n int) []*dlqv1.Message {
	t.Helper()
	records := q.take(t, n)
	letters := make([]*kgo.Record, n)
	for i, r := range records {
		letters[i] = &kgo.Record{Topic: q.deadLetters, Key: r.Key, Value: r.Value, Headers: slices.Concat(r.Headers, []kgo.RecordHeader{
			{Key: "kafka_dlt-exception-fqcn", Value: []byte("org.springframework.kafka.listener.ListenerExecutionFailedException")},
			{Key: "kafka_dlt-exception-cause-fqcn", Value: []byte("java.lang.IllegalStateException")},
			{Key: "kafka_dlt-exception-message", Value: []byte("Listener failed; no such discount")},
			{Key: "kafka_dlt-original-topic", Value: []byte(r.Topic)},
			{Key: "kafka_dlt-original-partition", Value: binary.BigEndian.AppendUint32(nil, uint32(r.Partition))},
			{Key: "kafka_dlt-original-offset", Value: binary.BigEndian.AppendUint64(nil, uint64(r.Offset))},
			{Key: "kafka_dlt-original-timestamp", Value: binary.BigEndian.AppendUint64(nil, uint64(r.Timestamp.UnixMilli()))},
			{Key: "kafka_dlt-original-timestamp-type", Value: []byte("CreateTime")},
			{Key: "kafka_dlt-original-consumer-group", Value: []byte(q.group)},
		})}
	}
	q.bed.Produce(t, letters...)
	return toMessages(records)
}

func (q *queue) take(t testing.TB, n int) []*kgo.Record {
	t.Helper()
	q.mu.Lock()
	defer q.mu.Unlock()
	from := q.position(t)
	records := q.bed.Read(t, q.topic, 0, from, n)
	q.taken = from + int64(n)
	if err := q.bed.commit(t.Context(), q.group, q.topic, q.taken); !errors.Is(err, kerr.UnknownMemberID) {
		require.NoError(t, err)
	}
	return records
}

func (q *queue) position(t testing.TB) int64 {
	t.Helper()
	return max(q.taken, q.bed.Committed(t, q.group, q.topic))
}

func (q *queue) Empty(t testing.TB) bool {
	t.Helper()
	// There is no need to wait. Kafka confirms a record only once the end offset counts it.
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.position(t) >= q.bed.End(t, q.topic)
}

// Refused is over the size limit, however it is compressed.
func (q *queue) Refused() *dlqv1.Message {
	body := make([]byte, sourceBytes+1)
	rand.Read(body)
	m := &dlqv1.Message{}
	envelope.SetID(m, []byte(q.bed.Name("refused")))
	envelope.SetBody(m, body)
	return m
}
