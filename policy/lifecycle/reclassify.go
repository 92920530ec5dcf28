package lifecycle

import (
	"slices"

	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

// CanReclassify says whether a letter has a failure to classify, and is not the sender's just now.
func CanReclassify(s Status) bool {
	return s.Reason != dlqv1.Reason_REASON_UNSPECIFIED && s.State != policy.Sending
}

// ReclassifiedEvent returns the event that takes the place of a letter's latest failure, or nil
// if nothing differs. today has the reason, error and violations that the failure would get now.
func ReclassifiedEvent(failure, today *dlqv1.Event) *dlqv1.Event {
	sameViolations := slices.EqualFunc(failure.GetViolations(), today.GetViolations(), func(a, b *dlqv1.Violation) bool { return proto.Equal(a, b) })
	if failure.GetReason() == today.GetReason() && sameViolations && proto.Equal(failure.GetError(), today.GetError()) {
		return nil
	}
	event := proto.CloneOf(today)
	event.Kind, event.Send, event.NativeReason = dlqv1.EventKind_EVENT_KIND_RECLASSIFIED, failure.GetSend(), failure.GetNativeReason()
	event.Attempts = failure.Attempts
	return event
}

// Reclassify returns the step that puts a letter in another group. event is from
// ReclassifiedEvent. The state and its time stay, so nothing is sent and retention does not start again.
func Reclassify(s Status, group policy.Group, event *dlqv1.Event) Step {
	s.Group, s.Reason = group.ID, group.Reason
	if event != nil {
		s.FailureEvent = s.Events + 1
	}
	return Step{Status: s, Event: event}
}
