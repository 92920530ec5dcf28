package payload

import (
	"context"
	"slices"

	"github.com/dlq-gateway/dlq/policy/repair"
)

// suggestionRounds bounds how often one fix may uncover the next, as when a renamed field
// turns out to hold a number as text.
const suggestionRounds = 4

// Suggest returns the fixes that make an invalid message valid, or nil if it finds none
// that do. They quote nothing that the route hides.
func (in *Inspector) Suggest(ctx context.Context, invalid Outgoing) (fixes []repair.Fix) {
	// Fixes are found in the redacted payload. That would tell whether a typed value equals a hidden one.
	if invalid.Patched && in.Redacts() {
		return nil
	}
	current := invalid
	for range suggestionRounds {
		known := len(fixes)
		for _, fix := range in.guessFixes(ctx, current) {
			if !slices.Contains(fixes, fix) {
				fixes = append(fixes, fix)
			}
		}
		_, guarded := repair.Steps(fixes)
		steps, err := repair.Compile(guarded)
		if len(fixes) == known || err != nil {
			return nil
		}
		current = Outgoing{Message: invalid.Message, unchanged: invalid.Message}
		if !in.applyRepair(ctx, &current, invalid.Message, steps) {
			return nil
		}
		exam := in.Examine(ctx, current.Message)
		current.check(exam)
		if current.Invalid == "" && exam.Unavailable == nil {
			return fixes
		}
	}
	return nil
}

func (in *Inspector) guessFixes(ctx context.Context, invalid Outgoing) []repair.Fix {
	b := in.bodyOf(ctx, invalid.Message)
	defer b.release()
	value, err := b.Value()
	if err == nil && in.Redacts() {
		value, err = b.view().Value()
	}
	if err != nil || !b.present() {
		return nil
	}
	return repair.Suggest(value, invalid.Violations, b.decoded.Expect)
}
