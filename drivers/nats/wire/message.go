// Package wire converts NATS messages to the gateway's. The driver and the
// Go SDK's middleware share it, so that a message has the same payload, id and
// origin whether it is reported or drained.
package wire

import (
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// The headers that stand in for fields that NATS lacks.
const (
	KeyHeader         = "dlq-key"
	ContentTypeHeader = "Content-Type"
)

// Decode lifts the id, key and content type out of the headers, and sorts the
// rest by name, since the client does not keep their order.
func Decode(header nats.Header, body []byte) *dlqv1.Message {
	m := &dlqv1.Message{}
	if body == nil {
		body = []byte{} // NATS has no null body.
	}
	envelope.SetRawBody(m, body)
	var room [8]string
	names := slices.AppendSeq(room[:0], maps.Keys(header))
	slices.Sort(names)
	for _, name := range names {
		values := header[name]
		if len(values) == 1 && lift(m, name, values[0]) {
			continue
		}
		for _, value := range values {
			m.Headers = append(m.Headers, envelope.NewHeader(name, []byte(value)))
		}
	}
	envelope.RestoreID(m)
	return m
}

func lift(m *dlqv1.Message, name, value string) bool {
	switch {
	case name == jetstream.MsgIDHeader:
		envelope.SetID(m, []byte(value))
	case name == KeyHeader:
		envelope.SetKey(m, []byte(value))
	case name == ContentTypeHeader && value != "" && utf8.ValidString(value):
		m.ContentType = value
	default:
		return false
	}
	return true
}

// Origin is a message's place in a stream, without the stream's incarnation.
func Origin(stream, consumer, subject string, sequence uint64) *dlqv1.Origin {
	return &dlqv1.Origin{
		Address: envelope.Text(subject, len(subject)), Position: strconv.FormatUint(sequence, 10),
		Stream: stream, Consumer: consumer,
	}
}
