package wire

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/go-amqp"
)

// bodyShape says how a payload was framed. The zero value is one data section.
type bodyShape struct {
	Kind string `json:"kind,omitempty"`
	// Sections has the sizes of the data sections, if there were several.
	Sections []int `json:"sections,omitempty"`
}

// Kinds of body. For the last two the payload is an AMQP encoding: of the value,
// or of a list of the sequence sections.
const (
	kindString   = "string"
	kindBinary   = "binary"
	kindValue    = "value"
	kindSequence = "sequence"
)

func flatten(body azservicebus.AMQPAnnotatedMessageBody) ([]byte, bodyShape) {
	switch {
	case len(body.Data) == 1 && len(body.Data[0]) == 0:
		return []byte{}, bodyShape{}
	case len(body.Data) == 1:
		return body.Data[0], bodyShape{}
	case len(body.Data) > 1:
		payload, shape := []byte{}, bodyShape{}
		for _, section := range body.Data {
			payload, shape.Sections = append(payload, section...), append(shape.Sections, len(section))
		}
		return payload, shape
	case len(body.Sequence) > 0:
		sections := make([]any, len(body.Sequence))
		for i, section := range body.Sequence {
			sections[i] = section
		}
		return encode(sections), bodyShape{Kind: kindSequence}
	}
	switch value := body.Value.(type) {
	case nil:
		return nil, bodyShape{}
	case string:
		return []byte(value), bodyShape{Kind: kindString}
	case []byte:
		return append([]byte{}, value...), bodyShape{Kind: kindBinary}
	}
	return encode(body.Value), bodyShape{Kind: kindValue}
}

// frame undoes flatten. The payload may have been patched since.
func (s bodyShape) frame(payload []byte) (body azservicebus.AMQPAnnotatedMessageBody, err error) {
	switch {
	case payload == nil:
		body.Value = amqp.Null{}
	case s.Kind == kindString && utf8.Valid(payload):
		body.Value = string(payload)
	case s.Kind == kindBinary:
		body.Value = payload
	case s.Kind == kindValue:
		_, err = decode(payload)
		body.Value = Raw(payload)
	case s.Kind == kindSequence:
		body.Sequence, err = sequences(payload)
	default:
		body.Data = split(payload, s.Sections)
	}
	if err != nil {
		return body, fmt.Errorf("the body was an AMQP %s, but now %w", s.Kind, err)
	}
	return body, nil
}

func sequences(payload []byte) ([][]any, error) {
	value, err := decode(payload)
	if err != nil {
		return nil, err
	}
	lists, _ := value.([]any)
	if len(lists) == 0 {
		return nil, errors.New("it is not a list of sections")
	}
	sections := make([][]any, len(lists))
	for i, list := range lists {
		items, ok := list.([]any)
		if !ok && list != nil {
			return nil, errors.New("one of its sections is not a list")
		}
		for _, item := range items {
			sections[i] = append(sections[i], Raw(encode(item)))
		}
	}
	return sections, nil
}

// split cuts a payload into sections, or leaves it whole if the sizes do not fit.
func split(payload []byte, sizes []int) [][]byte {
	var sections [][]byte
	rest := payload
	for _, size := range sizes {
		if size < 0 || size > len(rest) {
			return [][]byte{payload}
		}
		sections, rest = append(sections, slices.Clip(rest[:size])), rest[size:]
	}
	if len(rest) > 0 || len(sections) == 0 {
		return [][]byte{payload}
	}
	return sections
}
