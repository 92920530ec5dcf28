package transport

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/limits"
)

const jsonSpace = " \t\r\n"

// decodeJSON fills request from an HTTP body. An empty body is an empty request.
func decodeJSON(body []byte, request proto.Message) *fault {
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if len(bytes.TrimLeft(body, jsonSpace)) == 0 {
		return nil
	}
	if found := checkJSONSize(body); found != nil {
		return found
	}
	if _, ok := request.(*dlqv1.CreateReplayRequest); ok {
		body = quotePatch(body)
	}
	if protojson.Unmarshal(body, request) == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(body, new(json.RawMessage))); ok {
		return &fault{problem: fmt.Sprintf("must be one JSON object in UTF-8: %v at byte %d", syntax, syntax.Offset)}
	}
	return explainObject(request.ProtoReflect().Descriptor(), body)
}

// checkJSONSize bounds nesting and list items before anything is allocated for
// them. Syntax is left to the decoder.
func checkJSONSize(body []byte) *fault {
	open := make([]byte, 0, limits.Nesting)
	items, inString := 0, false
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' {
				i++
			}
		case c == '{' || c == '[':
			if len(open) == limits.Nesting {
				return &fault{problem: fmt.Sprintf("is nested more than %d deep", limits.Nesting)}
			}
			open = append(open, c)
		case len(open) == 0:
		case c == '}' || c == ']':
			open = open[:len(open)-1]
		case c == ',' && open[len(open)-1] == '[':
			items++
			if items >= limits.RequestItems {
				return tooManyItems()
			}
		}
	}
	return nil
}

// member is one name and value of a JSON object.
type member struct {
	name  string
	value json.RawMessage
	// end is the offset in the object just past the value.
	end int
}

// members yields an object's members in order, repeats included, up to the first
// error in its syntax.
func members(object []byte) iter.Seq[member] {
	return func(yield func(member) bool) {
		decoder := json.NewDecoder(bytes.NewReader(object))
		if opening, _ := decoder.Token(); opening != json.Delim('{') {
			return
		}
		for decoder.More() {
			token, _ := decoder.Token()
			name, ok := token.(string)
			var value json.RawMessage
			if !ok || decoder.Decode(&value) != nil || !yield(member{name, value, int(decoder.InputOffset())}) {
				return
			}
		}
	}
}

// quotePatch turns a patch given as an object into a string of its exact text,
// so that its numbers keep their digits.
func quotePatch(body []byte) []byte {
	for m := range members(body) {
		if m.name != "patch" || m.value[0] != '{' {
			continue
		}
		// Unlike encoding/json, protojson refuses invalid UTF-8 and does not mend it.
		if quoted, err := protojson.Marshal(wrapperspb.String(string(m.value))); err == nil {
			return slices.Concat(body[:m.end-len(m.value)], quoted, body[m.end:])
		}
	}
	return body
}

// explainObject finds the member that made protojson refuse well-formed JSON, by
// trying each alone. protojson's own errors often lack the field and quote the
// value.
func explainObject(message protoreflect.MessageDescriptor, object []byte) *fault {
	if bytes.TrimLeft(object, jsonSpace)[0] != '{' {
		return &fault{problem: "must be a JSON object"}
	}
	seen := map[protoreflect.FieldDescriptor]bool{}
	chosen := map[protoreflect.OneofDescriptor]string{}
	for m := range members(object) {
		field := fieldNamed(message, m.name)
		switch {
		case field == nil:
			return &fault{printable(m.name), unknownField(message)}
		case seen[field]:
			return &fault{m.name, "is given more than once"}
		case !accepts(field, m.value):
			return explainField(field, m.value).within(m.name)
		}
		seen[field] = true
		if oneof := field.ContainingOneof(); oneof != nil && string(m.value) != "null" {
			if other, taken := chosen[oneof]; taken {
				return &fault{m.name, "cannot be given together with " + other}
			}
			chosen[oneof] = m.name
		}
	}
	return &fault{problem: "is not a valid " + string(message.Name())}
}

func explainField(field protoreflect.FieldDescriptor, value []byte) *fault {
	if !field.IsList() {
		return explainValue(field, value)
	}
	var items []json.RawMessage
	if json.Unmarshal(value, &items) == nil {
		for i, item := range items {
			if !accepts(field, slices.Concat([]byte("["), item, []byte("]"))) {
				return explainValue(field, item).within(fmt.Sprintf("[%d]", i))
			}
		}
	}
	return &fault{problem: "must be a JSON array"}
}

func explainValue(field protoreflect.FieldDescriptor, value []byte) *fault {
	if isObject(field) {
		return explainObject(field.Message(), value)
	}
	return &fault{problem: expectation(field)}
}

func accepts(field protoreflect.FieldDescriptor, value []byte) bool {
	alone := fmt.Appendf(nil, "{%q:%s}", field.JSONName(), value)
	return protojson.Unmarshal(alone, dynamicpb.NewMessage(field.ContainingMessage())) == nil
}
