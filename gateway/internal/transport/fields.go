package transport

import (
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// fieldNamed accepts both spellings that Protobuf's JSON allows.
func fieldNamed(message protoreflect.MessageDescriptor, name string) protoreflect.FieldDescriptor {
	if field := message.Fields().ByJSONName(name); field != nil {
		return field
	}
	return message.Fields().ByTextName(name)
}

// isObject says whether a field's values are written as JSON objects. Times and
// durations are messages too, but are written as strings.
func isObject(field protoreflect.FieldDescriptor) bool {
	return field.Message() != nil && field.Message().ParentFile().Package() != "google.protobuf"
}

// printable makes a name that the caller chose safe to show.
func printable(name string) string {
	quoted := fmt.Sprintf("%.100q", name)
	if name == "" {
		return quoted
	}
	return quoted[1 : len(quoted)-1]
}

func unknownField(message protoreflect.MessageDescriptor) string {
	names := make([]string, message.Fields().Len())
	if len(names) == 0 {
		return "unknown field; this call takes none"
	}
	for i := range names {
		names[i] = message.Fields().Get(i).JSONName()
	}
	return "unknown field; the fields here are " + strings.Join(names, ", ")
}

// expectation says what one value of a field must look like. It does not repeat
// the value given, which may be a payload.
func expectation(field protoreflect.FieldDescriptor) string {
	switch field.Kind() {
	case protoreflect.EnumKind:
		var names []string
		for i, values := 0, field.Enum().Values(); i < values.Len(); i++ {
			if values.Get(i).Number() != 0 {
				names = append(names, string(values.Get(i).Name()))
			}
		}
		return "must be one of " + strings.Join(names, ", ")
	case protoreflect.MessageKind:
		switch field.Message().FullName() {
		case "google.protobuf.Timestamp":
			return `must be an RFC 3339 time, such as "2026-01-31T09:00:00Z"`
		case "google.protobuf.Duration":
			return `must be a number of seconds followed by s, such as "90s" or "0.5s"`
		}
		return "must be a JSON object"
	case protoreflect.BoolKind:
		return "must be true or false"
	case protoreflect.StringKind:
		return "must be a string of valid UTF-8"
	case protoreflect.BytesKind:
		return "must be a base64 string"
	case protoreflect.DoubleKind, protoreflect.FloatKind:
		return "must be a number"
	}
	return "must be a whole number that fits " + field.Kind().String()
}

// contradictsPath refuses a second, different value for a field of the path,
// which grpc-gateway would drop.
func contradictsPath(name, inPath string) *fault {
	return &fault{name, "contradicts the path, which says " + strconv.Quote(printable(inPath))}
}
