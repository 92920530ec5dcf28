package policy

import (
	"slices"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Change is a cause for a letter to leave its state.
type Change string

// The changes.
const (
	Claim    Change = "claim"    // a send is about to be published
	Unclaim  Change = "unclaim"  // the broker certainly did not get it
	Confirm  Change = "confirm"  // the broker has it
	Refuse   Change = "refuse"   // the broker will not take it
	Doubt    Change = "doubt"    // no answer came, from the broker or the consumer
	Fail     Change = "fail"     // the send failed at the consumer
	GiveUp   Change = "give up"  // the ladder skipped it
	Park     Change = "park"     // an earlier letter of its key appeared
	Release  Change = "release"  // the letters before it closed
	Complete Change = "complete" // the consumer handled it
	Resolve  Change = "resolve"  // a person says that it is dealt with
	Discard  Change = "discard"  // a person or retention closed it
	Restore  Change = "restore"  // a person opened it again
)

// Short names for the states of a letter.
const (
	Retrying  = dlqv1.State_STATE_RETRYING
	Parked    = dlqv1.State_STATE_PARKED
	Dead      = dlqv1.State_STATE_DEAD
	Sending   = dlqv1.State_STATE_SENDING
	InDoubt   = dlqv1.State_STATE_IN_DOUBT
	Sent      = dlqv1.State_STATE_SENT
	Resolved  = dlqv1.State_STATE_RESOLVED
	Discarded = dlqv1.State_STATE_DISCARDED
)

type states = []dlqv1.State

var transitions = map[Change]struct{ from, to states }{
	Claim:    {states{Retrying, Dead, InDoubt, Sent, Resolved}, states{Sending}},
	Unclaim:  {states{Sending}, states{Retrying, Dead, InDoubt, Sent, Resolved}},
	Confirm:  {states{Sending}, states{Sent}},
	Refuse:   {states{Sending}, states{Dead}},
	Doubt:    {states{Sending, Sent}, states{InDoubt}},
	Fail:     {states{Sending, Sent, InDoubt, Resolved}, states{Retrying, Dead}},
	GiveUp:   {states{Retrying}, states{Dead, Resolved, Discarded}},
	Park:     {states{Retrying}, states{Parked}},
	Release:  {states{Parked}, states{Retrying}},
	Complete: {states{Retrying, Parked, Dead, Sending, InDoubt, Sent, Discarded}, states{Resolved}},
	Resolve:  {states{Retrying, Parked, Dead, InDoubt, Sent}, states{Resolved}},
	Discard:  {states{Retrying, Parked, Dead, InDoubt, Sent}, states{Discarded}},
	Restore:  {states{Discarded}, states{Dead, InDoubt}},
}

// From returns the states that the change applies to.
func (c Change) From() []dlqv1.State {
	return slices.Clone(transitions[c].from)
}

// AppliesTo says whether the change can happen to a letter in this state.
func (c Change) AppliesTo(from dlqv1.State) bool {
	return slices.Contains(transitions[c].from, from)
}

// Allows says whether the change can take a letter from one state to the other.
func (c Change) Allows(from, to dlqv1.State) bool {
	return c.AppliesTo(from) && slices.Contains(transitions[c].to, to)
}

// InFlight says whether a letter's latest send may be with the broker or the consumer.
func InFlight(state dlqv1.State) bool {
	return state == Sending || state == Sent || state == InDoubt
}

// ItemStatesBefore returns the results of a job's item that a new result can replace,
// the likeliest first.
func ItemStatesBefore(result dlqv1.ItemState) []dlqv1.ItemState {
	const pending, itemSent = dlqv1.ItemState_ITEM_STATE_PENDING, dlqv1.ItemState_ITEM_STATE_SENT
	switch result {
	case dlqv1.ItemState_ITEM_STATE_RETURNED, dlqv1.ItemState_ITEM_STATE_RESOLVED:
		// The consumer's word can come before the broker's, or after it.
		return []dlqv1.ItemState{itemSent, pending, dlqv1.ItemState_ITEM_STATE_IN_DOUBT}
	case dlqv1.ItemState_ITEM_STATE_IN_DOUBT:
		// Either the broker or the consumer did not answer.
		return []dlqv1.ItemState{pending, itemSent}
	}
	return []dlqv1.ItemState{pending}
}
