// Package reasons says which class each reason belongs to. It is apart from
// package policy so that the Go SDK can use it without compiling CEL.
package reasons

import dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"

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
