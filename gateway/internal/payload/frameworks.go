package payload

import (
	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// SentHeaders returns the headers that a send keeps: all but those that a framework
// wrote about a failure, and the gateway's own from an earlier send.
func (in *Inspector) SentHeaders(headers []*dlqv1.Header) []*dlqv1.Header {
	return identity.Unstamped(in.frameworks.Strip(headers))
}

// applyFramework reads the headers of an outgoing message again, then removes those
// about its failure. A letter can have been stored before its framework was known,
// with no origin or a wrong one.
func (in *Inspector) applyFramework(out *Outgoing) {
	if told, ok := in.frameworks.Read(out.Message); ok {
		if in.frameworks.Remaps(out.Message) {
			out.Message.Origin = told.Origin
		}
		out.Message.Origin = withFailure(drivers.Delivery{Message: out.Message}, told).Message.GetOrigin()
		if told.NotAMessage {
			out.NotAMessage = "it only tells of a failure: " + told.Framework + " did not write the message that failed"
		}
	}
	out.Message.Headers = in.SentHeaders(out.Message.GetHeaders())
}
