package payload

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/payload/layers"
	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/repair"
)

// Outgoing is a stored message made ready to send. Its texts quote nothing that
// the route hides.
type Outgoing struct {
	// Message is what to send, before the gateway's own headers are added. It is never
	// nil. Find the destination from its origin: a failure record can name one that
	// the stored message lacks.
	Message *dlqv1.Message
	// BodyChanged says that the body is not the stored one, because it was patched,
	// taken out of a failure record or rid of failure headers. The send's digest must be that of Message's body.
	BodyChanged bool
	// Patched says that the patch and the repair were applied. It is false with neither.
	Patched bool
	// ChangedBy has a bit for each step of the repair that changed something.
	ChangedBy      uint64
	changedHeaders []string
	// unchanged is Message before the patch and the steps.
	unchanged *dlqv1.Message
	patch     string
	steps     *repair.Repair

	// NotAMessage says why this is nothing that the consumer can handle, or is empty.
	NotAMessage string
	// PatchProblem says why the patch does not fit this payload, or is empty.
	PatchProblem string
	// RepairProblem says which step of the repair failed and why, or is empty.
	RepairProblem string
	// MisfitStep is the number of that step, unless its field was there and held no number.
	MisfitStep int
	// Invalid says how the payload breaks the route's schema, or is empty.
	Invalid    string
	Violations []*dlqv1.Violation
	// Unchecked is ErrUnavailable if the patch or the schema could not be applied.
	Unchecked error
	// Warnings are for the plan. They name no letter, so that repeats can be dropped.
	Warnings []string
}

// Outgoing turns a stored message into the one to send. It takes the message out of a
// failure record, removes failure headers, applies the patch, which can be empty, and
// checks the schema in force now.
func (in *Inspector) Outgoing(ctx context.Context, stored *dlqv1.Message, patch string) Outgoing {
	return in.Repaired(ctx, stored, patch, nil)
}

// Repaired is Outgoing with a repair after the patch. The repair can be nil.
func (in *Inspector) Repaired(ctx context.Context, stored *dlqv1.Message, patch string, steps *repair.Repair) Outgoing {
	out := Outgoing{Message: envelope.Copy(stored)}
	// This also opens the carriers that the route leaves closed, to warn of them.
	stack := layers.Open(stored, nil, in.unwrap.WithInline().WithoutCompression())
	if len(stack.Layers) > 0 {
		own := in.outerLayers(stored)
		out.Message = in.original(in.readEnvelopes(drivers.Delivery{Message: out.Message}, own).Message, own)
		out.BodyChanged = !bytes.Equal(envelope.Body(out.Message), envelope.Body(stored))
	}
	in.applyFramework(&out)
	out.NotAMessage = cmp.Or(out.NotAMessage, notAMessage(out.Message, stack))
	if out.NotAMessage != "" {
		return out
	}
	out.Warnings, out.unchanged, out.patch = in.envelopeWarnings(stack), out.Message, patch
	if patch != "" && !in.applyPatch(ctx, &out, patch) {
		return out
	}
	if steps != nil && !in.applyRepair(ctx, &out, stored, steps) {
		return out
	}
	if in.validates {
		exam := in.Examine(ctx, out.Message)
		if out.Patched && in.Redacts() && len(exam.Violations) > 0 {
			exam.Violations = shorten(in.shownPatched(ctx, stored, &out).redactViolations(exam.unredacted))
		}
		out.check(exam)
	}
	return out
}

func (in *Inspector) applyPatch(ctx context.Context, out *Outgoing, patch string) bool {
	patched, err := in.Patch(ctx, out.Message, patch)
	switch {
	case isOutage(err):
		out.Unchecked = err
	case err != nil:
		out.PatchProblem = err.Error()
	default:
		out.Message, out.Patched, out.BodyChanged = patched, true, true
		out.Warnings = append(out.Warnings, in.patchWarnings(patched)...)
	}
	return err == nil
}

func (out *Outgoing) check(exam *Examination) {
	if isOutage(exam.Unavailable) {
		out.Unchecked = exam.Unavailable
	} else if exam.Unavailable != nil {
		out.Warnings = append(out.Warnings, uncheckedWarning(exam.Unavailable))
	}
	if exam.Invalid == dlqv1.Reason_REASON_UNSPECIFIED {
		return
	}
	out.Violations, out.Invalid = exam.Violations, "it fails the schema"
	if len(out.Violations) > 0 {
		out.Invalid += ": " + strings.TrimSpace(out.Violations[0].GetPath()+" "+out.Violations[0].GetMessage())
	}
}

// isOutage says whether the schema registry may answer if it is asked again later.
func isOutage(err error) bool {
	return errors.Is(err, ErrUnavailable) && !errors.Is(err, schemas.ErrUnusable)
}

// uncheckedWarning quotes only an error about the schema. Any other could quote the payload.
func uncheckedWarning(cause error) string {
	const warning = "some letters are sent without a schema check: "
	if errors.Is(cause, schemas.ErrUnusable) {
		return warning + strings.ReplaceAll(envelope.Text(cause.Error(), maxViolationText), "\n", " ")
	}
	return warning + "a pattern or a rule of the schema could not be evaluated"
}
