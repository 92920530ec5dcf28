package dlq

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// terse leaves its cause out of its text.
type terse struct{ cause error }

func (terse) Error() string   { return "cannot bill" }
func (e terse) Unwrap() error { return e.cause }

func TestAnErrorsChainGivesItsReason(t *testing.T) {
	const timeout, unavailable = dlqv1.Reason_REASON_TIMEOUT, dlqv1.Reason_REASON_DEPENDENCY_UNAVAILABLE
	gone := Permanent(dlqv1.Reason_REASON_MISSING_ENTITY, context.DeadlineExceeded)
	for _, c := range []struct {
		err  error
		want dlqv1.Reason
	}{
		{terse{context.DeadlineExceeded}, timeout},
		{&net.OpError{Op: "dial", Err: os.ErrDeadlineExceeded}, timeout},
		{&url.Error{Op: "Get", Err: terse{context.DeadlineExceeded}}, timeout},
		{fmt.Errorf("price: %w", status.Error(codes.DeadlineExceeded, "late")), timeout},
		{fmt.Errorf("price: %w", status.Error(codes.Unavailable, "down")), unavailable},
		{&net.DNSError{Name: "ledger", IsNotFound: true}, unavailable},
		{errors.Join(io.EOF, syscall.ECONNRESET), unavailable},
		{gone, dlqv1.Reason_REASON_MISSING_ENTITY},
		{Transient(dlqv1.Reason_REASON_RATE_LIMITED, gone), dlqv1.Reason_REASON_RATE_LIMITED},
		{Transient(dlqv1.Reason_REASON_REJECTED, nil), unavailable},
		{&os.PathError{Op: "open", Path: "rates", Err: syscall.ENOENT}, dlqv1.Reason_REASON_UNSPECIFIED},
		{context.Canceled, dlqv1.Reason_REASON_UNSPECIFIED},
	} {
		assert.Equal(t, c.want, reasonOf(c.err), c.err)
	}
}

func TestAFailureNamesTheCausesThatItsErrorHides(t *testing.T) {
	failed := try(t.Context(), func(context.Context) error {
		return Transient(dlqv1.Reason_REASON_TIMEOUT, terse{fmt.Errorf("read: %w", io.EOF)})
	})
	assert.Equal(t, "cannot bill: read: EOF", failed.description.GetMessage())
	assert.Equal(t, "terse", failed.description.GetType())
}

func TestOnlyASpanInTheMessagesTraceIsKept(t *testing.T) {
	message := &dlqv1.Message{Headers: []*dlqv1.Header{
		envelope.NewHeader("traceparent", []byte("00-01000000000000000000000000000000-0200000000000000-01")),
	}}
	for traceID, want := range map[trace.TraceID]trace.SpanID{{1}: {9}, {7}: {2}} {
		own := trace.NewSpanContext(trace.SpanContextConfig{TraceID: traceID, SpanID: trace.SpanID{9}})
		ctx := withTrace(trace.ContextWithSpanContext(t.Context(), own), message)
		assert.Equal(t, want, trace.SpanContextFromContext(ctx).SpanID())
	}
}
