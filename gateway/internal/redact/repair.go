package redact

import (
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// HidePaths returns a payload without the values that paths name, as if it stood in the
// envelopes of the view's message. Their copies stay, so the result is not for showing.
func (v *View) HidePaths(payload any) any {
	w, at := &walker{rules: v.rules, secrets: &secrets{}}, offPath
	if len(v.rules.payload) > 0 {
		at = wholePayload
	}
	return w.hide(payload, v.paths, at)
}

// HidesHeader says whether a header is hidden whole, whatever it holds.
func (r *Rules) HidesHeader(name string) bool { return r.headers.hides(name) || r.isCopy(fold(name)) }

// maskRepair is for the steps that a person typed, which can quote a hidden value anywhere.
func (r *Rules) maskRepair(steps []*dlqv1.RepairStep) (shown []*dlqv1.RepairStep) {
	for _, step := range steps {
		masked := &dlqv1.RepairStep{To: r.Mask(step.GetTo()), Value: r.Mask(step.GetValue())}
		switch action := step.GetAction().(type) {
		case *dlqv1.RepairStep_Rename:
			masked.Action = &dlqv1.RepairStep_Rename{Rename: r.Mask(action.Rename)}
		case *dlqv1.RepairStep_Set:
			masked.Action = &dlqv1.RepairStep_Set{Set: r.Mask(action.Set)}
		case *dlqv1.RepairStep_Remove:
			masked.Action = &dlqv1.RepairStep_Remove{Remove: r.Mask(action.Remove)}
		}
		shown = append(shown, masked)
	}
	return shown
}
