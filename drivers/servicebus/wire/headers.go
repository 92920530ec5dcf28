package wire

import (
	"fmt"
	"math"
	"time"
	"unicode/utf8"

	"github.com/Azure/go-amqp"
	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Wire types other than the sized numbers, which are named as in Go.
const (
	wireUUID     = "uuid"
	wireURI      = "com.microsoft:uri"
	wireTimeSpan = "com.microsoft:timespan"
	wireDateTime = "com.microsoft:datetime-offset"
	// wireAMQP marks a value that has no readable form, held in its AMQP encoding.
	wireAMQP = "amqp"
)

// .NET counts time in ticks of 100 ns from the year 1.
const (
	ticksPerSecond = 10_000_000
	yearOneUnix    = -62_135_596_800
)

func toHeader(name string, value any) *dlqv1.Header {
	header := envelope.NewHeader(name, nil)
	if !setReadable(header, value) {
		header.Value, header.WireType = &dlqv1.Header_Data{Data: encode(value)}, wireAMQP
	}
	return header
}

func setReadable(h *dlqv1.Header, value any) bool {
	switch v := value.(type) {
	case nil:
	case string:
		h.Value = &dlqv1.Header_Text{Text: v}
		return utf8.ValidString(v)
	case []byte:
		h.Value = &dlqv1.Header_Data{Data: v}
	case bool:
		h.Value = &dlqv1.Header_Boolean{Boolean: v}
	case int8:
		h.Value, h.WireType = &dlqv1.Header_Integer{Integer: int64(v)}, "int8"
	case int16:
		h.Value, h.WireType = &dlqv1.Header_Integer{Integer: int64(v)}, "int16"
	case int32:
		h.Value, h.WireType = &dlqv1.Header_Integer{Integer: int64(v)}, "int32"
	case int64:
		h.Value = &dlqv1.Header_Integer{Integer: v}
	case uint8:
		h.Value, h.WireType = &dlqv1.Header_Unsigned{Unsigned: uint64(v)}, "uint8"
	case uint16:
		h.Value, h.WireType = &dlqv1.Header_Unsigned{Unsigned: uint64(v)}, "uint16"
	case uint32:
		h.Value, h.WireType = &dlqv1.Header_Unsigned{Unsigned: uint64(v)}, "uint32"
	case uint64:
		h.Value = &dlqv1.Header_Unsigned{Unsigned: v}
	case float32:
		h.Value, h.WireType = &dlqv1.Header_Real{Real: float64(v)}, "float32"
	case float64:
		h.Value = &dlqv1.Header_Real{Real: v}
	case amqp.UUID:
		h.Value, h.WireType = &dlqv1.Header_Text{Text: v.String()}, wireUUID
	case time.Time:
		h.Value = &dlqv1.Header_Time{Time: timestamppb.New(v)}
		return h.GetTime().IsValid()
	default:
		return setDotNet(h, value)
	}
	return true
}

func setDotNet(h *dlqv1.Header, value any) bool {
	descriptor, inner, _ := described(value)
	h.WireType, _ = descriptor.(string)
	switch inner := inner.(type) {
	case string:
		return h.WireType == wireURI && setReadable(h, inner)
	case int64:
		if h.WireType == wireDateTime {
			return setReadable(h, time.Unix(inner/ticksPerSecond+yearOneUnix, inner%ticksPerSecond*100))
		}
		return h.WireType == wireTimeSpan && setReadable(h, inner)
	}
	return false
}

// fromHeader returns the application property for a header. A wire type that is
// another broker's, or too narrow for the value, gives way to the natural type.
func fromHeader(h *dlqv1.Header) (any, error) {
	wire := h.GetWireType()
	switch v := h.GetValue().(type) {
	case *dlqv1.Header_Text:
		return fromText(v.Text, wire), nil
	case *dlqv1.Header_Data:
		if wire != wireAMQP {
			return v.Data, nil
		}
		if !wellFormed(v.Data) {
			return nil, fmt.Errorf("header %q: %w", h.GetName(), errMalformed)
		}
		return Raw(v.Data), nil
	case *dlqv1.Header_Boolean:
		return v.Boolean, nil
	case *dlqv1.Header_Integer:
		return fromInteger(v.Integer, wire), nil
	case *dlqv1.Header_Unsigned:
		return fromUnsigned(v.Unsigned, wire), nil
	case *dlqv1.Header_Real:
		if wire == "float32" && (float64(float32(v.Real)) == v.Real || math.IsNaN(v.Real)) {
			return float32(v.Real), nil
		}
		return v.Real, nil
	case *dlqv1.Header_Time:
		if wire == wireDateTime {
			ticks := (v.Time.GetSeconds()-yearOneUnix)*ticksPerSecond + int64(v.Time.GetNanos())/100
			return Raw(encodeDescribed(wire, ticks)), nil
		}
		return v.Time.AsTime(), nil
	}
	return nil, nil
}

func fromText(text, wire string) any {
	switch wire {
	case wireURI:
		return Raw(encodeDescribed(wire, text))
	case wireUUID:
		if id, err := uuid.Parse(text); err == nil {
			return amqp.UUID(id)
		}
	}
	return text
}

func fromInteger(n int64, wire string) any {
	switch {
	case wire == "int8" && int64(int8(n)) == n:
		return int8(n)
	case wire == "int16" && int64(int16(n)) == n:
		return int16(n)
	case wire == "int32" && int64(int32(n)) == n:
		return int32(n)
	case wire == wireTimeSpan:
		return Raw(encodeDescribed(wire, n))
	}
	return n
}

func fromUnsigned(n uint64, wire string) any {
	switch {
	case wire == "uint8" && n <= math.MaxUint8:
		return uint8(n)
	case wire == "uint16" && n <= math.MaxUint16:
		return uint16(n)
	case wire == "uint32" && n <= math.MaxUint32:
		return uint32(n)
	}
	return n
}
