package payload

import (
	"context"
	"unicode/utf8"

	"github.com/dlq-gateway/dlq/gateway/internal/redact"
	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Display edits a letter for showing. It replaces the letter's fields, and changes
// nothing that they pointed to.
func (in *Inspector) Display(ctx context.Context, letter *dlqv1.Letter) {
	stored := in.storedBody(ctx, letter)
	in.redactLetter(letter, &stored)
	if !stored.present() || in.redaction.HidesPayload() {
		return
	}
	if data := letter.GetMessage().GetData(); data != nil && utf8.Valid(data) {
		letter.Message = envelope.Copy(letter.GetMessage())
		envelope.SetBody(letter.Message, data)
	}
	letter.DecodedPayload = in.decodedText(&stored)
}

// Render returns a payload as redacted JSON. One that cannot be decoded is returned
// as it is if it is text and the route hides no fields; otherwise the result is empty.
func (in *Inspector) Render(ctx context.Context, m *dlqv1.Message) string {
	letter := &dlqv1.Letter{Message: m}
	in.Display(ctx, letter)
	if letter.GetDecodedPayload() != "" {
		return letter.GetDecodedPayload()
	}
	return letter.GetMessage().GetText()
}

func (in *Inspector) storedBody(ctx context.Context, letter *dlqv1.Letter) body {
	stored := in.bodyOf(ctx, letter.GetMessage())
	stored.missing = letter.GetMessage().GetBody() == nil && letter.GetPayloadState() != dlqv1.PayloadState_PAYLOAD_STATE_NULL
	return stored
}

// decodedText is empty unless the body is in a binary format, and decodes.
func (in *Inspector) decodedText(b *body) string {
	if !in.validates || !b.present() || b.open().PlainJSON() {
		return ""
	}
	value, err := b.Value()
	if err != nil {
		return ""
	}
	return jsonText(value)
}

func jsonText(decoded any) string {
	text, _ := schemas.FormatJSON(decoded) // every decoded value has a JSON form
	return string(text)
}

func (in *Inspector) redactLetter(letter *dlqv1.Letter, stored *body) redact.View {
	return in.redaction.Letter(letter, stored.forRedaction(), in.idempotencyKey, in.orderingKey)
}

func (b *body) forRedaction() redact.Body {
	return redact.Body{Message: b.message, Present: b.present(), Missing: b.missing, Value: b.Value, PlainJSON: func() bool { return b.open().PlainJSON() }}
}

// RedactViolations returns violations without what they say of hidden fields.
func (in *Inspector) RedactViolations(violations []*dlqv1.Violation) []*dlqv1.Violation {
	return in.redaction.Violations(violations)
}
