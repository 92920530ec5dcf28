package inspect

import (
	"context"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
)

// Display edits a letter for showing. It replaces the letter's fields, and changes
// nothing that they pointed to.
func (in *Inspector) Display(ctx context.Context, letter *dlqv1.Letter) {
	stored := in.storedBody(ctx, letter)
	in.redactLetter(letter, &stored)
	if !stored.present() || len(in.redaction.payload) > 0 {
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

// redactLetter replaces each field of letter that holds or quotes something hidden.
func (in *Inspector) redactLetter(letter *dlqv1.Letter, stored *body) redacted {
	if !in.Redacts() {
		return redacted{}
	}
	view := in.redaction.apply(stored)
	secrets := view.scrubber
	if letter.GetMessage() != nil {
		letter.Message = in.redactEnvelope(letter.GetMessage(), secrets)
	}
	showError := secrets.failure
	if len(in.redaction.payload) > 0 {
		if stored.missing && letter.GetPayloadState() == dlqv1.PayloadState_PAYLOAD_STATE_PRESENT {
			showError = func(e *dlqv1.Error) *dlqv1.Error { return maskedError(secrets.failure(e)) }
		}
		redactBody(letter, stored, view)
	}

	letter.Error, letter.Violations = showError(letter.GetError()), in.redaction.violations(letter.GetViolations(), secrets)
	letter.NativeReason, letter.StateDetail = secrets.prose(letter.GetNativeReason()), secrets.quotes(letter.GetStateDetail())
	letter.IdempotencyKey, letter.OrderingKey = secrets.quotes(letter.GetIdempotencyKey()), secrets.quotes(letter.GetOrderingKey())
	if letter.GetIdempotencyKey() != "" && in.redaction.reveals(in.idempotencyKey) {
		letter.IdempotencyKey = hidden
	}
	if letter.GetOrderingKey() != "" && in.redaction.reveals(in.orderingKey) {
		letter.OrderingKey = hidden
	}
	letter.Custody = nil
	var history []*dlqv1.Event
	for _, original := range letter.GetHistory() {
		event := proto.CloneOf(original)
		event.Error, event.Violations = showError(event.GetError()), in.redaction.violations(event.GetViolations(), secrets)
		event.NativeReason, event.Detail = secrets.prose(event.GetNativeReason()), secrets.quotes(event.GetDetail())
		history = append(history, event)
	}
	letter.History = history
	return view
}

// maskedError is for a view without the body, which cannot tell what the secrets
// are. The error may have been stored before the route hid them, so the view shows
// no more of it than the letter's group does.
func maskedError(e *dlqv1.Error) *dlqv1.Error {
	if e == nil {
		return nil
	}
	return &dlqv1.Error{Type: e.GetType(), Message: policy.GroupOf(dlqv1.Reason_REASON_UNSPECIFIED, e, nil).Pattern}
}

// redactBody never shows the stored bytes, even if no path matched: a repeated key
// or an unknown Protobuf field can hold what decoding dropped.
func redactBody(letter *dlqv1.Letter, stored *body, view redacted) {
	if stored.present() || letter.GetPayloadState() == dlqv1.PayloadState_PAYLOAD_STATE_PRESENT {
		letter.PayloadState = dlqv1.PayloadState_PAYLOAD_STATE_REDACTED
	}
	letter.DecodedPayload = ""
	if !stored.present() {
		return
	}
	letter.Message.Body = nil
	if view.decoded && stored.open().PlainJSON() {
		letter.Message.Body = &dlqv1.Message_Text{Text: jsonText(view.payload)}
	} else if view.decoded {
		letter.DecodedPayload = jsonText(view.payload)
	}
}

// redactEnvelope returns a copy of m with all but its body redacted.
func (in *Inspector) redactEnvelope(m *dlqv1.Message, secrets *scrubber) *dlqv1.Message {
	shown := envelope.Copy(m)
	shown.Properties = nil // opaque, so they could repeat anything
	if id := string(envelope.ID(m)); secrets.quotes(id) != id {
		envelope.SetID(shown, []byte(secrets.quotes(id)))
	}
	if key := string(envelope.Key(m)); secrets.quotes(key) != key {
		envelope.SetKey(shown, []byte(secrets.quotes(key)))
	}
	shown.Headers = nil
	for _, header := range m.GetHeaders() {
		name, value := envelope.Name(header), string(envelope.Value(header))
		if in.redaction.hidesHeader(name) {
			header = envelope.NewHeader(name, []byte(hidden))
		} else if scrubbed := secrets.prose(value); scrubbed != value {
			header = envelope.NewHeader(name, []byte(scrubbed))
		}
		shown.Headers = append(shown.Headers, header)
	}
	return shown
}
