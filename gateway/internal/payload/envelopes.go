package payload

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/payload/layers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// outerLayers opens the envelopes that can tell of a failure. It is cheap on any body.
func (in *Inspector) outerLayers(m *dlqv1.Message) layers.Stack {
	return layers.Open(m, nil, in.unwrap.WithoutCompression())
}

// readEnvelopes adds what a dead letter's envelopes say about its failure and origin.
func (in *Inspector) readEnvelopes(d drivers.Delivery, stack layers.Stack) drivers.Delivery {
	if records := stack.Records(); len(records) > 0 {
		told := records[0].Record.Failure
		if records[0].Kind != layers.EasyNetQ {
			// The SQS driver has read the same record, and knows more of Lambda's conditions.
			told.Reason = cmp.Or(d.Failure.Reason, told.Reason)
		}
		if told.Origin != nil {
			// The broker can only know where the record has been, not where the message failed.
			d.Message = envelope.Copy(d.Message)
			d.Message.Origin = told.Origin
		}
		return withFailure(d, told)
	}
	if layer := stack.Find(layers.NServiceBus); layer != nil {
		if told, ok := in.frameworks.Read(&dlqv1.Message{Headers: layer.Headers}); ok {
			return withFailure(d, told)
		}
	}
	return d
}

// Original returns the message that the consumer was sent, where a framework has put it
// in a failure record or written its failure into the body. Otherwise it returns m. The
// gateway's own headers stay, so a send that failed again can be recognised.
func (in *Inspector) Original(m *dlqv1.Message) *dlqv1.Message {
	return in.original(m, in.outerLayers(m))
}

func (in *Inspector) original(m *dlqv1.Message, stack layers.Stack) *dlqv1.Message {
	records := stack.Records()
	if len(records) == 0 || stack.Pointer() == layers.LambdaBatch {
		return stack.KeepHeaders(m, in.frameworks.Strip)
	}
	// A record that was once replayed whole can have failed into another record.
	layer := records[len(records)-1]
	inner := envelope.Copy(cmp.Or(layer.Record.Message, m))
	inner.Origin = m.GetOrigin()
	envelope.SetRawBody(inner, layer.Inner)
	for _, driver := range in.drivers {
		if driver.WriteProperties != nil && layer.Record.Message != nil {
			inner.Properties = driver.WriteProperties(layer.Record.Properties())
		}
	}
	return inner
}

// notAMessage says why a consumer has no use for a stored message, or is empty.
func notAMessage(m *dlqv1.Message, stack layers.Stack) string {
	switch stack.Pointer() {
	case layers.LambdaBatch:
		return "it only points at a batch in a stream, which must be read again before it expires there"
	case layers.TruncatedEvent:
		return "EventBridge Scheduler cut its body short"
	}
	// A fault event that a consumer failed on has an origin, and is that consumer's message.
	if layer := stack.Find(layers.MassTransit); layer != nil && layer.IsFaultEvent() && m.GetOrigin().GetAddress() == "" {
		return "it is a MassTransit fault event, which only tells of a failure"
	}
	return ""
}

// expiryFields says where each carrier keeps the time after which its consumer drops a message.
var expiryFields = map[layers.Kind]string{layers.Dapr: "expiration", layers.MassTransit: "expirationTime", layers.Celery: "expires"}

// envelopeWarnings says what a plan should know of the message that is about to be sent.
func (in *Inspector) envelopeWarnings(stack layers.Stack) (warnings []string) {
	for _, layer := range stack.Layers {
		if !in.unwrap.Opens(layer.Kind) {
			warnings = append(warnings, fmt.Sprintf("Schemas and patches see the %s envelope, not the payload inside it. "+
				"To change that, set unwrap: [%s] on the route.", layer.Kind, layer.Kind))
		}
		if field, canExpire := expiryFields[layer.Kind]; canExpire {
			expiry, err := time.Parse(time.RFC3339Nano, layer.Text(field))
			if err == nil && expiry.Before(time.Now()) {
				warnings = append(warnings, fmt.Sprintf("Some %s messages are past their %s field, so the consumer may drop them.", layer.Kind, field))
			}
		}
		switch {
		case layer.Kind == layers.S3Pointer:
			warnings = append(warnings, "Some bodies are in S3, and the gateway has only their pointers. "+
				"They are not checked, and a replay fails if the object has been deleted.")
		case layer.Kind == layers.EasyNetQ && layer.LostBytes():
			warnings = append(warnings, "EasyNetQ wrote some bodies into its error record as text, and lost the bytes that were not text.")
		}
	}
	return warnings
}

// patchWarnings says what a plan should know of the envelopes around a patched payload.
func (in *Inspector) patchWarnings(patched *dlqv1.Message) (warnings []string) {
	for _, layer := range in.outerLayers(patched).Layers {
		switch {
		case layer.Kind == layers.SNS && layer.Text("Signature") != "":
			warnings = append(warnings, "The patch breaks the SNS signature. A consumer that checks it will refuse these messages.")
		case layer.Kind == layers.Connect && layer.LacksFields():
			warnings = append(warnings, "The patched payload has a field that its Connect schema lacks, so Connect will ignore that field.")
		}
	}
	return warnings
}

// CheckEnvelopes looks at some of a route's stored messages, and suggests `unwrap` for
// each kind of envelope that the route leaves closed.
func (in *Inspector) CheckEnvelopes(ctx context.Context, messages []*dlqv1.Message) (findings []*dlqv1.Finding) {
	var closed []string
	for _, m := range messages {
		b := in.bodyOf(ctx, m)
		b.unwrap = in.unwrap.WithInline().WithUndeclared()
		all := b.layers().Names()
		b.release()
		b = in.bodyOf(ctx, m)
		opened := b.layers().Names()
		b.release()
		if len(all) > len(opened) && all[len(opened)] != string(layers.Base64) {
			closed = append(closed, all[len(opened)])
		}
	}
	slices.Sort(closed)
	for _, kind := range slices.Compact(closed) {
		findings = append(findings, &dlqv1.Finding{
			Severity: dlqv1.Severity_SEVERITY_INFO, Code: "envelope-not-opened",
			Message: fmt.Sprintf("Recent letters are in a %s envelope. Schemas, rules, keys, filters and patches see the envelope, not the payload inside it.", kind),
			Fix:     fmt.Sprintf("Set unwrap: [%s] on the route, and write its paths from the inner payload.", kind),
		})
	}
	return findings
}
