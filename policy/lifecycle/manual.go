package lifecycle

import (
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

// ByHand applies policy.Discard, policy.Restore or policy.Resolve for a person, or for retention.
func ByHand(s Status, change policy.Change, actor, note string, now policy.Instant) Step {
	to, kind := policy.Discarded, dlqv1.EventKind_EVENT_KIND_DISCARDED
	switch {
	case change == policy.Resolve:
		to, kind = policy.Resolved, dlqv1.EventKind_EVENT_KIND_RESOLVED
	case change == policy.Restore && s.Flags.Has(Unsettled):
		// Its last send may have arrived, which a replay must still be told.
		to, kind = policy.InDoubt, dlqv1.EventKind_EVENT_KIND_RESTORED
	case change == policy.Restore:
		to, kind = policy.Dead, dlqv1.EventKind_EVENT_KIND_RESTORED
	}

	s.Flags &^= Unsettled
	if policy.InFlight(s.State) {
		s.Flags |= Unsettled
	}
	step := Move(s, change, to, note, now).recorded(kind)
	step.Event.Actor = actor
	if s.State == policy.InDoubt && to == policy.Resolved {
		// The person found that it did arrive, so its job has no more doubt either.
		step.Item, step.ItemDetail = dlqv1.ItemState_ITEM_STATE_RESOLVED, "resolved by "+actor
	}
	return step
}
