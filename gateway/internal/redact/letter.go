package redact

import (
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/expr"
)

// Body is a message with its payload, which is decoded only when asked for.
type Body struct {
	Message *dlqv1.Message
	// Missing tells a body that is not at hand from a null one.
	Present, Missing bool
	Value            func() (any, error)
	PlainJSON        func() bool
}

// View is a message's payload as it may be shown, and the secrets of the message.
type View struct {
	payload  any
	decoded  bool
	scrubber *scrubber
	rules    Rules
}

// HidesPayload says whether any part of a payload is hidden.
func (r Rules) HidesPayload() bool { return len(r.payload) > 0 }

// Apply finds the secrets of a message.
func (r Rules) Apply(b Body) View {
	view := View{scrubber: &scrubber{}, rules: r}
	for _, header := range b.Message.GetHeaders() {
		if r.hidesHeader(envelope.Name(header)) {
			view.scrubber.add(string(envelope.Value(header)))
		}
	}
	if len(r.payload) == 0 || !b.Present {
		return view
	}
	if value, err := b.Value(); err == nil {
		view.payload, view.decoded = r.payload.hide(value, true, view.scrubber), true
	} else {
		view.scrubber.undecodable = string(envelope.Body(b.Message))
	}
	return view
}

// Value implements expr.Payload.
func (v View) Value() (any, error) {
	if !v.decoded {
		return nil, errors.New("the body cannot be decoded")
	}
	return v.payload, nil
}

// Error returns an error that quotes no secret.
func (v View) Error(e *dlqv1.Error) *dlqv1.Error { return v.scrubber.failure(e) }

// Violations returns violations that quote no secret.
func (v View) Violations(violations []*dlqv1.Violation) []*dlqv1.Violation {
	return v.rules.violations(violations, v.scrubber)
}

// Violations returns violations without what they say of hidden fields.
func (r Rules) Violations(violations []*dlqv1.Violation) []*dlqv1.Violation {
	return r.violations(violations, nil)
}

func jsonText(decoded any) string {
	text, _ := schemas.FormatJSON(decoded) // every decoded value has a JSON form
	return string(text)
}

// Letter replaces each field of letter that holds or quotes something hidden.
func (r Rules) Letter(letter *dlqv1.Letter, stored Body, idempotencyKey, orderingKey *expr.Program) View {
	if !r.Active() {
		return View{}
	}
	view := r.Apply(stored)
	secrets := view.scrubber
	if letter.GetMessage() != nil {
		letter.Message = r.redactEnvelope(letter.GetMessage(), secrets)
	}
	showError := secrets.failure
	if len(r.payload) > 0 {
		if stored.Missing && letter.GetPayloadState() == dlqv1.PayloadState_PAYLOAD_STATE_PRESENT {
			showError = func(e *dlqv1.Error) *dlqv1.Error { return maskedError(secrets.failure(e)) }
		}
		redactBody(letter, stored, view)
	}

	letter.Error, letter.Violations = showError(letter.GetError()), r.violations(letter.GetViolations(), secrets)
	letter.NativeReason, letter.StateDetail = secrets.prose(letter.GetNativeReason()), secrets.quotes(letter.GetStateDetail())
	letter.IdempotencyKey, letter.OrderingKey = secrets.quotes(letter.GetIdempotencyKey()), secrets.quotes(letter.GetOrderingKey())
	if letter.GetIdempotencyKey() != "" && r.reveals(idempotencyKey) {
		letter.IdempotencyKey = hidden
	}
	if letter.GetOrderingKey() != "" && r.reveals(orderingKey) {
		letter.OrderingKey = hidden
	}
	letter.Custody = nil
	var history []*dlqv1.Event
	for _, original := range letter.GetHistory() {
		event := proto.CloneOf(original)
		event.Error, event.Violations = showError(event.GetError()), r.violations(event.GetViolations(), secrets)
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
func redactBody(letter *dlqv1.Letter, stored Body, view View) {
	if stored.Present || letter.GetPayloadState() == dlqv1.PayloadState_PAYLOAD_STATE_PRESENT {
		letter.PayloadState = dlqv1.PayloadState_PAYLOAD_STATE_REDACTED
	}
	letter.DecodedPayload = ""
	if !stored.Present {
		return
	}
	letter.Message.Body = nil
	if view.decoded && stored.PlainJSON() {
		letter.Message.Body = &dlqv1.Message_Text{Text: jsonText(view.payload)}
	} else if view.decoded {
		letter.DecodedPayload = jsonText(view.payload)
	}
}

// redactEnvelope returns a copy of m with all but its body redacted.
func (r Rules) redactEnvelope(m *dlqv1.Message, secrets *scrubber) *dlqv1.Message {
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
		if r.hidesHeader(name) {
			header = envelope.NewHeader(name, []byte(hidden))
		} else if scrubbed := secrets.prose(value); scrubbed != value {
			header = envelope.NewHeader(name, []byte(scrubbed))
		}
		shown.Headers = append(shown.Headers, header)
	}
	return shown
}
