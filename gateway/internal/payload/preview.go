package payload

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/redact"
	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/repair"
)

// patchedView is a message that was redacted first, and then patched. In the other order, a typed
// value would be hidden only if it equals a hidden one, which would confirm a guess.
type patchedView struct {
	*redact.View
	changes map[string]any
}

// shownPatched returns nil on a route that hides nothing.
func (in *Inspector) shownPatched(ctx context.Context, stored *dlqv1.Message, out *Outgoing) *patchedView {
	if !in.Redacts() {
		return nil
	}
	shown := &patchedView{View: in.viewOf(ctx, out.unchanged)}
	if !proto.Equal(stored, out.unchanged) {
		shown.AlsoHide(in.viewOf(ctx, stored))
	}
	if out.patch != "" {
		shown.changes, _ = parsePatch(out.patch) // It was applied, so it is valid.
	}
	return shown
}

// Value implements expr.Payload.
func (v *patchedView) Value() (any, error) {
	value, err := v.View.Value()
	if err != nil || v.changes == nil {
		return value, err
	}
	return v.HidePaths(schemas.Merge(value, v.changes)), nil
}

// redactViolations is for those of the changed payload. The view can be nil.
func (v *patchedView) redactViolations(violations []*dlqv1.Violation) []*dlqv1.Violation {
	if v == nil {
		return violations
	}
	return v.Typed().Violations(violations)
}

// Preview returns the payload of a patched or repaired message as Render does, and what became of
// its headers. trusted says that the caller may read raw payloads.
func (in *Inspector) Preview(ctx context.Context, stored *dlqv1.Message, out Outgoing, trusted bool) (after string, changes []*dlqv1.HeaderChange) {
	shown := in.shownPatched(ctx, stored, &out)
	if shown == nil {
		return in.Render(ctx, out.Message), headerChanges(out, out.unchanged, func(_, value string) string { return value })
	}
	result, err := in.repairAgain(ctx, out, shown)
	if err != nil {
		return "", nil
	}
	typed := shown.Typed()
	changes = headerChanges(out, shown.Message(), func(name, value string) string {
		if in.redaction.HidesHeader(name) {
			return redact.Hidden
		}
		if seen, isHidden := result.ShownHeader(name); isHidden {
			return fmt.Sprint(seen)
		}
		return typed.Text(value, trusted)
	})
	for _, change := range changes {
		change.Name = typed.Text(change.GetName(), trusted)
	}

	value, err := shown.Value()
	switch {
	case len(result.Edits) > 0:
		value = typed.Value(shown.HidePaths(result.ShownPayload()), trusted)
	case out.patch != "":
		value = typed.Value(value, trusted)
	case shown.KeepsBody():
		return in.Render(ctx, out.unchanged), changes
	}
	if err != nil {
		return "", changes
	}
	if shown.KeepsBody() {
		return in.inOwnLayout(ctx, out.Message, value), changes
	}
	return jsonText(value), changes
}

// repairAgain is for a preview. A batch does not keep the result of each repair, which is as large as its payload.
func (in *Inspector) repairAgain(ctx context.Context, out Outgoing, shown *patchedView) (repair.Result, error) {
	if out.steps == nil {
		return repair.Result{}, nil
	}
	patched, err := in.Patch(ctx, out.unchanged, out.patch)
	if err != nil {
		return repair.Result{}, err
	}
	b := in.bodyOf(ctx, patched)
	defer b.release()
	return out.steps.Apply(b.repairSubject(shown))
}

// inOwnLayout writes a shown payload. If nothing in it is hidden, it is as the message has it, so that a diff is short.
func (in *Inspector) inOwnLayout(ctx context.Context, m *dlqv1.Message, shown any) string {
	b := in.bodyOf(ctx, m)
	defer b.release()
	if value, err := b.Value(); err == nil && b.decoded.PlainJSON() && reflect.DeepEqual(value, shown) {
		return string(b.layers().Body)
	}
	return jsonText(shown)
}

// headerChanges compares the last header of each changed name. before is as it may be shown, and show is for the new values.
func headerChanges(out Outgoing, before *dlqv1.Message, show func(name, value string) string) (changes []*dlqv1.HeaderChange) {
	valueIn := func(m *dlqv1.Message, name string) *string {
		for _, header := range slices.Backward(m.GetHeaders()) {
			if envelope.Name(header) == name {
				return new(envelope.Clean(string(envelope.Value(header))))
			}
		}
		return nil
	}
	for _, name := range out.changedHeaders {
		change := &dlqv1.HeaderChange{Name: envelope.Clean(name), Before: valueIn(before, name), After: valueIn(out.Message, name)}
		if change.After != nil {
			change.After = new(envelope.Clean(show(name, change.GetAfter())))
		}
		if cmp.Or(change.Before, change.After) != nil {
			changes = append(changes, change)
		}
	}
	return changes
}
