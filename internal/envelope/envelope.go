// Package envelope reads and writes the fields of a message that can be either
// text or bytes. Throughout, nil stands for null and differs from empty.
package envelope

import (
	"bytes"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	// MarkerHeader names the letter and send that a message is.
	MarkerHeader = "dlq-replay"
	// MessageIDHeader carries the producer's id when the broker's own field cannot.
	MessageIDHeader = "dlq-message-id"
	// DedupPrefix starts every dedup id that the gateway makes.
	DedupPrefix = "dlq1-"
)

// Body returns the payload.
func Body(m *dlqv1.Message) []byte {
	switch body := m.GetBody().(type) {
	case *dlqv1.Message_Text:
		return []byte(body.Text)
	case *dlqv1.Message_Data:
		return notNil(body.Data)
	}
	return nil
}

// SetBody sets the payload, as text if it is valid UTF-8.
func SetBody(m *dlqv1.Message, body []byte) {
	if body != nil && utf8.Valid(body) {
		m.Body = &dlqv1.Message_Text{Text: string(body)}
		return
	}
	SetRawBody(m, body)
}

// SetRawBody sets the payload without checking or copying it, for a message that
// is not on its way to a person.
func SetRawBody(m *dlqv1.Message, body []byte) {
	m.Body = nil
	if body != nil {
		m.Body = &dlqv1.Message_Data{Data: body}
	}
}

// ID returns the producer's id.
func ID(m *dlqv1.Message) []byte {
	switch id := m.GetIdValue().(type) {
	case *dlqv1.Message_Id:
		return []byte(id.Id)
	case *dlqv1.Message_IdData:
		return notNil(id.IdData)
	}
	return nil
}

// SetID sets the producer's id. An empty id is no id.
func SetID(m *dlqv1.Message, id []byte) {
	switch {
	case len(id) == 0:
		m.IdValue = nil
	case utf8.Valid(id):
		m.IdValue = &dlqv1.Message_Id{Id: string(id)}
	default:
		m.IdValue = &dlqv1.Message_IdData{IdData: id}
	}
}

// RestoreID puts the producer's id back on a message that has none, or has the
// gateway's dedup id in its place.
func RestoreID(m *dlqv1.Message) {
	if id := ID(m); len(id) == 0 || bytes.HasPrefix(id, []byte(DedupPrefix)) {
		SetID(m, Value(Find(m, MessageIDHeader)))
	}
}

// Key returns the partition key, session or group.
func Key(m *dlqv1.Message) []byte {
	switch key := m.GetKeyValue().(type) {
	case *dlqv1.Message_Key:
		return []byte(key.Key)
	case *dlqv1.Message_KeyData:
		return notNil(key.KeyData)
	}
	return nil
}

// SetKey sets the partition key, session or group.
func SetKey(m *dlqv1.Message, key []byte) {
	switch {
	case key == nil:
		m.KeyValue = nil
	case utf8.Valid(key):
		m.KeyValue = &dlqv1.Message_Key{Key: string(key)}
	default:
		m.KeyValue = &dlqv1.Message_KeyData{KeyData: key}
	}
}

// NewHeader returns a header whose name and value are text where they can be.
func NewHeader(name string, value []byte) *dlqv1.Header {
	header := &dlqv1.Header{Name: name}
	if !utf8.ValidString(name) {
		header = &dlqv1.Header{NameData: []byte(name)}
	}
	switch {
	case value == nil:
	case utf8.Valid(value):
		header.Value = &dlqv1.Header_Text{Text: string(value)}
	default:
		header.Value = &dlqv1.Header_Data{Data: value}
	}
	return header
}

// Name returns a header's name, which need not be valid UTF-8.
func Name(h *dlqv1.Header) string {
	if len(h.GetNameData()) > 0 {
		return string(h.GetNameData())
	}
	return h.GetName()
}

// Value returns a header's value as bytes, spelling out numbers, booleans and times.
func Value(h *dlqv1.Header) []byte {
	switch value := h.GetValue().(type) {
	case *dlqv1.Header_Text:
		return []byte(value.Text)
	case *dlqv1.Header_Data:
		return notNil(value.Data)
	case *dlqv1.Header_Integer:
		return strconv.AppendInt(nil, value.Integer, 10)
	case *dlqv1.Header_Unsigned:
		return strconv.AppendUint(nil, value.Unsigned, 10)
	case *dlqv1.Header_Real:
		return strconv.AppendFloat(nil, value.Real, 'g', -1, 64)
	case *dlqv1.Header_Boolean:
		return strconv.AppendBool(nil, value.Boolean)
	case *dlqv1.Header_Time:
		return value.Time.AsTime().AppendFormat(nil, time.RFC3339Nano)
	}
	return nil
}

// Find returns the last header with this name, or nil.
func Find(m *dlqv1.Message, name string) *dlqv1.Header {
	headers := m.GetHeaders()
	for i := len(headers) - 1; i >= 0; i-- {
		if Name(headers[i]) == name {
			return headers[i]
		}
	}
	return nil
}

// Copy returns a message that shares m's field values. Its fields can be
// replaced without touching m.
func Copy(m *dlqv1.Message) *dlqv1.Message {
	return &dlqv1.Message{
		IdValue: m.GetIdValue(), KeyValue: m.GetKeyValue(), ContentType: m.GetContentType(), Body: m.GetBody(),
		Headers: m.GetHeaders(), Origin: m.GetOrigin(), Properties: m.GetProperties(),
	}
}

// Text makes any string fit a protobuf string and a PostgreSQL text column, and
// cuts it to at most limit bytes on a character boundary. It is for descriptions,
// never for payloads.
func Text(s string, limit int) string {
	if !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, "\uFFFD")
	}
	s = strings.ReplaceAll(s, "\x00", "\uFFFD")
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}

// Clean is Text without the cut.
func Clean(s string) string { return Text(s, 3*len(s)) }

func notNil(b []byte) []byte {
	if b == nil {
		return []byte{}
	}
	return b
}
