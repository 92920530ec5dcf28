// Package layers opens the envelopes around a payload, and closes them again around
// a changed one. It does no I/O and never changes a message.
package layers

import (
	"fmt"
	"maps"
	"slices"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// The limits on one message.
const (
	MaxDepth = 8
	// MaxBytes bounds what all of its compressed layers expand to, together.
	MaxBytes = 16 << 20
)

// LimitError says that a body was left closed because it passes a limit. It may be valid.
type LimitError string

func (e LimitError) Error() string { return string(e) }

var (
	errTooDeep = LimitError(fmt.Sprintf("the body has more than %d envelopes", MaxDepth))
	// ErrTooLarge says that the body passes MaxBytes, or the limit that the options set.
	ErrTooLarge = LimitError(fmt.Sprintf("the body expands to more than %d MiB", MaxBytes>>20))
)

// Layer is one opened envelope.
type Layer struct {
	Kind Kind
	// Fields are the envelope's own fields, without the body. Compression has none.
	Fields map[string]any
	// Path leads to the body within the envelope's JSON. It is nil if the body is elsewhere.
	Path []string
	// Headers are those that the envelope holds for the body inside it.
	Headers []*dlqv1.Header
	// Outer is the envelope as it came, and Inner the body that it held.
	Outer, Inner []byte
	// Record is set for a failure record.
	Record *Record

	contentType string
	// close returns Outer with another body. It is nil for a pointer.
	close func(inner []byte) ([]byte, error)
}

// Stack is a body opened as far as the options allow.
type Stack struct {
	// Layers are in order, outermost first.
	Layers []Layer
	// Body is what the last layer held, or the whole body if there is no layer.
	Body []byte
	// Err says why Body is an envelope that could not be opened. It quotes no data.
	Err error
}

// Properties supplies a message's broker properties by name.
type Properties interface {
	Properties() map[string]string
}

// opener is the state of Open between two layers.
type opener struct {
	options Options
	message *dlqv1.Message
	body    []byte
	depth   int
	// headers, contentType and properties describe body. properties can be nil.
	headers     []*dlqv1.Header
	contentType string
	properties  Properties
	// expanded counts the bytes that compression has given so far.
	expanded int
}

// Open opens a message's body. properties can be nil. It costs little for a body
// that has no envelope.
func Open(m *dlqv1.Message, properties Properties, options Options) Stack {
	stack := Stack{Body: envelope.Body(m)}
	if options.off || stack.Body == nil {
		return stack
	}
	o := opener{
		options: options, message: m, body: stack.Body, headers: m.GetHeaders(), contentType: m.GetContentType(), properties: properties,
	}
	for stack.Pointer() == "" {
		layer, err := o.next()
		if layer != nil && o.depth == MaxDepth {
			err = errTooDeep
		}
		if layer == nil || err != nil {
			stack.Err = err
			break
		}
		layer.Outer = o.body
		stack.Layers, stack.Body = append(stack.Layers, *layer), layer.Inner
		o.enter(layer)
	}
	return stack
}

// next returns the outermost layer of o.body, or nil if it has none.
func (o *opener) next() (*Layer, error) {
	if layer := o.openByHeaders(); layer != nil {
		return layer, nil
	}
	if !isPlainObject(o.body) {
		if layer, err := o.openEncoded(); layer != nil || err != nil {
			return layer, err
		}
	}
	return o.openJSON(), nil
}

// enter moves to the body inside a layer.
func (o *opener) enter(layer *Layer) {
	o.body = layer.Inner
	o.depth++
	switch {
	case layer.Kind == Base64:
		// What was said of the text is true of the bytes that it spells.
	case layer.Kind.compresses():
		o.headers = slices.DeleteFunc(slices.Clone(o.headers), declaresEncoding)
		o.contentType, o.properties = "", nil
	default:
		o.headers, o.contentType, o.properties = layer.Headers, layer.contentType, nil
		if layer.Record != nil {
			o.properties = layer.Record
		}
	}
}

// isPlainObject is true of most payloads, and of no compressed or base64 one.
func isPlainObject(body []byte) bool {
	return len(body) > 1 && body[0] == '{' && (body[1] == '"' || body[1] == '\n')
}

// Close puts another body in the place of Body. Every other field keeps its bytes.
func (s Stack) Close(inner []byte) ([]byte, error) {
	for _, layer := range slices.Backward(s.Layers) {
		if layer.close == nil {
			return nil, fmt.Errorf("a %s holds no body", layer.Kind)
		}
		var err error
		inner, err = layer.close(inner)
		if err != nil {
			return nil, fmt.Errorf("it does not fit the %s envelope: %w", layer.Kind, err)
		}
	}
	return inner, nil
}

// Names lists the kinds of the layers. It leaves out base64 that only serves to carry
// the next layer.
func (s Stack) Names() []string {
	var names []string
	for i, layer := range s.Layers {
		if layer.Kind != Base64 || i == len(s.Layers)-1 {
			names = append(names, string(layer.Kind))
		}
	}
	return names
}

// Fields merges the fields of all layers. Where a name repeats, the inner layer wins.
func (s Stack) Fields() map[string]any {
	fields := map[string]any{}
	for _, layer := range s.Layers {
		maps.Copy(fields, layer.Fields)
	}
	return fields
}

// Pointer returns the kind of the last layer if the real body is not in the message.
func (s Stack) Pointer() Kind {
	if n := len(s.Layers); n > 0 && s.Layers[n-1].close == nil {
		return s.Layers[n-1].Kind
	}
	return ""
}

// Find returns the outermost layer of a kind, or nil.
func (s Stack) Find(kind Kind) *Layer {
	for i := range s.Layers {
		if s.Layers[i].Kind == kind {
			return &s.Layers[i]
		}
	}
	return nil
}
