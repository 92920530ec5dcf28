package match

import "github.com/dlq-gateway/dlq/policy/lifecycle"

// Anonymous says whether its payload is all that a message can be known by later.
// A request id does not help once the broker has delivered the message again.
func (c Clues) Anonymous(businessKey string) bool {
	return c.Origin == "" && businessKey == "" && (c.Entry == "" || c.Reported)
}

// Newcomer is a new letter beside the earlier letters of its route that have the same payload.
type Newcomer struct {
	Anonymous bool
	// Position is its place in source order, or zero if unknown.
	Position int64
	// SameKey is the latest of them that also has its business key, or nil.
	SameKey *Twin
	// AnonymousTwin says that one of them is anonymous, and IdentifiedTwin that one is not.
	AnonymousTwin, IdentifiedTwin bool
}

// Twin is an earlier letter with the same payload and business key.
type Twin struct {
	Position int64
	// Sent says that it has been sent at least once.
	Sent bool
}

// Flags returns PossibleDuplicate if an earlier letter may be the same message.
func (n Newcomer) Flags() lifecycle.Flags {
	// Two places in the source are two messages, unless one can be a send of the other.
	twin := n.SameKey
	byKey := twin != nil && (twin.Sent || twin.Position == 0 || n.Position == 0 || twin.Position == n.Position)
	if byKey || n.AnonymousTwin || n.Anonymous && n.IdentifiedTwin {
		return lifecycle.PossibleDuplicate
	}
	return 0
}
