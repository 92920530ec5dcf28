package payload

import (
	"context"
	"errors"
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Outgoing is a stored message made ready to send. Its texts quote nothing that
// the route hides.
type Outgoing struct {
	// Message is what to send, before the gateway's own headers are added. It is never
	// nil. Find the destination from its origin: a failure record can name one that
	// the stored message lacks.
	Message *dlqv1.Message
	// BodyChanged says that the body is not the stored one, because it was patched or
	// taken out of a failure record. The send's digest must be that of Message's body.
	BodyChanged bool
	// Patched says that the patch was applied.
	Patched bool

	// NotAMessage says why this is nothing that the consumer can handle, or is empty.
	NotAMessage string
	// PatchProblem says why the patch does not fit this payload, or is empty.
	PatchProblem string
	// Invalid says how the payload breaks the route's schema, or is empty.
	Invalid    string
	Violations []*dlqv1.Violation
	// Unchecked is ErrUnavailable if the patch or the schema could not be applied.
	Unchecked error
	// Warnings are for the plan. They name no letter, so that repeats can be dropped.
	Warnings []string
}

// Outgoing turns a stored message into the one to send. It removes failure headers,
// applies the patch, which can be empty, and checks the schema in force now.
func (in *Inspector) Outgoing(ctx context.Context, stored *dlqv1.Message, patch string) Outgoing {
	out := Outgoing{Message: envelope.Copy(stored)}
	in.applyFramework(&out)
	if patch != "" {
		patched, err := in.Patch(ctx, out.Message, patch)
		switch {
		case errors.Is(err, ErrUnavailable):
			out.Unchecked = err
			return out
		case err != nil:
			out.PatchProblem = err.Error()
			return out
		}
		out.Message, out.Patched, out.BodyChanged = patched, true, true
	}
	if in.validates {
		out.check(in.Examine(ctx, out.Message))
	}
	return out
}

func (out *Outgoing) check(exam *Examination) {
	if errors.Is(exam.Unavailable, ErrUnavailable) {
		out.Unchecked = exam.Unavailable
	}
	if exam.Invalid == dlqv1.Reason_REASON_UNSPECIFIED {
		return
	}
	out.Violations, out.Invalid = exam.Violations, "it fails the schema"
	if len(out.Violations) > 0 {
		out.Invalid += ": " + strings.TrimSpace(out.Violations[0].GetPath()+" "+out.Violations[0].GetMessage())
	}
}
