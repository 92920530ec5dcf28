package payload

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/dlq-gateway/dlq/gateway/internal/payload/layers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// needle is the text of a `contains` filter, in lower case.
type needle string

// find looks in a letter as it is shown, and then in the layers that the route leaves closed.
// compact is what asJSON returns.
func (n needle) find(ctx context.Context, in *Inspector, letter *dlqv1.Letter, shown *searchView, compact needle) answer {
	isInView := func(view *searchView) bool {
		return n.isInMessage(view) || n.isInBody(view) || compact != "" && compact.isInCompactBody(view)
	}
	if n.isIDOf(letter) || isInView(shown) {
		return yes
	}
	deep := in.storedBody(ctx, letter)
	deep.unwrap = layers.Everything
	// One letter must not wait for a second slot while it has one.
	deep.hasSlot = shown.stored.hasSlot
	if !deep.hasSlot {
		defer deep.release()
	}
	if len(deep.layers().Layers) > len(shown.stored.layers().Layers) {
		shown = in.searchView(letter, deep)
		if isInView(shown) {
			return yes
		}
	}
	if deep.missing || deep.layers().Err != nil || shown.masked() {
		return unknown
	}
	return no
}

func (n needle) isIn(text string) bool { return strings.Contains(strings.ToLower(text), string(n)) }

// isIDOf says whether the needle names a letter, as "42" or "letter 42" does.
func (n needle) isIDOf(letter *dlqv1.Letter) bool {
	return letter.GetId() != "" && strings.TrimPrefix(string(n), "letter ") == letter.GetId()
}

func (n needle) isInMessage(shown *searchView) bool {
	m, failure := shown.input.Message, shown.input.Error
	texts := []string{string(envelope.ID(m)), string(envelope.Key(m)), failure.GetStack(), shown.letter.GetNativeReason(), shown.letter.GetStateDetail()}
	// Lists show these parts joined, and people copy them from there.
	if failure.GetType() != "" && failure.GetMessage() != "" {
		texts = append(texts, failure.GetType()+": "+failure.GetMessage())
	} else {
		texts = append(texts, failure.GetType(), failure.GetMessage())
	}
	for _, violation := range shown.letter.GetViolations() {
		texts = append(texts, violation.GetPath()+" "+violation.GetMessage())
	}
	for _, header := range m.GetHeaders() {
		texts = append(texts, envelope.Name(header), string(envelope.Value(header)))
	}
	return slices.ContainsFunc(slices.AppendSeq(texts, maps.Values(shown.input.Around.Properties())), n.isIn)
}

// isInBody looks in the bytes of each layer and then, where decoding can show more, in
// the decoded values: JSON may spell é as \u00e9, and Avro has no text for a number.
func (n needle) isInBody(shown *searchView) bool {
	stack := shown.stored.layers()
	if shown.redacted == nil || shown.redacted.KeepsBody() {
		inner := string(stack.Body)
		if n.isIn(inner) || slices.ContainsFunc(stack.Layers, func(layer layers.Layer) bool { return n.isIn(string(layer.Outer)) }) {
			return true
		}
		if len(stack.Layers) == 0 && !strings.Contains(inner, `\`) && json.Valid(stack.Body) {
			return false
		}
	}
	if fields, _ := shown.input.Around.Envelope(); len(fields) > 0 && n.isInValue(fields) {
		return true
	}
	value, _ := shown.input.Payload.Value()
	return value != nil && n.isInValue(value)
}

func (n needle) isInValue(value any) bool { return n.isIn(jsonText(value)) || n.isInStrings(value) }

func (n needle) isInStrings(value any) bool {
	switch value := value.(type) {
	case string:
		return n.isIn(value)
	case []any:
		return slices.ContainsFunc(value, n.isInStrings)
	case map[string]any:
		for _, field := range value {
			if n.isInStrings(field) {
				return true
			}
		}
	}
	return false
}
