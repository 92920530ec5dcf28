package policy

import (
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// The sizes, in bytes, that message.proto promises.
const (
	maxErrorType    = 256
	maxErrorMessage = 4 << 10
	maxErrorStack   = 32 << 10
)

// ClassOf says whether trying again can help. It is unspecified for no reason.
func ClassOf(reason dlqv1.Reason) dlqv1.FailureClass {
	switch reason {
	case dlqv1.Reason_REASON_MALFORMED_PAYLOAD, dlqv1.Reason_REASON_SCHEMA_VIOLATION,
		dlqv1.Reason_REASON_UNKNOWN_SCHEMA, dlqv1.Reason_REASON_MISSING_ENTITY,
		dlqv1.Reason_REASON_REJECTED, dlqv1.Reason_REASON_TOO_LARGE,
		dlqv1.Reason_REASON_UNROUTABLE, dlqv1.Reason_REASON_EXPIRED:
		return dlqv1.FailureClass_FAILURE_CLASS_PERMANENT
	case dlqv1.Reason_REASON_TIMEOUT, dlqv1.Reason_REASON_DEPENDENCY_UNAVAILABLE,
		dlqv1.Reason_REASON_RATE_LIMITED, dlqv1.Reason_REASON_QUEUE_OVERFLOW:
		return dlqv1.FailureClass_FAILURE_CLASS_TRANSIENT
	case dlqv1.Reason_REASON_HANDLER_ERROR, dlqv1.Reason_REASON_DELIVERY_LIMIT:
		return dlqv1.FailureClass_FAILURE_CLASS_UNKNOWN
	}
	return dlqv1.FailureClass_FAILURE_CLASS_UNSPECIFIED
}

// Retriable says whether the ladder may resend after a failure for this reason.
// An overflow is transient, but resending would feed the queue that is full.
func Retriable(reason dlqv1.Reason) bool {
	class := ClassOf(reason)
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
