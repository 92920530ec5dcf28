package policy

import (
	"slices"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Obstacles are the causes that speak against sending a letter.
type Obstacles uint32

// skipOrder puts first what cannot be overridden, then what makes a send
// pointless, then what makes it risky.
var skipOrder = []dlqv1.Skip{
	dlqv1.Skip_SKIP_WRONG_STATE,
	dlqv1.Skip_SKIP_NO_PAYLOAD,
	dlqv1.Skip_SKIP_UNREADABLE,
	dlqv1.Skip_SKIP_NOT_A_MESSAGE,
	dlqv1.Skip_SKIP_NO_DESTINATION,
	dlqv1.Skip_SKIP_PATCH_FAILED,
	dlqv1.Skip_SKIP_ALREADY_PROCESSED,
	dlqv1.Skip_SKIP_DUPLICATE,
	dlqv1.Skip_SKIP_KEY_CONFLICT,
	dlqv1.Skip_SKIP_SUPERSEDED,
	dlqv1.Skip_SKIP_STILL_INVALID,
	dlqv1.Skip_SKIP_REPLAY_LIMIT,
	dlqv1.Skip_SKIP_IN_DOUBT,
	dlqv1.Skip_SKIP_KEY_HELD,
}

// Note adds a cause if it holds.
func (o *Obstacles) Note(cause dlqv1.Skip, holds bool) {
	if holds {
		*o |= 1 << cause
	}
}

// Has says whether a cause was noted.
func (o Obstacles) Has(cause dlqv1.Skip) bool {
	return o&(1<<cause) != 0
}

// Skip returns the first cause that force does not override, or SKIP_UNSPECIFIED.
func (o Obstacles) Skip(force []dlqv1.Skip) dlqv1.Skip {
	for _, cause := range skipOrder {
		if o.Has(cause) && (!Forceable(cause) || !slices.Contains(force, cause)) {
			return cause
		}
	}
	return dlqv1.Skip_SKIP_UNSPECIFIED
}

// Forceable says whether a replay may override a cause.
func Forceable(cause dlqv1.Skip) bool {
	switch cause {
	case dlqv1.Skip_SKIP_ALREADY_PROCESSED, dlqv1.Skip_SKIP_DUPLICATE, dlqv1.Skip_SKIP_KEY_CONFLICT,
		dlqv1.Skip_SKIP_SUPERSEDED, dlqv1.Skip_SKIP_STILL_INVALID, dlqv1.Skip_SKIP_REPLAY_LIMIT, dlqv1.Skip_SKIP_IN_DOUBT:
		return true
	}
	return false
}

// AfterLadderSkip returns the state of a letter that the ladder will not send.
func AfterLadderSkip(cause dlqv1.Skip) dlqv1.State {
	switch cause {
	case dlqv1.Skip_SKIP_ALREADY_PROCESSED:
		return resolved
	case dlqv1.Skip_SKIP_SUPERSEDED:
		return discarded
	}
	return dead
}
