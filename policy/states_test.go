package policy_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

const (
	retrying  = dlqv1.State_STATE_RETRYING
	parked    = dlqv1.State_STATE_PARKED
	dead      = dlqv1.State_STATE_DEAD
	sending   = dlqv1.State_STATE_SENDING
	inDoubt   = dlqv1.State_STATE_IN_DOUBT
	sent      = dlqv1.State_STATE_SENT
	resolved  = dlqv1.State_STATE_RESOLVED
	discarded = dlqv1.State_STATE_DISCARDED
)

var changes = []policy.Change{
	policy.Claim, policy.Unclaim, policy.Confirm, policy.Refuse, policy.Doubt, policy.Fail, policy.GiveUp,
	policy.Park, policy.Release, policy.Complete, policy.Resolve, policy.Discard, policy.Restore,
}

func statesWhere(holds func(dlqv1.State) bool) (states []dlqv1.State) {
	for number := range len(dlqv1.State_name) {
		if state := dlqv1.State(number); holds(state) {
			states = append(states, state)
		}
	}
	return states
}

// waysInto returns the states from which each change leads to a state.
func waysInto(to dlqv1.State) map[policy.Change][]dlqv1.State {
	ways := map[policy.Change][]dlqv1.State{}
	for _, change := range changes {
		if from := statesWhere(func(from dlqv1.State) bool { return change.Allows(from, to) }); from != nil {
			ways[change] = from
		}
	}
	return ways
}

func TestALetterIsSentOnlyByAClaimAndTheBrokersConfirmation(t *testing.T) {
	assert.Equal(t, map[policy.Change][]dlqv1.State{policy.Claim: {retrying, dead, inDoubt, sent, resolved}}, waysInto(sending))
	// Unclaim only puts back a letter that was sent before.
	assert.Equal(t, map[policy.Change][]dlqv1.State{policy.Confirm: {sending}, policy.Unclaim: {sending}}, waysInto(sent))
}

func TestWhatCanHappenToALetter(t *testing.T) {
	for _, tt := range []struct {
		name  string
		state dlqv1.State
		want  []policy.Change
	}{
		{"only the broker and the consumer settle a send", sending,
			[]policy.Change{policy.Unclaim, policy.Confirm, policy.Refuse, policy.Doubt, policy.Fail, policy.Complete}},
		{"a parked letter is never claimed", parked, []policy.Change{policy.Release, policy.Complete, policy.Resolve, policy.Discard}},
		{"a dead letter does not fail twice", dead, []policy.Change{policy.Claim, policy.Complete, policy.Resolve, policy.Discard}},
		{"doubt ends by a person or the consumer", inDoubt,
			[]policy.Change{policy.Claim, policy.Fail, policy.Complete, policy.Resolve, policy.Discard}},
		{"a discarded letter is not sent unless restored", discarded, []policy.Change{policy.Complete, policy.Restore}},
		{"only a forced replay or a late failure reopens a resolved letter", resolved, []policy.Change{policy.Claim, policy.Fail}},
		{"no state has no changes", dlqv1.State_STATE_UNSPECIFIED, []policy.Change{}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			assert.Equal(t, tt.want, slices.DeleteFunc(slices.Clone(changes), func(c policy.Change) bool { return !c.AppliesTo(tt.state) }))
		})
	}
}

func TestAClaimCanBeUndone(t *testing.T) {
	assert.Equal(t, policy.Claim.From(), statesWhere(func(to dlqv1.State) bool { return policy.Unclaim.Allows(sending, to) }))
}

func TestRestoringSendsNothing(t *testing.T) {
	assert.Equal(t, []dlqv1.State{dead, inDoubt}, statesWhere(func(to dlqv1.State) bool { return policy.Restore.Allows(discarded, to) }))
}

func TestACompletionResolvesEveryOtherState(t *testing.T) {
	assert.Equal(t, []dlqv1.State{retrying, parked, dead, sending, inDoubt, sent, discarded}, waysInto(resolved)[policy.Complete])
}

func TestFromReturnsACopy(t *testing.T) {
	clear(policy.Claim.From())
	assert.True(t, policy.Claim.AppliesTo(dead))
}

func TestInFlight(t *testing.T) {
	assert.Equal(t, []dlqv1.State{sending, inDoubt, sent}, statesWhere(policy.InFlight))
}
