package expr

import (
	"encoding/json"
	"strconv"
	"unicode/utf8"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Payload supplies a decoded body, and is asked only if an expression reads it.
type Payload interface {
	// Value returns what encoding/json would with UseNumber.
	Value() (any, error)
}

// Surroundings supplies what is around a payload, and is asked only if an expression reads it.
type Surroundings interface {
	// Envelope returns the fields of the envelopes around the payload. Its error says that
	// the body is not at hand.
	Envelope() (map[string]any, error)
	// Properties returns the broker's properties by name.
	Properties() map[string]string
}

// Input is what expressions see. Each variable is built when it is first read, so
// an Input is for one goroutine, and its Message must not change.
type Input struct {
	// Payload is nil when the body is not at hand; reading it is then an error.
	Payload Payload
	// Around is nil when there is no envelope and no property.
	Around   Surroundings
	Message  *dlqv1.Message
	Error    *dlqv1.Error
	Attempts int

	headers, message map[string]any
	// read says that an expression asked for any variable, and payloadFailed that it
	// asked for a payload that could not be supplied.
	read, payloadFailed bool
}

// LookUp follows a path without CEL's help. It returns nil if that leads nowhere.
func (in *Input) LookUp(path []string) any {
	if len(path) == 0 {
		return nil
	}
	value, _ := (*activation)(in).ResolveName(path[0])
	for _, name := range path[1:] {
		fields, _ := value.(map[string]any)
		value = fields[name]
	}
	return value
}

// activation keeps CEL's interface off Input.
type activation Input

func (a *activation) Parent() interpreter.Activation { return nil }

func (a *activation) ResolveName(name string) (any, bool) {
	a.read = true
	switch name {
	case "payload":
		if a.Payload == nil {
			a.payloadFailed = true
			return nil, false
		}
		value, err := a.Payload.Value()
		a.payloadFailed = a.payloadFailed || err != nil
		return value, err == nil
	case "envelope":
		if a.Around == nil {
			return map[string]any{}, true
		}
		fields, err := a.Around.Envelope()
		a.payloadFailed = a.payloadFailed || err != nil
		return fields, err == nil
	case "properties":
		fields := map[string]any{}
		if a.Around != nil {
			for name, value := range a.Around.Properties() {
				fields[name] = value
			}
		}
		return fields, true
	case "headers":
		if a.headers == nil {
			a.headers = make(map[string]any, len(a.Message.GetHeaders()))
			for _, header := range a.Message.GetHeaders() {
				a.headers[envelope.Name(header)] = headerValue(header)
			}
		}
		return a.headers, true
	case "message":
		if a.message == nil {
			a.message = messageFields(a.Message)
		}
		return a.message, true
	case "error":
		return map[string]any{"type": a.Error.GetType(), "message": a.Error.GetMessage(), "stack": a.Error.GetStack()}, true
	case "attempts":
		return a.Attempts, true
	}
	return nil, false
}

func headerValue(header *dlqv1.Header) any {
	switch value := header.GetValue().(type) {
	case *dlqv1.Header_Text:
		return value.Text
	case *dlqv1.Header_Data:
		return textOrBytes(value.Data)
	case *dlqv1.Header_Integer:
		return value.Integer
	case *dlqv1.Header_Unsigned:
		return value.Unsigned
	case *dlqv1.Header_Real:
		return value.Real
	case *dlqv1.Header_Boolean:
		return value.Boolean
	case *dlqv1.Header_Time:
		return value.Time.AsTime()
	}
	return nil
}

func messageFields(m *dlqv1.Message) map[string]any {
	from := m.GetOrigin()
	origin := map[string]any{
		"address": from.GetAddress(), "position": from.GetPosition(), "consumer": from.GetConsumer(), "stream": from.GetStream(),
	}
	if from != nil && from.Partition != nil {
		origin["partition"] = from.GetPartition()
	}
	text := m.GetText()
	if data := m.GetData(); len(data) > 0 && utf8.Valid(data) {
		text = string(data)
	}
	return map[string]any{
		"id": textOrBytes(envelope.ID(m)), "key": textOrBytes(envelope.Key(m)),
		"content_type": m.GetContentType(), "text": text, "origin": origin,
	}
}

func textOrBytes(value []byte) any {
	if utf8.Valid(value) {
		return string(value)
	}
	return value
}

// jsonAdapter gives CEL decoded JSON in which integers keep all 64 bits, signed or not.
type jsonAdapter struct{}

func (a jsonAdapter) NativeToValue(value any) ref.Val {
	switch value := value.(type) {
	case map[string]any:
		return types.NewStringInterfaceMap(a, value)
	case []any:
		return types.NewDynamicList(a, value)
	case json.Number:
		if signed, err := value.Int64(); err == nil {
			return types.Int(signed)
		}
		if unsigned, err := strconv.ParseUint(string(value), 10, 64); err == nil {
			return types.Uint(unsigned)
		}
		nearest, _ := value.Float64() // out of range is an infinity, which still compares
		return types.Double(nearest)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}
