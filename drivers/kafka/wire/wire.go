// Package wire converts Kafka records to the gateway's messages. The driver and the
// Go SDK's middleware share it, so that a reported record and a drained one are alike.
package wire

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// ContentTypeHeader stands in for a field that Kafka lacks.
const ContentTypeHeader = "Content-Type"

// Origin is a record's place in a topic, as one group reads it.
func Origin(topic, group string, partition int32, offset int64) *dlqv1.Origin {
	return &dlqv1.Origin{Address: topic, Consumer: group, Partition: &partition, Position: strconv.FormatInt(offset, 10)}
}

// Decode returns a message with no origin. It copies the record's bytes. Otherwise one
// small message would keep a whole fetch in memory.
func Decode(record *kgo.Record) *dlqv1.Message {
	m := &dlqv1.Message{Headers: toHeaders(record.Headers)}
	envelope.SetKey(m, bytes.Clone(record.Key))
	envelope.SetRawBody(m, bytes.Clone(record.Value))
	envelope.RestoreID(m)
	liftContentType(m)
	return m
}

// liftContentType moves the Content-Type header to its field. A header that repeats, or is
// null, empty or binary, stays a header, because a replay could not restore it.
func liftContentType(m *dlqv1.Message) {
	i := slices.IndexFunc(m.Headers, func(h *dlqv1.Header) bool { return h.GetName() == ContentTypeHeader })
	if i >= 0 && m.Headers[i] == envelope.Find(m, ContentTypeHeader) && m.Headers[i].GetText() != "" {
		m.ContentType = m.Headers[i].GetText()
		m.Headers = slices.Delete(m.Headers, i, i+1)
	}
}

func toHeaders(native []kgo.RecordHeader) []*dlqv1.Header {
	headers := slices.Grow([]*dlqv1.Header(nil), len(native))
	for _, header := range native {
		headers = append(headers, envelope.NewHeader(strings.Clone(header.Key), bytes.Clone(header.Value)))
	}
	return headers
}
