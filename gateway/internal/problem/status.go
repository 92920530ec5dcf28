package problem

import (
	"context"
	"errors"
	"log/slog"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const maxStatusMessage = 4096

var codeOf = map[Kind]codes.Code{
	BadRequest:         codes.InvalidArgument,
	NotFound:           codes.NotFound,
	AlreadyExists:      codes.AlreadyExists,
	FailedPrecondition: codes.FailedPrecondition,
	Unauthenticated:    codes.Unauthenticated,
	PermissionDenied:   codes.PermissionDenied,
	ResourceExhausted:  codes.ResourceExhausted,
	Unavailable:        codes.Unavailable,
	StoreFailure:       codes.Unavailable,
	Aborted:            codes.Aborted,
	Unknown:            codes.Unknown,
}

// Status returns what a caller is told about an error, and logs any cause that it hides.
func Status(err error, log *slog.Logger) *status.Status {
	typed, isTyped := errors.AsType[*Error](err)
	message := envelope.Text(err.Error(), maxStatusMessage)
	switch {
	case isTyped && (typed.Kind == BadRequest || typed.Reason != ""):
		return typed.GRPCStatus()
	case isTyped && typed.Kind != StoreFailure:
		return status.New(codeOf[typed.Kind], message)
	case errors.Is(err, drivers.ErrNotFound):
		return status.New(codes.FailedPrecondition, message)
	case errors.Is(err, context.Canceled):
		return status.New(codes.Canceled, message)
	case isTyped:
		log.Warn("a call failed in the store", "error", err)
		return status.New(codes.Unavailable, "the store is unavailable; try again")
	case errors.Is(err, context.DeadlineExceeded):
		return status.New(codes.DeadlineExceeded, message)
	}
	log.Error("a call failed", "error", err)
	return status.New(codes.Internal, "internal error; the gateway's log has the cause")
}

// FromStatus returns an error for which Status gives the same message. A code that
// no Kind has becomes Unknown.
func FromStatus(s *status.Status) error {
	for kind, code := range codeOf {
		if code == s.Code() && kind != StoreFailure {
			return &Error{Kind: kind, Message: s.Message()}
		}
	}
	return &Error{Kind: Unknown, Message: s.Message()}
}

// GRPCStatus lets gRPC itself answer with an error that is raised before a handler runs.
func (e *Error) GRPCStatus() *status.Status {
	plain := status.New(codeOf[e.Kind], e.Message)
	detailed, err := plain.WithDetails(e.details()...)
	if err != nil {
		return plain
	}
	return detailed
}

func (e *Error) details() (details []protoadapt.MessageV1) {
	if len(e.Fields) > 0 {
		bad := &errdetails.BadRequest{}
		for _, field := range e.Fields {
			bad.FieldViolations = append(bad.FieldViolations, &errdetails.BadRequest_FieldViolation{Field: field.Path, Description: field.Description})
		}
		details = append(details, bad)
	}
	if e.Reason != "" {
		details = append(details, &errdetails.ErrorInfo{Reason: e.Reason, Domain: "dlq.v1", Metadata: e.Metadata})
	}
	return details
}
