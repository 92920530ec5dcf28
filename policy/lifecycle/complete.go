package lifecycle

import (
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// Complete resolves the letter of a message that needs no more handling. send is nil
// for the original message.
func Complete(s Status, send *Send, why string, now policy.Instant) Step {
	if send.number() != s.Send && (policy.InFlight(s.State) || s.State == policy.Resolved) {
		// An earlier delivery got through after all, and a later one is out or was handled too.
		s.Flags |= PossibleDuplicate
	}
	s.Flags &^= Unsettled
	step := Step{Status: s}
	if s.State != policy.Resolved {
		step = Move(s, policy.Complete, policy.Resolved, why, now).recorded(dlqv1.EventKind_EVENT_KIND_RESOLVED)
		step.Event.Send = int32(send.number())
	}
	step.Item = dlqv1.ItemState_ITEM_STATE_RESOLVED
	return step
}

// Completion says that a consumer handled a business key with this payload.
type Completion struct {
	Digest identity.Digest
	// Place is where the message lay. It is zero if unknown, or if there were several.
	Place identity.Place
	Time  policy.Instant
}

// Idempotency is a route's rule for telling that two messages are the same work.
type Idempotency struct {
	// Explicit says that the route names its key. Otherwise the key is the message id,
	// which proves nothing, because producers reuse ids.
	Explicit bool
	// Window is how long a completion stands against new messages.
	Window time.Duration
}

// Message is a message that may have been processed already.
type Message struct {
	Digest identity.Digest
	Place  identity.Place
	// FirstSeen is when its letter was created, or the present if it has none.
	FirstSeen policy.Instant
}

// Processed says whether the completions of a message's key show that it was handled.
// It is the one rule for screening, the ladder and replays.
func (rule Idempotency) Processed(m Message, completions []Completion) Certainty {
	for _, done := range completions {
		if done.Digest != m.Digest {
			continue
		}
		switch {
		case done.Place.Same(m.Place):
			return Surely
		case m.FirstSeen.Sub(done.Time) >= rule.Window:
			return No
		case rule.Explicit:
			return Surely
		case done.Place.Differs(m.Place):
			return No
		case done.Time >= m.FirstSeen:
			return Probably
		}
		return Possibly
	}
	return No
}
