package lifecycle

import (
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// Mark is a message's place among those of its ordering key.
type Mark struct {
	// Log names the partition and incarnation that Position counts in.
	Log string
	// Position is the broker's position plus one, or zero if unknown.
	Position int64
	// Time is when the gateway first saw the message.
	Time policy.Instant
}

// MarkOf returns the mark of a message that the gateway first saw at a time.
func MarkOf(origin *dlqv1.Origin, seen policy.Instant) Mark {
	return Mark{Log: identity.Log(origin), Position: identity.Position(origin), Time: seen}
}

// Order compares the marks of one source.
type Order struct {
	// Split is the driver's, for positions that name their own log. It can be nil.
	Split func(position uint64) (log, ordinal uint64)
}

// compare returns how far a lies after b, or false if their positions do not count in one log.
func (o Order) compare(a, b Mark) (int64, bool) {
	if a.Position == 0 || b.Position == 0 || a.Log != b.Log {
		return 0, false
	}
	if o.Split == nil {
		return a.Position - b.Position, true
	}
	logA, ordinalA := o.Split(uint64(a.Position - 1))
	logB, ordinalB := o.Split(uint64(b.Position - 1))
	return int64(ordinalA - ordinalB), logA == logB
}

// After says whether a came after b: Surely by their positions, or else Probably by
// when each was first seen.
func (o Order) After(a, b Mark) Certainty {
	distance, sameLog := o.compare(a, b)
	switch {
	case sameLog && distance > 0:
		return Surely
	case !sameLog && a.Time > b.Time:
		return Probably
	}
	return No
}

// Queue is the open letters of one ordering key. They are sorted by their stored
// position, then by id.
type Queue struct {
	// Head is the mark of the first letter, and HeadPosition its stored position.
	Head         Mark
	HeadPosition int64
	// LastPosition is the greatest stored position.
	LastPosition int64
}

// Enqueue returns the position to store for a new letter of a held key. Only a failure
// that is known to be earlier goes before the head. A letter whose position cannot be
// compared with the others goes last.
func (o Order) Enqueue(queue Queue, own Mark, state dlqv1.State) int64 {
	distance, sameLog := o.compare(own, queue.Head)
	switch {
	case sameLog && distance < 0 && state != policy.Parked:
		return min(own.Position, queue.HeadPosition-1)
	case sameLog && distance >= 0 && queue.HeadPosition == queue.Head.Position:
		return own.Position
	}
	return queue.LastPosition
}

// Release hands the ladder a parked letter that has become the first of its key.
func Release(s Status, now policy.Instant) Step {
	if s.State != policy.Parked {
		return Step{Status: s}
	}
	step := Move(s, policy.Release, policy.Retrying, "the letters before it are closed", now)
	step.Status.DueTime = now
	return step
}
