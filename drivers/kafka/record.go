package kafka

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/kafka/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	// batchOverhead is the most that framing adds to a record alone in its batch,
	// and fieldOverhead the most that it adds to each header.
	batchOverhead = 96
	fieldOverhead = 10
)

// decode turns a record of the source into a delivery.
func (s source) decode(_ context.Context, record *kgo.Record) (drivers.Delivery, error) {
	m := wire.Decode(record)
	m.Origin = s.origin(record.Partition, record.Offset)
	return drivers.Delivery{Message: m}, nil
}

func (s source) origin(partition int32, offset int64) *dlqv1.Origin {
	return wire.Origin(s.topic, s.group, partition, offset)
}

// toRecord leaves the timestamp to the producer: with its old one, a replay could
// be past the topic's retention on arrival.
func toRecord(out drivers.Outgoing) *kgo.Record {
	m := out.Message
	record := &kgo.Record{Key: envelope.Key(m), Value: envelope.Body(m)}
	added := out.Stamps(false)
	if m.GetContentType() != "" {
		added = slices.Insert(added, 0, envelope.NewHeader(wire.ContentTypeHeader, []byte(m.GetContentType())))
	}
	// A header that already says the same keeps its place; one that differs is replaced.
	added = slices.DeleteFunc(added, func(h *dlqv1.Header) bool {
		return slices.Equal(envelope.Value(envelope.Find(m, h.GetName())), envelope.Value(h))
	})
	for _, header := range m.GetHeaders() {
		name := envelope.Name(header)
		replaced := slices.ContainsFunc(added, func(h *dlqv1.Header) bool { return h.GetName() == name })
		if !replaced && !strings.HasPrefix(name, sharePrefix) {
			record.Headers = append(record.Headers, kgo.RecordHeader{Key: name, Value: envelope.Value(header)})
		}
	}
	for _, header := range added {
		record.Headers = append(record.Headers, kgo.RecordHeader{Key: header.GetName(), Value: envelope.Value(header)})
	}
	return record
}

// size is an upper bound on what a record adds to a batch.
func size(record *kgo.Record) int {
	n := batchOverhead + len(record.Key) + len(record.Value)
	for _, header := range record.Headers {
		n += fieldOverhead + len(header.Key) + len(header.Value)
	}
	return n
}

// identity is stored, so its layout cannot change. Where topics have no ids, the
// timestamp tells a record from the one at its offset in an earlier topic of the name.
func identity(topicID [16]byte, record *kgo.Record) []byte {
	id := append(make([]byte, 0, 28), topicID[:]...)
	id = binary.BigEndian.AppendUint32(id, uint32(record.Partition))
	id = binary.BigEndian.AppendUint64(id, uint64(record.Offset))
	if topicID == [16]byte{} {
		id = binary.BigEndian.AppendUint64(id, uint64(record.Timestamp.UnixMilli()))
	}
	return id
}
