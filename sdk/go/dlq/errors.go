package dlq

import (
	"errors"
	"fmt"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Error is a call, or one item of a batch, that the gateway refused or never answered.
type Error struct {
	Code    codes.Code
	Message string
	// Violations name the fields that made a request invalid.
	Violations []FieldViolation
}

// FieldViolation is what is wrong with one field of a request.
type FieldViolation struct {
	// Field is a path in the JSON spelling, such as "filter.groupId".
	Field       string
	Description string
}

func (e *Error) Error() string { return fmt.Sprintf("dlq: %s: %s", e.Code, e.Message) }

// GRPCStatus lets status.Code and status.FromError read the error.
func (e *Error) GRPCStatus() *status.Status { return status.New(e.Code, e.Message) }

// Transient says whether the same call can succeed later. The failed call may
// still have taken effect.
func (e *Error) Transient() bool {
	switch e.Code {
	case codes.Unavailable, codes.DeadlineExceeded, codes.ResourceExhausted, codes.Aborted, codes.Internal, codes.Unknown:
		return true
	}
	return false
}

// VerdictError returns the [*Error] of one item of a batch, or nil if the item has an action.
func VerdictError(verdict *dlqv1.Verdict) error {
	return typed(status.ErrorProto(verdict.GetStatus()))
}

func typed(err error) error {
	if err == nil {
		return nil
	}
	answer := status.Convert(err)
	refusal := &Error{Code: answer.Code(), Message: answer.Message()}
	for _, detail := range answer.Details() {
		badRequest, _ := detail.(*errdetails.BadRequest)
		for _, v := range badRequest.GetFieldViolations() {
			refusal.Violations = append(refusal.Violations, FieldViolation{Field: v.GetField(), Description: v.GetDescription()})
		}
	}
	return refusal
}

func transient(err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Transient()
}
