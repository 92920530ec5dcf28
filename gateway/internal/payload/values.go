package payload

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/dlq-gateway/dlq/gateway/internal/payload/layers"
	"github.com/dlq-gateway/dlq/gateway/internal/redact"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Unredacted returns an inspector that hides nothing. Nothing that it makes may be shown.
func (in *Inspector) Unredacted() *Inspector {
	plain := *in
	plain.redaction = &redact.Rules{}
	return &plain
}

// EachValue visits the values of a letter's message, unredacted: its id, its keys, and those
// of its headers, envelopes and payload. It leaves out the names of fields.
func (in *Inspector) EachValue(ctx context.Context, letter *dlqv1.Letter, visit func(string)) {
	m := letter.GetMessage()
	for _, key := range []string{string(envelope.ID(m)), string(envelope.Key(m)), letter.GetIdempotencyKey(), letter.GetOrderingKey()} {
		visit(key)
	}
	for _, header := range m.GetHeaders() {
		visit(string(envelope.Value(header)))
	}
	stored := in.storedBody(ctx, letter)
	stored.unwrap = layers.Everything
	defer stored.release()
	for _, property := range stored.Properties() {
		visit(property)
	}
	eachLeaf(stored.layers().Fields(), visit)
	if decoded, err := stored.Value(); err == nil {
		eachLeaf(decoded, visit)
		return
	}
	// XML, CSV, a form and broken JSON all put one of these between their values.
	for piece := range strings.FieldsFuncSeq(string(stored.layers().Body), func(r rune) bool { return r < ' ' || strings.ContainsRune(`<>",;|=&{}[]`, r) }) {
		visit(strings.Trim(piece, " :'"))
	}
}

func eachLeaf(value any, visit func(string)) {
	switch value := value.(type) {
	case nil, bool:
	case string:
		visit(value)
	case float64:
		visit(strconv.FormatFloat(value, 'f', -1, 64))
	case []any:
		for _, element := range value {
			eachLeaf(element, visit)
		}
	case map[string]any:
		for _, field := range value {
			eachLeaf(field, visit)
		}
	default:
		visit(fmt.Sprint(value))
	}
}
