package redact

import (
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/expr"
)

// longestPlainPosition is the most digits of an offset that a masked view shows.
const longestPlainPosition = 8

// Letter replaces each field of the view's letter that holds or quotes something hidden.
// It changes nothing that the fields pointed to. The expressions, which can be nil, are
// those that gave the letter's keys.
func (v *View) Letter(letter *dlqv1.Letter, idempotencyKey, orderingKey *expr.Program) {
	if letter.GetMessage() != nil {
		letter.Message = v.Message()
	}
	if !v.KeepsBody() {
		v.hideBody(letter)
	}
	letter.BrokerProperties, letter.Custody = v.Properties(), nil
	letter.Error, letter.Violations = v.Error(letter.GetError()), v.Violations(letter.GetViolations())
	letter.NativeReason, letter.StateDetail = v.text(letter.GetNativeReason(), label), v.note(letter.GetStateDetail())
	letter.IdempotencyKey = v.key(letter.GetIdempotencyKey(), idempotencyKey)
	letter.OrderingKey = v.key(letter.GetOrderingKey(), orderingKey)
	var history []*dlqv1.Event
	for _, original := range letter.GetHistory() {
		event := proto.CloneOf(original)
		event.Error, event.Violations = v.Error(event.GetError()), v.Violations(event.GetViolations())
		event.NativeReason, event.Detail = v.text(event.GetNativeReason(), label), v.note(event.GetDetail())
		event.Destination = v.text(event.GetDestination(), label)
		history = append(history, event)
	}
	letter.History = history
}

func (v *View) hideBody(letter *dlqv1.Letter) {
	if v.source.Stack.Body != nil || letter.GetPayloadState() == dlqv1.PayloadState_PAYLOAD_STATE_PRESENT {
		letter.PayloadState = dlqv1.PayloadState_PAYLOAD_STATE_REDACTED
	}
	letter.DecodedPayload = ""
	if v.source.Decoded && !v.isBareJSON() {
		value, _ := v.Value()
		letter.DecodedPayload = jsonText(value)
	}
}

func (v *View) isBareJSON() bool { return v.source.PlainJSON && len(v.source.Stack.Layers) == 0 }

// note is for text that a person can have written, about this letter or about many.
func (v *View) note(text string) string { return v.rules.note(v.text(text, label)) }

func (v *View) key(key string, from *expr.Program) string {
	if key != "" && v.rules.reveals(from) {
		return Hidden
	}
	return v.text(key, label)
}

// Message returns a copy of the message that may be shown.
func (v *View) Message() *dlqv1.Message {
	m := v.source.Message
	shown := &dlqv1.Message{
		IdValue: m.GetIdValue(), KeyValue: m.GetKeyValue(), ContentType: v.text(m.GetContentType(), label), Origin: v.origin(),
	}
	if id := string(envelope.ID(m)); v.text(id, label) != id {
		envelope.SetID(shown, []byte(v.text(id, label)))
	}
	if key := string(envelope.Key(m)); v.text(key, label) != key {
		envelope.SetKey(shown, []byte(v.text(key, label)))
	}
	for _, header := range m.GetHeaders() {
		shown.Headers = append(shown.Headers, v.header(header))
	}
	if v.KeepsBody() {
		shown.Body = m.GetBody()
	} else if v.source.Decoded && v.isBareJSON() {
		value, _ := v.Value()
		shown.Body = &dlqv1.Message_Text{Text: jsonText(value)}
	}
	return shown
}

func (v *View) header(header *dlqv1.Header) *dlqv1.Header {
	name, value := envelope.Name(header), string(envelope.Value(header))
	shownValue, isReplaced := v.headers[header]
	if !isReplaced {
		shownValue = value
	}
	shownName, shownValue := v.text(name, data), v.text(shownValue, label)
	if !isReplaced && shownName == name && shownValue == value && v.text(header.GetWireType(), data) == header.GetWireType() {
		return header
	}
	return envelope.NewHeader(shownName, []byte(shownValue))
}

func (v *View) origin() *dlqv1.Origin {
	origin := v.source.Message.GetOrigin()
	if origin == nil {
		return nil
	}
	shown := &dlqv1.Origin{
		Address: v.text(origin.GetAddress(), label), Partition: origin.Partition, Position: origin.GetPosition(),
		Consumer: v.text(origin.GetConsumer(), label), Stream: v.text(origin.GetStream(), label), Incarnation: v.text(origin.GetIncarnation(), data),
	}
	// A broker counts positions, so a short one that equals a secret does so by chance.
	if isIndex(shown.Position) && len(shown.Position) <= longestPlainPosition {
		shown.Position = v.secrets.scrub(shown.Position, data)
	} else {
		shown.Position = v.text(shown.Position, data)
	}
	return shown
}

// Error returns an error that quotes no secret. A masked view has no stack trace.
func (v *View) Error(e *dlqv1.Error) *dlqv1.Error {
	if e == nil {
		return nil
	}
	shown := &dlqv1.Error{Type: v.text(e.GetType(), label), Message: v.prose(e.GetMessage())}
	if !v.Masked() {
		shown.Stack = v.prose(e.GetStack())
	}
	return shown
}

// prose also hides what the text itself gives as the value of a hidden field. That can
// differ from the stored one, as after a patch.
func (v *View) prose(text string) string {
	text = v.text(text, prose)
	values := v.rules.mentioned(text)
	if values == nil {
		return text
	}
	var mentioned secrets
	for _, value := range values {
		mentioned.addForm(value)
	}
	return mentioned.scrub(text, label)
}

// Violations returns violations that quote no secret.
func (v *View) Violations(violations []*dlqv1.Violation) []*dlqv1.Violation {
	shown := v.rules.Violations(violations)
	for i, violation := range shown {
		shown[i] = &dlqv1.Violation{Path: v.text(violation.GetPath(), data), Message: violation.GetMessage()}
		if violation.GetMessage() != brokenInSecret {
			shown[i].Message = v.text(violation.GetMessage(), label)
		}
	}
	return shown
}

const brokenInSecret = "breaks the schema; the details are redacted"

var pointerUnescapes = strings.NewReplacer("~1", "/", "~0", "~")

// Violations cuts each path at the first hidden field, since the names below it can be secret.
func (r *Rules) Violations(violations []*dlqv1.Violation) []*dlqv1.Violation {
	var shown []*dlqv1.Violation
	for _, violation := range violations {
		steps := strings.Split(violation.GetPath(), "/")
		names := make([]string, len(steps)-1)
		for i := range names {
			names[i] = pointerUnescapes.Replace(steps[i+1])
		}
		depth, _ := r.follow(r.payload, names)
		if depth >= 0 && (depth < len(names) || violation.GetMessage() != schemas.Required) {
			violation = &dlqv1.Violation{Path: strings.Join(steps[:depth+1], "/"), Message: brokenInSecret}
		}
		shown = append(shown, violation)
	}
	return shown
}
