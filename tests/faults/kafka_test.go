package faults

import (
	"context"
	"encoding/binary"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/timing"
	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
)

// kafkaCluster is three brokers, each also a controller.
type kafkaCluster struct{ bed *kafkabed.Bed }

func startKafkaCluster(t *testing.T) broker { return kafkaCluster{kafkabed.NewCluster(t)} }

func (c kafkaCluster) name() string             { return "kafka" }
func (c kafkaCluster) settings() map[string]any { return c.bed.Settings() }
func (c kafkaCluster) cut() func()              { return c.bed.Cut() }

func (c kafkaCluster) dropReplies() func() {
	var restores []func()
	for _, node := range c.bed.Nodes {
		restores = append(restores, node.Link.DropReplies())
	}
	return func() {
		for _, restore := range restores {
			restore()
		}
	}
}

func (c kafkaCluster) sourceLeader(t *testing.T, route drivers.Route) int {
	topic, _ := splitSource(route)
	return int(c.bed.Leader(t, topic, 0).ID)
}

func (c kafkaCluster) deadLetterLeader(t *testing.T, route drivers.Route) int {
	return int(c.bed.Leader(t, route.DeadLetters, 0).ID)
}

func (c kafkaCluster) killNode(t *testing.T, node int) func() {
	c.bed.Nodes[node].Kill()
	return func() {
		c.bed.Nodes[node].Restart(t)
		c.bed.AwaitInSync(t)
	}
}

func (c kafkaCluster) newQueue(t *testing.T) queue {
	q := &kafkaQueue{bed: c.bed, names: c.bed.NewQueue(t).Route(), producer: c.bed.Client(t, kgo.UnknownTopicRetries(-1))}
	q.topic, q.group = splitSource(q.names)
	q.consumer = c.bed.Client(t, kgo.ConsumerGroup(q.group), kgo.ConsumeTopics(q.topic))
	return q
}

// kafkaQueue has one partition. Its consumer never crashes, so it may commit a
// record before it has handled it.
type kafkaQueue struct {
	bed                *kafkabed.Bed
	names              drivers.Route
	topic, group       string
	producer, consumer *kgo.Client
	// next is the offset after the last record that was read. inHand counts those not yet settled.
	next, inHand atomic.Int64
}

func (q *kafkaQueue) route() drivers.Route { return q.names }

func (q *kafkaQueue) publish(ctx context.Context, messages []Content) []bool {
	records, places := make([]*kgo.Record, len(messages)), map[*kgo.Record]int{}
	for i, m := range messages {
		records[i] = &kgo.Record{Topic: q.topic, Key: []byte(m.Key), Value: []byte(m.Body), Headers: []kgo.RecordHeader{
			{Key: idHeader, Value: []byte(m.ID)}, {Key: "Content-Type", Value: []byte(m.ContentType)}, {Key: TraceHeader, Value: []byte(m.Trace)},
		}}
		places[records[i]] = i
	}
	confirmed := make([]bool, len(messages))
	for _, result := range q.producer.ProduceSync(ctx, records...) {
		confirmed[places[result.Record]] = result.Err == nil
	}
	return confirmed
}

func (q *kafkaQueue) consume(ctx context.Context, deliver func(arrival)) {
	for ctx.Err() == nil {
		for _, record := range q.consumer.PollRecords(ctx, prefetch).Records() {
			q.inHand.Add(1)
			q.next.Store(record.Offset + 1)
			deliver(q.arrivalOf(ctx, record))
		}
	}
}

func (q *kafkaQueue) arrivalOf(ctx context.Context, record *kgo.Record) arrival {
	headers := map[string]string{}
	for _, header := range record.Headers {
		headers[header.Key] = string(header.Value)
	}
	return arrival{
		Delivery: Delivery{Position: uint64(record.Offset) + 1, Content: Content{
			ID: headers[idHeader], Key: string(record.Key), ContentType: headers["Content-Type"], Trace: headers[TraceHeader], Body: string(record.Value),
		}},
		marker: headers[markerHeader],
		origin: &dlqv1.Origin{Address: q.topic, Consumer: q.group, Partition: &record.Partition, Position: strconv.FormatInt(record.Offset, 10)},
		ack:    func() { q.inHand.Add(-1) },
		reject: func() {
			defer q.inHand.Add(-1)
			for q.producer.ProduceSync(ctx, q.deadLetterOf(record)).FirstErr() != nil {
				if !timing.Sleep(ctx, poll) {
					return
				}
			}
		},
	}
}

// deadLetterOf writes the headers of Spring Kafka's recoverer.
func (q *kafkaQueue) deadLetterOf(record *kgo.Record) *kgo.Record {
	return &kgo.Record{Topic: q.names.DeadLetters, Key: record.Key, Value: record.Value, Headers: append([]kgo.RecordHeader{
		{Key: "kafka_dlt-exception-fqcn", Value: []byte("java.lang.IllegalStateException")},
		{Key: "kafka_dlt-original-topic", Value: []byte(record.Topic)},
		{Key: "kafka_dlt-original-partition", Value: binary.BigEndian.AppendUint32(nil, uint32(record.Partition))},
		{Key: "kafka_dlt-original-offset", Value: binary.BigEndian.AppendUint64(nil, uint64(record.Offset))},
		{Key: "kafka_dlt-original-consumer-group", Value: []byte(q.group)},
	}, record.Headers...)}
}

func (q *kafkaQueue) drained(ctx context.Context) bool {
	ends, endsErr := q.bed.Admin.ListEndOffsets(ctx, q.topic, q.names.DeadLetters)
	offsets, offsetsErr := q.bed.Admin.FetchOffsets(ctx, "dlq-gateway."+q.names.DeadLetters)
	if endsErr != nil || ends.Error() != nil || offsetsErr != nil {
		return false
	}
	captured, _ := offsets.Lookup(q.names.DeadLetters, 0)
	return q.next.Load() >= ends[q.topic][0].Offset && q.inHand.Load() == 0 && max(captured.At, 0) >= ends[q.names.DeadLetters][0].Offset
}
