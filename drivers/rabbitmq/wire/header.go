package wire

import (
	"fmt"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	amqp "github.com/rabbitmq/amqp091-go"
	"google.golang.org/protobuf/types/known/timestamppb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// header converts a table entry. String, bytes, int64, float64, bool, timestamp
// and void are the natural types; the others are named in the wire type.
func header(name string, value any) *dlqv1.Header {
	h := envelope.NewHeader(name, nil)
	integer := func(wireType string, n int64) { h.WireType, h.Value = wireType, &dlqv1.Header_Integer{Integer: n} }
	unsigned := func(wireType string, n uint64) { h.WireType, h.Value = wireType, &dlqv1.Header_Unsigned{Unsigned: n} }
	text := func(wireType, s string) { h.WireType, h.Value = wireType, &dlqv1.Header_Text{Text: s} }
	switch v := value.(type) {
	case string:
		if utf8.ValidString(v) {
			text("", v)
		} else {
			h.WireType, h.Value = "string", &dlqv1.Header_Data{Data: []byte(v)}
		}
	case []byte:
		h.Value = &dlqv1.Header_Data{Data: v}
	case bool:
		h.Value = &dlqv1.Header_Boolean{Boolean: v}
	case int8:
		integer("int8", int64(v))
	case int16:
		integer("int16", int64(v))
	case int32:
		integer("int32", int64(v))
	case int64:
		integer("", v)
	case uint8:
		unsigned("uint8", uint64(v))
	case uint16:
		unsigned("uint16", uint64(v))
	case uint32:
		unsigned("uint32", uint64(v))
	case float32:
		h.WireType, h.Value = "float32", &dlqv1.Header_Real{Real: float64(v)}
	case float64:
		h.Value = &dlqv1.Header_Real{Real: v}
	case time.Time:
		// Producers that write milliseconds land past the year 9999.
		if at := timestamppb.New(v); at.IsValid() {
			h.Value = &dlqv1.Header_Time{Time: at}
		} else {
			integer("timestamp", v.Unix())
		}
	case amqp.Decimal:
		text("decimal", spellDecimal(v))
	case []any:
		text("array", spellNested(v))
	case amqp.Table:
		text("table", spellNested(v))
	}
	return h
}

// field converts a header back. A wire type that is foreign, or that the value
// does not fit, gives way to the value's natural type.
func field(h *dlqv1.Header) any {
	if h.GetWireType() != "" && h.GetValue() != nil {
		if value, ok := parse(h.GetWireType(), string(envelope.Value(h))); ok {
			return value
		}
	}
	switch v := h.GetValue().(type) {
	case *dlqv1.Header_Text:
		return v.Text
	case *dlqv1.Header_Data:
		return envelope.Value(h)
	case *dlqv1.Header_Boolean:
		return v.Boolean
	case *dlqv1.Header_Integer:
		return v.Integer
	case *dlqv1.Header_Unsigned:
		if v.Unsigned > math.MaxInt64 {
			return string(envelope.Value(h))
		}
		return int64(v.Unsigned)
	case *dlqv1.Header_Real:
		return v.Real
	case *dlqv1.Header_Time:
		return time.Unix(v.Time.GetSeconds(), 0)
	}
	return nil
}

// parse reads the spelling of a value of a named wire type.
func parse(wireType, text string) (any, bool) {
	switch wireType {
	case "string":
		return text, true
	case "bytes":
		return []byte(text), true
	case "int8":
		return parseInteger[int8](text)
	case "int16":
		return parseInteger[int16](text)
	case "int32":
		return parseInteger[int32](text)
	case "uint8":
		return parseInteger[uint8](text)
	case "uint16":
		return parseInteger[uint16](text)
	case "uint32":
		return parseInteger[uint32](text)
	case "float32":
		n, err := strconv.ParseFloat(text, 32)
		return float32(n), err == nil
	case "float64":
		n, err := strconv.ParseFloat(text, 64)
		return n, err == nil
	case "timestamp":
		seconds, err := strconv.ParseInt(text, 10, 64)
		return time.Unix(seconds, 0), err == nil
	case "decimal":
		var d amqp.Decimal
		_, err := fmt.Sscanf(text, "%de-%d", &d.Value, &d.Scale)
		return d, err == nil && spellDecimal(d) == text
	case "array", "table":
		return parseNested(text)
	}
	return nil, false
}

func parseInteger[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](text string) (any, bool) {
	n, err := strconv.ParseInt(text, 10, 64)
	return T(n), err == nil && int64(T(n)) == n
}

func spellDecimal(d amqp.Decimal) string {
	return fmt.Sprintf("%de-%d", d.Value, d.Scale)
}
