package payload

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/redact"
	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/expr"
	"github.com/dlq-gateway/dlq/policy/repair"
)

// CompileRepair returns nil for no steps. Its error is a bad request.
func CompileRepair(steps []*dlqv1.RepairStep) (*repair.Repair, error) {
	compiled, err := repair.Compile(steps)
	if mistake, ok := errors.AsType[*repair.Mistake](err); ok {
		return nil, problem.Field(mistake.Field, "%s", mistake.Err)
	}
	return compiled, err
}

// applyRepair says whether the repair could be applied.
func (in *Inspector) applyRepair(ctx context.Context, out *Outgoing, stored *dlqv1.Message, steps *repair.Repair) bool {
	// Only one large body may be open at a time, so this view comes first.
	shown := in.shownPatched(ctx, stored, out)
	original := in.bodyOf(ctx, out.Message)
	defer original.release()
	result, err := steps.Apply(original.repairSubject(shown))
	repaired := envelope.Copy(out.Message)
	repaired.Headers = result.Headers
	if err == nil && in.Redacts() {
		err = original.checkRelabel(result, repaired)
	}
	if err == nil && len(result.Edits) > 0 {
		err = original.rewrite(result, repaired)
	}
	switch {
	case isOutage(err):
		out.Unchecked, out.Patched = err, false
		return false
	case err != nil:
		out.RepairProblem, out.Patched = envelope.Text(describe(err, shown.redactViolations), maxViolationText), false
		if failed, ok := errors.AsType[*repair.StepError](err); ok && !errors.Is(err, expr.ErrNotANumber) {
			out.MisfitStep = failed.Number
		}
		return false
	}
	out.steps, out.changedHeaders, out.ChangedBy = steps, result.ChangedHeaders, result.ChangedBy
	out.Message, out.Patched = repaired, true
	if len(result.Edits) > 0 {
		out.BodyChanged = true
		out.Warnings = append(out.Warnings, in.patchWarnings(repaired)...)
	}
	return true
}

// repairSubject takes nil on a route that hides nothing.
func (b *body) repairSubject(shown *patchedView) repair.Subject {
	subject := repair.Subject{
		Input: &expr.Input{Payload: b, Around: b, Message: b.message}, Size: len(b.layers().Body),
		FixedFields: func() bool { return b.decoded != nil && b.decoded.FixedFields() },
	}
	if shown != nil {
		subject.Redaction = &repair.Redaction{
			Shown: &expr.Input{Payload: shown, Around: shown, Message: shown.Message()},
			Mark:  redact.Hidden, HidePaths: shown.HidePaths, HidesHeader: b.inspector.redaction.HidesHeader, IsData: redact.IsData,
		}
	}
	return subject
}

var errRelabels = errors.New("the new headers name another schema, which could show a redacted value under another name")

// checkRelabel is for a route that redacts. In Protobuf and Avro only the schema gives a value
// its name, and paths hide by name. So the same bytes must not be read with another schema.
func (b *body) checkRelabel(result repair.Result, repaired *dlqv1.Message) error {
	if len(result.ChangedHeaders) == 0 || !b.present() {
		return nil
	}
	before, err := b.Value()
	if isOutage(err) {
		return err
	}
	// A body that cannot be decoded has no known secrets, so all that is shown of it is masked.
	if err != nil || !b.decoded.FixedFields() {
		return nil
	}
	// With edits, a change of version writes the payload again, and each value keeps its name.
	if len(result.Edits) > 0 && !slices.Contains(result.ChangedHeaders, schemas.IDHeader) {
		return nil
	}
	after, err := b.inspector.schemas.Open(b.ctx, b.layers().Body, repaired, b).Value()
	if isOutage(err) {
		return err
	}
	if err == nil && !reflect.DeepEqual(before, after) {
		return errRelabels
	}
	return nil
}

// rewrite gives the repaired message its body: the edited payload, back in its envelopes.
func (b *body) rewrite(result repair.Result, repaired *dlqv1.Message) error {
	if !b.present() {
		return errors.New("the message has no body to repair")
	}
	decoded, err := b.decode()
	if err == nil {
		_, err = decoded.Value()
	}
	if err != nil {
		return err
	}
	encoded, err := b.inspector.schemas.Rewrite(b.ctx, decoded, result, repaired, b)
	if err != nil {
		return fmt.Errorf("the result does not fit the payload's format: %w", err)
	}
	encoded, err = b.layers().Close(encoded)
	envelope.SetBody(repaired, encoded)
	return err
}
