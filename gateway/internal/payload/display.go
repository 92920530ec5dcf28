package payload

import (
	"cmp"
	"context"
	"unicode/utf8"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/redact"
	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
)

// Display edits a letter for showing. It replaces the letter's fields, and changes
// nothing that they pointed to. On a route that redacts, give it the body if there is
// one: without it, most of the letter is masked.
func (in *Inspector) Display(ctx context.Context, letter *dlqv1.Letter) {
	stored := in.storedBody(ctx, letter)
	defer stored.release()
	letter.Envelopes = stored.layers().Names()
	if err := stored.layers().Err; err != nil {
		letter.PayloadProblem = err.Error()
	}
	view := in.show(letter, stored)
	if !stored.present() || view != nil && !view.KeepsBody() {
		return
	}
	if data := letter.GetMessage().GetData(); data != nil && utf8.Valid(data) {
		letter.Message = envelope.Copy(letter.GetMessage())
		envelope.SetBody(letter.Message, data)
	}
	letter.DecodedPayload = in.decodedText(stored)
}

// show is the one way from a stored letter to what a viewer sees or searches. The view is
// nil on a route that hides nothing.
func (in *Inspector) show(letter *dlqv1.Letter, stored *body) *redact.View {
	in.addFailureFromBody(letter, stored)
	var view *redact.View
	if in.Redacts() {
		view = stored.view()
		view.Letter(letter, in.idempotencyKey, in.orderingKey)
	} else {
		letter.BrokerProperties = stored.Properties()
	}
	if letter.GetError() != nil {
		letter.Error = policy.TrimError(letter.GetError())
	}
	return view
}

// addFailureFromBody fills in the error and origin of a letter that was stored while its
// envelope was not opened.
func (in *Inspector) addFailureFromBody(letter *dlqv1.Letter, stored *body) {
	if letter.GetError() != nil || len(stored.layers().Layers) == 0 {
		return
	}
	told := in.readEnvelopes(drivers.Delivery{Message: letter.GetMessage()}, *stored.layers())
	letter.Message, letter.Error, stored.message = told.Message, told.Failure.Error, told.Message
}

// decodedText is the payload as text, where the stored body is not that already.
func (in *Inspector) decodedText(b *body) string {
	wrapped := len(b.layers().Layers) > 0
	if !wrapped && !in.validates {
		return ""
	}
	decoded, err := b.decode()
	if err != nil {
		return ""
	}
	if value, err := decoded.Value(); err == nil && !decoded.PlainJSON() {
		return jsonText(value)
	}
	if inner := b.layers().Body; wrapped && utf8.Valid(inner) {
		return string(inner)
	}
	return ""
}

// Render returns the payload inside a message's envelopes, as redacted JSON. One that
// cannot be decoded is returned as it is if it is text and the route hides no fields;
// otherwise the result is empty.
func (in *Inspector) Render(ctx context.Context, m *dlqv1.Message) string {
	letter := &dlqv1.Letter{Message: m}
	in.Display(ctx, letter)
	return cmp.Or(letter.GetDecodedPayload(), letter.GetMessage().GetText())
}

func (in *Inspector) viewOf(ctx context.Context, m *dlqv1.Message) *redact.View {
	b := in.bodyOf(ctx, m)
	defer b.release()
	return b.view()
}

// RedactViolations returns violations without what they say of hidden fields.
func (in *Inspector) RedactViolations(violations []*dlqv1.Violation) []*dlqv1.Violation {
	return in.redaction.Violations(violations)
}

func jsonText(decoded any) string {
	text, _ := schemas.FormatJSON(decoded) // every decoded value has a JSON form
	return string(text)
}
