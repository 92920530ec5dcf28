package payload

import (
	"context"
	"slices"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/expr"
)

// Look is a message exactly as a filter's expression sees it, so it is redacted.
type Look struct{ view *searchView }

// LookAt calls visit with a look at a whole, unredacted letter. The look ends with the call.
func (in *Inspector) LookAt(ctx context.Context, letter *dlqv1.Letter, visit func(Look)) {
	view := in.searchView(letter, in.storedBody(ctx, letter))
	defer view.stored.release()
	visit(Look{view})
}

// Input returns the variables of expressions.
func (l Look) Input() *expr.Input { return &l.view.input }

// Decodes says whether the payload is at hand and can be decoded.
func (l Look) Decodes() bool {
	_, err := l.view.input.Payload.Value()
	return err == nil
}

// Masked says that the hidden values are not all known. Only Passes can then tell what a
// filter would make of the message.
func (l Look) Masked() bool { return l.view.masked() }

// Passes says whether a filter with this condition would select the message.
func (l Look) Passes(condition *expr.Program) bool {
	result, _ := (&expression{program: condition}).test(l.view) // Only a long run of costly letters is an error.
	return result == yes
}

// FailureHeaders names the headers that a framework or the gateway wrote about a failure or a send.
func (in *Inspector) FailureHeaders(m *dlqv1.Message) (names []string) {
	sent := in.SentHeaders(m.GetHeaders())
	for _, header := range m.GetHeaders() {
		if !slices.Contains(sent, header) {
			names = append(names, envelope.Name(header))
		}
	}
	return names
}

// WithSchema returns an inspector like this one with another schema, given as text.
func (in *Inspector) WithSchema(schema *dlqv1.Schema, files map[string]string) (*Inspector, error) {
	set, err := in.schemas.With(schema, files)
	changed := *in
	changed.schemas, changed.validates = set, true
	return &changed, err
}

// Skimming returns an inspector that is good only for looks at some top-level fields of
// payloads. A route that redacts needs them all, to know what is secret.
func (in *Inspector) Skimming(fields []string) *Inspector {
	if in.Redacts() {
		return in
	}
	changed := *in
	changed.schemas = in.schemas.Skimming(fields)
	return &changed
}
