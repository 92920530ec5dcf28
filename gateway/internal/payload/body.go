package payload

import (
	"context"
	"errors"

	"github.com/dlq-gateway/dlq/gateway/internal/payload/layers"
	"github.com/dlq-gateway/dlq/gateway/internal/redact"
	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

var (
	errNoBody  = errors.New("the body is not at hand")
	errPointer = errors.New("the message only points at its body, or holds a part of it")
)

// largeBody is the expanded size past which a body needs one of largeSlots. The memory
// budget counts stored bytes, and a few kilobytes can expand to many megabytes.
const largeBody = 1 << 20

var largeSlots = make(chan struct{}, 2)

// body opens and decodes a message's payload when first asked, and once. It is for one goroutine.
type body struct {
	ctx       context.Context
	inspector *Inspector
	message   *dlqv1.Message
	unwrap    layers.Options
	// missing tells a body that is not at hand from a null one.
	missing bool

	opened, hasSlot bool
	stack           layers.Stack
	decoded         *schemas.Payload
	properties      map[string]string
}

func (in *Inspector) bodyOf(ctx context.Context, m *dlqv1.Message) body {
	return body{ctx: ctx, inspector: in, message: m, unwrap: in.unwrap}
}

// storedBody is bodyOf for a letter, whose body may not have been kept or read.
func (in *Inspector) storedBody(ctx context.Context, letter *dlqv1.Letter) *body {
	stored := in.bodyOf(ctx, letter.GetMessage())
	stored.missing = letter.GetMessage().GetBody() == nil && letter.GetPayloadState() != dlqv1.PayloadState_PAYLOAD_STATE_NULL
	return &stored
}

func (b *body) present() bool { return !b.missing && b.message.GetBody() != nil }

// layers opens the envelopes. A body that is not present has none.
func (b *body) layers() *layers.Stack {
	if b.opened || !b.present() {
		return &b.stack
	}
	b.stack, b.opened = layers.Open(b.message, b, b.unwrap.WithMaxBytes(largeBody)), true
	if errors.Is(b.stack.Err, layers.ErrTooLarge) {
		if !b.hasSlot {
			largeSlots <- struct{}{}
			b.hasSlot = true
		}
		b.stack = layers.Open(b.message, b, b.unwrap)
	}
	return &b.stack
}

// release must follow every use of a body. It forgets a large one, which a later use opens again.
func (b *body) release() {
	if b.hasSlot {
		b.hasSlot, b.opened, b.stack, b.decoded = false, false, layers.Stack{}, nil
		<-largeSlots
	}
}

// decode returns the payload inside the envelopes of a body that is present. Its error
// says why there is none to decode.
func (b *body) decode() (*schemas.Payload, error) {
	stack := b.layers()
	switch {
	case stack.Err != nil:
		return nil, stack.Err
	case stack.Pointer() != "":
		return nil, errPointer
	case b.decoded == nil:
		b.decoded = b.inspector.schemas.Open(b.ctx, stack.Body, b.message, b)
	}
	return b.decoded, nil
}

// Value implements expr.Payload.
func (b *body) Value() (any, error) {
	if b.missing {
		return nil, errNoBody
	}
	if !b.present() {
		return nil, nil
	}
	decoded, err := b.decode()
	if err != nil {
		return nil, err
	}
	return decoded.Value()
}

// validate returns a *schemas.Fault for an invalid payload. Any other error means that
// it could not be checked. A null body and a pointer are not checked, and give nil.
func (b *body) validate() error {
	if !b.present() {
		return nil
	}
	decoded, err := b.decode()
	var limit layers.LimitError
	switch {
	case err == nil:
		return decoded.Validate()
	case errors.Is(err, errPointer):
		return nil
	case errors.As(err, &limit):
		return err
	}
	return &schemas.Fault{Reason: dlqv1.Reason_REASON_MALFORMED_PAYLOAD, Violations: []*dlqv1.Violation{{Message: err.Error()}}}
}

// Envelope implements expr.Surroundings.
func (b *body) Envelope() (map[string]any, error) {
	if b.missing {
		return nil, errNoBody
	}
	fields := b.layers().Fields()
	if len(fields) == 0 && b.layers().Err != nil {
		return nil, b.layers().Err
	}
	return fields, nil
}

// Properties implements expr.Surroundings.
func (b *body) Properties() map[string]string {
	if b.properties != nil {
		return b.properties
	}
	candidates := b.inspector.drivers
	for _, driver := range candidates {
		isOwn := len(candidates) == 1 || driver.Name == b.message.GetProperties().GetDriver()
		if !isOwn || driver.ReadProperties == nil {
			continue
		}
		m := b.message
		if driver.WriteProperties != nil {
			// The properties of a failure record say less than those of the message in it.
			m = b.inspector.Original(m)
		}
		b.properties = driver.ReadProperties(m)
	}
	for name, value := range b.properties {
		b.properties[name] = envelope.Clean(value)
	}
	return b.properties
}

// view returns the message as it may be shown.
func (b *body) view() *redact.View {
	source := redact.Source{Message: b.message, Properties: b.Properties(), Missing: b.missing, Stack: *b.layers()}
	if value, err := b.Value(); err == nil && b.present() {
		source.Payload, source.Decoded, source.PlainJSON = value, true, b.decoded.PlainJSON()
	}
	return b.inspector.redaction.View(source)
}
