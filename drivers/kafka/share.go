package kafka

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// sharePrefix starts the headers of a dead letter that the broker wrote for a
// share group. Such a letter never has the source's headers, and by default has
// neither its key nor its value.
const sharePrefix = "__dlq.errors."

// clockSlack is how far ahead of the broker Kafka lets a producer's clock run by default.
const clockSlack = time.Hour

var shareReasons = map[string]dlqv1.Reason{
	"Offset rejected by client.":                    dlqv1.Reason_REASON_REJECTED,
	"Offset delivery count exceeded the threshold.": dlqv1.Reason_REASON_DELIVERY_LIMIT,
}

// pointer is where a share group's dead letter says that its record is.
type pointer struct {
	source
	partition int32
	offset    int64
}

func shareHeader(m *dlqv1.Message, name string) string {
	return envelope.Text(string(envelope.Value(envelope.Find(m, sharePrefix+name))), 1<<10)
}

func readPointer(m *dlqv1.Message) (pointer, bool) {
	name := shareHeader(m, "topic")
	if name == "" {
		return pointer{}, false
	}
	partition, partitionErr := strconv.ParseUint(shareHeader(m, "partition"), 10, 31)
	offset, offsetErr := strconv.ParseUint(shareHeader(m, "offset"), 10, 63)
	return pointer{source{name, shareHeader(m, "group")}, int32(partition), int64(offset)}, partitionErr == nil && offsetErr == nil
}

func shareFailure(m *dlqv1.Message, at time.Time) drivers.Failure {
	reason := shareHeader(m, "message")
	failure := drivers.Failure{Reason: shareReasons[reason], NativeReason: reason, LastTime: at}
	if count, err := strconv.ParseUint(shareHeader(m, "delivery.count"), 10, 31); err == nil {
		failure.Attempts = int(count)
	}
	return failure
}

// follower follows the pointers of one batch. Failures come in runs, so it keeps
// the latest records that it fetched.
type follower struct {
	broker *broker
	nearby []*kgo.Record
}

func (b *broker) deadLetterDecoder() decoder {
	return (&follower{broker: b}).decode
}

func (f *follower) decode(ctx context.Context, letter *kgo.Record) (drivers.Delivery, error) {
	m := toMessage(letter)
	p, ok := readPointer(m)
	if !ok {
		return drivers.Delivery{Message: m}, nil
	}
	delivery := drivers.Delivery{Message: m, Failure: shareFailure(m, letter.Timestamp), Missing: !hasCopy(letter)}
	if f.broker.hasFeed(feed{p.topic, letter.Topic}) {
		original, err := f.follow(ctx, p)
		if err != nil {
			return drivers.Delivery{}, fmt.Errorf("read the record behind a share group's dead letter: %w", err)
		}
		if original != nil && couldBeBehind(original, letter) {
			delivery.Message, delivery.Missing = toMessage(original), false
			delivery.Message.Headers = append(delivery.Message.Headers, m.Headers...)
		}
	}
	delivery.Message.Origin = p.origin(p.partition, p.offset)
	return delivery, nil
}

func hasCopy(letter *kgo.Record) bool {
	return letter.Key != nil || letter.Value != nil
}

// couldBeBehind guards against a topic that was created again and reuses the offset.
func couldBeBehind(original, letter *kgo.Record) bool {
	if hasCopy(letter) {
		return bytes.Equal(original.Key, letter.Key) && bytes.Equal(original.Value, letter.Value)
	}
	return original.Timestamp.Before(letter.Timestamp.Add(clockSlack))
}

// follow returns nil if the record is gone.
func (f *follower) follow(ctx context.Context, p pointer) (*kgo.Record, error) {
	if record := p.among(f.nearby); record != nil {
		return record, nil
	}
	var err error
	f.nearby, err = f.broker.fetch(ctx, p)
	if errors.Is(err, drivers.ErrNotFound) || errors.Is(err, kerr.OffsetOutOfRange) {
		return nil, nil
	}
	return p.among(f.nearby), err
}

// among searches records of one partition that are in order.
func (p pointer) among(records []*kgo.Record) *kgo.Record {
	i, found := slices.BinarySearchFunc(records, p.offset, func(r *kgo.Record, offset int64) int { return cmp.Compare(r.Offset, offset) })
	if !found || records[i].Topic != p.topic || records[i].Partition != p.partition {
		return nil
	}
	return records[i]
}

// fetch reads records from a pointer onwards without joining a group or waiting.
func (b *broker) fetch(ctx context.Context, p pointer) ([]*kgo.Record, error) {
	t, err := b.describe(ctx, p.topic)
	if err != nil {
		return nil, err
	}
	leader, ok := t.leaders[p.partition]
	if !ok {
		return nil, drivers.ErrNotFound
	}
	partition := kmsg.NewFetchRequestTopicPartition()
	// The broker returns the first batch whole, whatever the limit.
	partition.Partition, partition.FetchOffset, partition.PartitionMaxBytes = p.partition, p.offset, 256<<10
	request := kmsg.NewPtrFetchRequest()
	request.Topics = []kmsg.FetchRequestTopic{{Topic: t.name, TopicID: t.id, Partitions: []kmsg.FetchRequestTopicPartition{partition}}}

	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	answer, err := b.client.Broker(int(leader)).RetriableRequest(ctx, request)
	if err != nil {
		return nil, err
	}
	response := answer.(*kmsg.FetchResponse)
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return nil, cmp.Or(kerr.ErrorForCode(response.ErrorCode), errors.New("the broker left the partition out of its answer"))
	}
	options := kgo.ProcessFetchPartitionOpts{Topic: p.topic, Partition: p.partition, Offset: p.offset}
	fetched, _ := kgo.ProcessFetchPartition(options, &response.Topics[0].Partitions[0], kgo.DefaultDecompressor(), nil)
	return fetched.Records, fetched.Err
}
