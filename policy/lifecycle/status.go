// Package lifecycle decides what becomes of a letter on a failure, a screen, a
// completion, a claim, a broker's answer, a recovery or a person's order.
//
// Each function takes facts and returns a decision, most often a Step. The caller
// loads the facts with the route locked, and has the store apply the step.
package lifecycle

import (
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

// Status is the part of a letter that changes.
type Status struct {
	State dlqv1.State
	// Send is the number of the latest send. The original message is send 0.
	Send      int64
	StateTime policy.Instant
	// DueTime is a RETRYING letter's next rung, or the end of a SENT letter's
	// wait for its completion. It is zero otherwise.
	DueTime policy.Instant
	// Rung counts the rungs spent, and Replays the sends made by jobs.
	Rung, Replays int64
	// Attempts is zero when unknown.
	Attempts    int64
	Group       int64
	Reason      dlqv1.Reason
	FailureTime policy.Instant
	// FailureEvent is the number of the latest failure's event, and Events that of the last event.
	FailureEvent, Events int64
	Flags                Flags
	Detail               string
}

// Open says whether the letter still needs something to happen to it.
func (s Status) Open() bool { return s.State < policy.Sent || s.DueTime > 0 }

// Awaits says whether the letter has yet to hear how this send went at the consumer.
func (s Status) Awaits(send *Send) bool {
	outstanding := policy.InFlight(s.State) || s.State == policy.Resolved && s.Flags.Has(Unsettled)
	return outstanding && send != nil && send.Number == s.Send
}

// overtakes says whether the letter is being sent again, and this is the send before that.
func (s Status) overtakes(send *Send) bool {
	return s.State == policy.Sending && send != nil && send.Number == s.Send-1
}

// WaitsForPerson says whether the letter will not move by itself.
func (s Status) WaitsForPerson() bool { return s.State == policy.Dead || s.State == policy.InDoubt }

// Flags are facts about a letter. Their values are stored.
type Flags int64

const (
	// PossibleDuplicate says that the message may be held or delivered twice.
	PossibleDuplicate Flags = 1 << iota
	// Unsettled says that a person closed the letter while a send was in flight.
	Unsettled
	// Unclaimed says that it was captured with an origin that is no route's source.
	Unclaimed
	// SharesKey says that another letter has, or had, the hash of its business key. The store sets it.
	SharesKey
	// Unpublished says that it was refused on its way to the broker, so no consumer has seen it.
	Unpublished
	// EarlierSendFailed says that the send before the latest failed while the latest was being published.
	EarlierSendFailed
)

// Has says whether a flag is set.
func (f Flags) Has(flag Flags) bool { return f&flag != 0 }

// Step is one thing that happens to a letter.
type Step struct {
	// Change is empty if the state stays as it is.
	Change policy.Change
	// Status is the letter's status afterwards.
	Status Status
	// Event, if set, is added to the letter's history.
	Event *dlqv1.Event
	// Item, if set, is the new result of the job item that the send belongs to.
	Item       dlqv1.ItemState
	ItemDetail string
}

// Move returns the step to another state. It clears the due time.
func Move(s Status, change policy.Change, to dlqv1.State, detail string, now policy.Instant) Step {
	s.State, s.StateTime, s.DueTime, s.Detail = to, now, 0, detail
	return Step{Change: change, Status: s}
}

// recorded adds an event about the latest send, with the step's detail.
func (s Step) recorded(kind dlqv1.EventKind) Step {
	s.Event = &dlqv1.Event{Kind: kind, Send: int32(s.Status.Send), Detail: s.Status.Detail}
	return s
}

// Certainty says how sure the gateway is of a fact.
type Certainty int

const (
	// No says that nothing points to it, or that it is ruled out.
	No Certainty = iota
	// Possibly says that it cannot be ruled out.
	Possibly
	// Probably says that times point to it, but nothing proves it.
	Probably
	// Surely says that it is proven. Only this closes a letter.
	Surely
)
