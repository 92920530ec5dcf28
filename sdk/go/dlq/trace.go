package dlq

import (
	"context"
	"strings"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// withTrace puts a message's W3C trace context and baggage into ctx. A span of
// ctx that is already in the message's trace is kept, since it is the nearer parent.
func withTrace(ctx context.Context, message *dlqv1.Message) context.Context {
	headers := propagation.MapCarrier{}
	for _, header := range message.GetHeaders() {
		switch name := strings.ToLower(header.GetName()); name {
		case "traceparent", "tracestate", "baggage":
			headers[name] = string(envelope.Value(header))
		}
	}
	ctx = propagation.Baggage{}.Extract(ctx, headers)
	traced := propagation.TraceContext{}.Extract(ctx, headers)
	if trace.SpanContextFromContext(traced).TraceID() == trace.SpanContextFromContext(ctx).TraceID() {
		return ctx
	}
	return traced
}
