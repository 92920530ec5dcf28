package transport

import (
	"fmt"
	"unicode/utf8"

	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/internal/limits"
)

// incoming receives a request through strictCodec. It carries the refusal out
// because gRPC reports any error of a codec as Internal.
type incoming struct {
	request      proto.Message
	allowUnknown bool
	refusal      error
}

// strictCodec is the Protobuf codec, but checks the bytes of an *incoming first.
type strictCodec struct{ encoding.CodecV2 }

func (c strictCodec) Unmarshal(data mem.BufferSlice, target any) error {
	in, ok := target.(*incoming)
	if !ok {
		return c.CodecV2.Unmarshal(data, target)
	}
	buffer := data.MaterializeToBuffer(mem.DefaultBufferPool())
	defer buffer.Free()
	in.refusal = decodeWire(buffer.ReadOnlyData(), in.request, in.allowUnknown)
	return nil
}

func decodeWire(data []byte, request proto.Message, allowUnknown bool) error {
	descriptor := request.ProtoReflect().Descriptor()
	if found := (&wireCheck{allowUnknown: allowUnknown}).message(descriptor, data); found != nil {
		return found.refuse()
	}
	if proto.Unmarshal(data, request) == nil {
		return nil
	}
	// Only a request that failed pays for a second look at its strings.
	if found := (&wireCheck{allowUnknown: allowUnknown, checkText: true}).message(descriptor, data); found != nil {
		return found.refuse()
	}
	return notProtobuf().refuse()
}

// fault is what is wrong with a request, and where.
type fault struct{ path, problem string }

func notProtobuf() *fault { return &fault{problem: "is not valid Protobuf"} }

func tooManyItems() *fault {
	return &fault{problem: fmt.Sprintf("a request may have at most %d list items in all", limits.RequestItems)}
}

// within puts a fault under the field or list item that holds it.
func (f *fault) within(parent string) *fault {
	if f.path != "" && f.path[0] != '[' {
		parent += "."
	}
	f.path = parent + f.path
	return f
}

func (f *fault) refuse() error {
	if f.path == "" {
		return problem.Field("body", "%s", f.problem)
	}
	return problem.Field(f.path, "%s", f.problem)
}

// wireCheck finds what decoding would pass over, or pay too much for: unknown
// fields, unknown enum numbers and huge lists. It reads the encoded form, which
// allocates nothing. The API has no recursive messages, so depth is bounded.
type wireCheck struct {
	allowUnknown, checkText bool
	items                   int
}

func (c *wireCheck) message(descriptor protoreflect.MessageDescriptor, data []byte) *fault {
	fields := descriptor.Fields()
	for rest := data; len(rest) > 0; {
		number, wireType, length := protowire.ConsumeField(rest)
		if length < 0 {
			return notProtobuf()
		}
		_, _, tagLength := protowire.ConsumeTag(rest)
		before, value := data[:len(data)-len(rest)], rest[tagLength:length]
		rest = rest[length:]
		field := fields.ByNumber(number)
		if field == nil {
			if c.allowUnknown {
				continue
			}
			return &fault{fmt.Sprintf("#%d", number), fmt.Sprintf(
				"%s has no field with this number; is the client newer than the gateway?", descriptor.Name())}
		}
		if found := c.field(field, wireType, value); found != nil {
			if field.IsList() && field.Message() != nil {
				found.within(fmt.Sprintf("[%d]", occurrences(before, number)))
			}
			return found.within(field.JSONName())
		}
	}
	return nil
}

func (c *wireCheck) field(field protoreflect.FieldDescriptor, wireType protowire.Type, value []byte) *fault {
	expected := wireTypeOf(field.Kind())
	if wireType == protowire.BytesType {
		value, _ = protowire.ConsumeBytes(value)
	}
	if wireType == expected {
		return c.value(field, value)
	}
	if packed := field.IsList() && wireType == protowire.BytesType; !packed {
		return &fault{problem: "is encoded as another type"}
	}
	for len(value) > 0 {
		length := protowire.ConsumeFieldValue(field.Number(), expected, value)
		if length < 0 {
			return notProtobuf()
		}
		if found := c.value(field, value[:length]); found != nil {
			return found
		}
		value = value[length:]
	}
	return nil
}

func (c *wireCheck) value(field protoreflect.FieldDescriptor, value []byte) *fault {
	if field.IsList() {
		c.items++
		if c.items > limits.RequestItems {
			return tooManyItems()
		}
	}
	switch field.Kind() {
	case protoreflect.MessageKind:
		return c.message(field.Message(), value)
	case protoreflect.StringKind:
		if c.checkText && !utf8.Valid(value) {
			return &fault{problem: "is not valid UTF-8"}
		}
	case protoreflect.Int64Kind, protoreflect.Int32Kind:
		// Stored, such a time would break every JSON response that had it.
		if number, _ := protowire.ConsumeVarint(value); !fitsTimestamp(field.FullName(), int64(number)) {
			return &fault{problem: "is out of range for a time in the years 1 to 9999"}
		}
	case protoreflect.EnumKind:
		number, _ := protowire.ConsumeVarint(value)
		// An invalid item of a batch of failures fails alone, in the handler.
		if field.Enum().Values().ByNumber(protoreflect.EnumNumber(number)) == nil && field.Parent().Name() != "Failure" {
			return &fault{problem: expectation(field)}
		}
	}
	return nil
}

func fitsTimestamp(field protoreflect.FullName, number int64) bool {
	switch field {
	case "google.protobuf.Timestamp.seconds":
		return (&timestamppb.Timestamp{Seconds: number}).IsValid()
	case "google.protobuf.Timestamp.nanos":
		return (&timestamppb.Timestamp{Nanos: int32(number)}).IsValid()
	}
	return true
}

func wireTypeOf(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.MessageKind, protoreflect.StringKind, protoreflect.BytesKind:
		return protowire.BytesType
	case protoreflect.DoubleKind, protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind:
		return protowire.Fixed64Type
	case protoreflect.FloatKind, protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind:
		return protowire.Fixed32Type
	}
	return protowire.VarintType
}

// occurrences counts a field in data that is known to be well formed.
func occurrences(data []byte, number protowire.Number) int {
	count := 0
	for len(data) > 0 {
		found, _, length := protowire.ConsumeField(data)
		if found == number {
			count++
		}
		data = data[length:]
	}
	return count
}
