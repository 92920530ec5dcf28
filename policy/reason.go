package policy

import (
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/internal/reasons"
)

// The sizes, in bytes, that message.proto promises.
const (
	maxErrorType    = 256
	maxErrorMessage = 4 << 10
	maxErrorStack   = 32 << 10
)

// Retriable says whether the ladder may resend after a failure for this reason.
// An overflow is transient, but resending would feed the queue that is full.
func Retriable(reason dlqv1.Reason) bool {
	class := reasons.ClassOf(reason)
	return reason != dlqv1.Reason_REASON_QUEUE_OVERFLOW &&
		(class == dlqv1.FailureClass_FAILURE_CLASS_TRANSIENT || class == dlqv1.FailureClass_FAILURE_CLASS_UNKNOWN)
}

// TrimError returns a copy of e that is fit to store, or nil if e says nothing.
func TrimError(e *dlqv1.Error) *dlqv1.Error {
	if e.GetType() == "" && e.GetMessage() == "" && e.GetStack() == "" {
		return nil
	}
	return &dlqv1.Error{
		Type:    envelope.Text(e.GetType(), maxErrorType),
		Message: envelope.Text(e.GetMessage(), maxErrorMessage),
		Stack:   envelope.Text(e.GetStack(), maxErrorStack),
	}
}
