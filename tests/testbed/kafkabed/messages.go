package kafkabed

import (
	"github.com/twmb/franz-go/pkg/kgo"
	"pgregory.net/rapid"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const contentTypeHeader = "Content-Type"

// Messages generates null, empty, text and binary keys, values and headers, whose
// names repeat and can be empty or binary.
func (b *Bed) Messages() *rapid.Generator[*dlqv1.Message] {
	field := rapid.OneOf(
		rapid.Just([]byte(nil)),
		rapid.Just([]byte{}),
		rapid.Map(rapid.String(), func(s string) []byte { return []byte(s) }),
		rapid.SliceOfN(rapid.Byte(), 1, 256),
	)
	name := rapid.SampledFrom([]string{"tenant", "Tenant", "traceparent", "__TypeId__", "__value_schema_id", "é", "", "\xff\x00"})
	header := rapid.Custom(func(t *rapid.T) *dlqv1.Header {
		return envelope.NewHeader(name.Draw(t, "name"), field.Draw(t, "value"))
	})
	return rapid.Custom(func(t *rapid.T) *dlqv1.Message {
		m := &dlqv1.Message{Headers: rapid.SliceOfN(header, 0, 6).Draw(t, "headers")}
		envelope.SetID(m, []byte(b.Name("m")))
		envelope.SetKey(m, field.Draw(t, "key"))
		envelope.SetBody(m, field.Draw(t, "body"))
		return m
	})
}

// toRecord puts the id and the content type in headers, as Kafka has no fields for them.
func toRecord(topic string, m *dlqv1.Message) *kgo.Record {
	record := &kgo.Record{Topic: topic, Key: envelope.Key(m), Value: envelope.Body(m)}
	for _, header := range m.GetHeaders() {
		record.Headers = append(record.Headers, kgo.RecordHeader{Key: envelope.Name(header), Value: envelope.Value(header)})
	}
	for _, field := range []kgo.RecordHeader{
		{Key: contentTypeHeader, Value: []byte(m.GetContentType())},
		{Key: envelope.MessageIDHeader, Value: envelope.ID(m)},
	} {
		if len(field.Value) > 0 && envelope.Find(m, field.Key) == nil {
			record.Headers = append(record.Headers, field)
		}
	}
	return record
}

func toMessages(records []*kgo.Record) []*dlqv1.Message {
	messages := make([]*dlqv1.Message, len(records))
	for i, record := range records {
		m := &dlqv1.Message{}
		for _, header := range record.Headers {
			m.Headers = append(m.Headers, envelope.NewHeader(header.Key, header.Value))
		}
		envelope.RestoreID(m)
		envelope.SetKey(m, record.Key)
		envelope.SetBody(m, record.Value)
		messages[i] = m
	}
	return messages
}
