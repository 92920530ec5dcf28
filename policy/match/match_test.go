package match_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/match"
)

var (
	payload, otherPayload = identity.DigestOf([]byte("a")), identity.DigestOf([]byte("b"))

	firstSend   = &lifecycle.Send{Letter: 1, Number: 1, Digest: payload, Destination: "orders"}
	foreignSend = &lifecycle.Send{Letter: 8, Number: 1, Digest: payload, Destination: "orders"}
	handedOver  = &lifecycle.Send{Letter: 9, Number: 1, Digest: payload, Destination: "orders", Flags: lifecycle.Handover}
)

// known has letter 1 of this route, which was reported from position 7 and then sent once.
// Letters 8 and 9 are another route's, and letter 5 was purged.
func known(state dlqv1.State) match.Known {
	proof := identity.ProofOf(payload, nil)
	return match.Known{
		Sightings: map[string][]match.Sighting{
			"request":    {{Letter: 1, Proof: proof}},
			"position 7": {{Letter: 1, Proof: proof}},
			"position 3": {{Letter: 5, Proof: proof}},
			"content":    {{Letter: 1, Send: 1}},
		},
		Sends: lifecycle.Sends{1: {firstSend}, 8: {foreignSend}, 9: {handedOver}},
		Status: func(letter int64) *lifecycle.Status {
			return map[int64]*lifecycle.Status{1: {State: state, Send: 1}}[letter]
		},
	}
}

func TestFind(t *testing.T) {
	marker := func(letter int64) identity.Marker { return identity.Marker{Letter: letter, Send: 1} }
	original, send := match.Match{Letter: 1}, match.Match{Letter: 1, Send: firstSend}
	for name, tt := range map[string]struct {
		clues match.Clues
		dead  bool
		want  match.Match
	}{
		"nothing known":                       {},
		"the same position":                   {clues: match.Clues{Origin: "position 7"}, want: original},
		"the same position, another payload":  {clues: match.Clues{Origin: "position 7", Digest: otherPayload}},
		"the position of a purged letter":     {clues: match.Clues{Origin: "position 3"}},
		"a repeated report":                   {clues: match.Clues{Entry: "request", Reported: true}, want: match.Match{Letter: 1, Repeat: true}},
		"a marker":                            {clues: match.Clues{Marker: marker(1)}, want: send},
		"a marker and the first request id":   {clues: match.Clues{Marker: marker(1), Entry: "request"}, want: send},
		"a marker on another payload":         {clues: match.Clues{Marker: marker(1), Digest: otherPayload}},
		"the request id from a new position":  {clues: match.Clues{Entry: "request", Reported: true, Origin: "position 9"}, want: send},
		"the same, with no send out":          {clues: match.Clues{Entry: "request", Reported: true, Origin: "position 9"}, dead: true, want: match.Match{Letter: 1, Repeat: true}},
		"another route's send":                {clues: match.Clues{Marker: marker(8), Address: "orders"}, want: match.Match{ForAnotherRoute: true}},
		"another route's send, passed on":     {clues: match.Clues{Marker: marker(8), Address: "invoices"}},
		"another route's send, meant for any": {clues: match.Clues{Marker: marker(9), Address: "orders"}},
		"the content of a send that is out":   {clues: match.Clues{Content: []string{"content"}}, want: send},
		"the content of a send that is back":  {clues: match.Clues{Content: []string{"content"}}, dead: true},
	} {
		state := dlqv1.State_STATE_SENT
		if tt.dead {
			state = dlqv1.State_STATE_DEAD
		}
		tt.clues.Digest = cmp.Or(tt.clues.Digest, payload)
		tt.clues.OriginProof = identity.ProofOf(tt.clues.Digest, nil)
		assert.Equal(t, tt.want, known(state).Find(tt.clues), name)
	}
}

func TestNewcomerIsFlaggedUnlessItIsKnownToDiffer(t *testing.T) {
	for name, tt := range map[string]struct {
		newcomer match.Newcomer
		flagged  bool
	}{
		"alone":                          {match.Newcomer{Anonymous: true}, false},
		"the same key at two positions":  {match.Newcomer{Position: 2, SameKey: &match.Twin{Position: 1}}, false},
		"the same key, and one was sent": {match.Newcomer{Position: 2, SameKey: &match.Twin{Position: 1, Sent: true}}, true},
		"the same key with no position":  {match.Newcomer{SameKey: &match.Twin{Position: 1}}, true},
		"two identified messages":        {match.Newcomer{IdentifiedTwin: true}, false},
		"identified, after an anonymous": {match.Newcomer{AnonymousTwin: true}, true},
		"anonymous, after an identified": {match.Newcomer{Anonymous: true, IdentifiedTwin: true}, true},
	} {
		assert.Equal(t, tt.flagged, tt.newcomer.Flags().Has(lifecycle.PossibleDuplicate), name)
	}
	assert.True(t, match.Clues{Entry: "request", Reported: true}.Anonymous(""))
	assert.False(t, match.Clues{Entry: "queue entry"}.Anonymous(""))
	assert.False(t, match.Clues{}.Anonymous("id"))
}
