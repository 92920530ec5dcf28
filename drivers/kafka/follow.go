package kafka

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/dlq-gateway/dlq/drivers"
)

// followBytes is how much is fetched after a source record, in case its neighbours failed too.
const followBytes = 256 << 10

// deadLetterReader decodes one batch of dead letters. For a share group's, it fetches the
// source records. It remembers what it fetched, because failures come in runs.
type deadLetterReader struct {
	broker *broker
	// topics has a topic without leaders for one that does not exist.
	topics map[string]topic
	// starts has the oldest offset of each partition that was asked for a deleted record.
	starts map[topicPartition]int64
	// nearby has the last records that were fetched from each partition.
	nearby      map[topicPartition][]*kgo.Record
	nearbyBytes int
}

type topicPartition struct {
	topic     string
	partition int32
}

func newDeadLetterReader(b *broker) *deadLetterReader {
	return &deadLetterReader{broker: b, topics: map[string]topic{}, starts: map[topicPartition]int64{}, nearby: map[topicPartition][]*kgo.Record{}}
}

// follow returns the record that p points at, or nil if it is gone.
func (r *deadLetterReader) follow(ctx context.Context, p pointer) (*kgo.Record, error) {
	where := topicPartition{p.topic, p.partition}
	if record := findOffset(r.nearby[where], p.offset); record != nil {
		return record, nil
	}
	t, err := r.describe(ctx, p.topic)
	if err != nil {
		return nil, err
	}
	if _, exists := t.leaders[p.partition]; !exists || p.offset < r.starts[where] {
		return nil, nil
	}
	fetched, err := r.broker.fetch(ctx, t, p.partition, p.offset, followBytes)
	if errors.Is(err, kerr.OffsetOutOfRange) || err == nil && p.offset >= fetched.HighWatermark {
		return nil, r.confirmGone(ctx, p)
	}
	if err != nil {
		return nil, err
	}
	r.remember(where, fetched.Records)
	return findOffset(fetched.Records, p.offset), nil
}

func (r *deadLetterReader) describe(ctx context.Context, name string) (topic, error) {
	if t, known := r.topics[name]; known {
		return t, nil
	}
	t, err := r.broker.describe(ctx, name)
	if err != nil && !errors.Is(err, drivers.ErrNotFound) {
		return topic{}, err
	}
	r.topics[name] = t
	return t, nil
}

// confirmGone fails unless the offset is outside its partition. For a moment after an
// election, a fetch does not show the newest records. Listing offsets fails then.
func (r *deadLetterReader) confirmGone(ctx context.Context, p pointer) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	starts, err := r.broker.admin.ListStartOffsets(ctx, p.topic)
	start, found := starts.Lookup(p.topic, p.partition)
	if found && start.Err == nil && p.offset < start.Offset {
		r.starts[topicPartition{p.topic, p.partition}] = start.Offset
		return nil
	}
	ends, endErr := r.broker.admin.ListEndOffsets(ctx, p.topic)
	end, found := ends.Lookup(p.topic, p.partition)
	if found && end.Err == nil && p.offset >= end.Offset {
		return nil
	}
	return cmp.Or(err, endErr, start.Err, end.Err, errors.New("the partition's leader does not serve it yet"))
}

func (r *deadLetterReader) remember(where topicPartition, records []*kgo.Record) {
	if r.nearbyBytes > drivers.BatchBytes {
		clear(r.nearby)
		r.nearbyBytes = 0
	}
	r.nearby[where] = records
	for _, record := range records {
		r.nearbyBytes += size(record)
	}
}

// findOffset searches records that are in order.
func findOffset(records []*kgo.Record, offset int64) *kgo.Record {
	i, found := slices.BinarySearchFunc(records, offset, func(r *kgo.Record, offset int64) int { return cmp.Compare(r.Offset, offset) })
	if !found {
		return nil
	}
	return records[i]
}

// fetch reads about maxBytes of records from an offset, without joining a group or waiting.
// The broker returns the first batch whole, whatever its size.
func (b *broker) fetch(ctx context.Context, t topic, partition int32, offset int64, maxBytes int32) (kgo.FetchPartition, error) {
	wanted := kmsg.NewFetchRequestTopicPartition()
	wanted.Partition, wanted.FetchOffset, wanted.PartitionMaxBytes = partition, offset, maxBytes
	request := kmsg.NewPtrFetchRequest()
	request.Topics = []kmsg.FetchRequestTopic{{Topic: t.name, TopicID: t.id, Partitions: []kmsg.FetchRequestTopicPartition{wanted}}}

	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	answer, err := b.client.Broker(int(t.leaders[partition].broker)).RetriableRequest(ctx, request)
	if err != nil {
		return kgo.FetchPartition{}, err
	}
	response := answer.(*kmsg.FetchResponse)
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return kgo.FetchPartition{}, cmp.Or(kerr.ErrorForCode(response.ErrorCode), errors.New("the broker left the partition out of its answer"))
	}
	options := kgo.ProcessFetchPartitionOpts{Topic: t.name, Partition: partition, Offset: offset}
	fetched, _ := kgo.ProcessFetchPartition(options, &response.Topics[0].Partitions[0], b.newDecompressor(4*int64(maxBytes)), nil)
	if errors.Is(fetched.Err, errEnoughDecompressed) {
		fetched.Err = nil
	}
	return fetched, fetched.Err
}
