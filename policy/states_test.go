package policy_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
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
	assert.Equal(t, map[policy.Change][]dlqv1.State{policy.Claim: {policy.Retrying, policy.Dead, policy.InDoubt, policy.Sent, policy.Resolved}}, waysInto(policy.Sending))
	// Unclaim only puts back a letter that was sent before.
	assert.Equal(t, map[policy.Change][]dlqv1.State{policy.Confirm: {policy.Sending}, policy.Unclaim: {policy.Sending}}, waysInto(policy.Sent))
}

func TestWhatCanHappenToALetter(t *testing.T) {
	for _, tt := range []struct {
		name  string
		state dlqv1.State
		want  []policy.Change
	}{
		{"only the broker and the consumer settle a send", policy.Sending,
			[]policy.Change{policy.Unclaim, policy.Confirm, policy.Refuse, policy.Doubt, policy.Fail, policy.Complete}},
		{"a parked letter is never claimed", policy.Parked, []policy.Change{policy.Release, policy.Complete, policy.Resolve, policy.Discard}},
		{"a dead letter does not fail twice", policy.Dead, []policy.Change{policy.Claim, policy.Complete, policy.Resolve, policy.Discard}},
		{"doubt ends by a person or the consumer", policy.InDoubt,
			[]policy.Change{policy.Claim, policy.Fail, policy.Complete, policy.Resolve, policy.Discard}},
		{"a discarded letter is not sent unless restored", policy.Discarded, []policy.Change{policy.Complete, policy.Restore}},
		{"only a forced replay or a late failure reopens a resolved letter", policy.Resolved, []policy.Change{policy.Claim, policy.Fail}},
		{"no state has no changes", dlqv1.State_STATE_UNSPECIFIED, []policy.Change{}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			assert.Equal(t, tt.want, slices.DeleteFunc(slices.Clone(changes), func(c policy.Change) bool { return !c.AppliesTo(tt.state) }))
		})
	}
}

func TestAClaimCanBeUndone(t *testing.T) {
	assert.Equal(t, policy.Claim.From(), statesWhere(func(to dlqv1.State) bool { return policy.Unclaim.Allows(policy.Sending, to) }))
}

func TestRestoringSendsNothing(t *testing.T) {
	assert.Equal(t, []dlqv1.State{policy.Dead, policy.InDoubt}, statesWhere(func(to dlqv1.State) bool { return policy.Restore.Allows(policy.Discarded, to) }))
}

func TestACompletionResolvesEveryOtherState(t *testing.T) {
	assert.Equal(t, []dlqv1.State{policy.Retrying, policy.Parked, policy.Dead, policy.Sending, policy.InDoubt, policy.Sent, policy.Discarded}, waysInto(policy.Resolved)[policy.Complete])
}

func TestFromReturnsACopy(t *testing.T) {
	clear(policy.Claim.From())
	assert.True(t, policy.Claim.AppliesTo(policy.Dead))
}

func TestInFlight(t *testing.T) {
	assert.Equal(t, []dlqv1.State{policy.Sending, policy.InDoubt, policy.Sent}, statesWhere(policy.InFlight))
}
