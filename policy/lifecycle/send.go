package lifecycle

import (
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// Send is one delivery of a letter, recorded before it is published. The broker
// confirmed it unless the letter is still SENDING or its history says otherwise.
type Send struct {
	Letter, Number, Route int64
	// Job is zero for the ladder. Item is zero if the job is not in this store.
	Job, Item int64
	ClaimTime policy.Instant
	// DedupUntil is when the destination forgets the send's dedup id.
	DedupUntil  policy.Instant
	Flags       SendFlags
	Digest      identity.Digest
	Destination string
	// Resends counts how often it was published again outside the dedup window.
	Resends int64
}

// SendFlags are facts about a send. Their values are stored.
type SendFlags int64

const (
	// Forced says that a person overrode a check that screening would repeat.
	Forced SendFlags = 1 << iota
	// Handover says that the send is meant for whichever route reads its destination.
	Handover
	// Elsewhere says that the route's own consumer will not get it, and so cannot complete it.
	Elsewhere
	// DedupByClaim says that the dedup id has the time of the claim. Without it, as in
	// stores of format 1, the id has the time of the letter's creation.
	DedupByClaim
)

// Has says whether a flag is set.
func (f SendFlags) Has(flag SendFlags) bool { return f&flag != 0 }

// number is zero for nil, which stands for the original message.
func (s *Send) number() int64 {
	if s == nil {
		return 0
	}
	return s.Number
}

// Stamps returns the send's marker and dedup id. They are the same each time it is published.
func (s *Send) Stamps(storeID string, letterCreated policy.Instant) (marker, dedupID string) {
	m := identity.Marker{Store: storeID, Letter: s.Letter, Send: s.Number}
	if s.Flags.Has(DedupByClaim) {
		return m.String(), m.DedupID(int64(s.ClaimTime))
	}
	return m.String(), m.DedupID(int64(letterCreated))
}

// Sends are the sends of some letters, oldest first.
type Sends map[int64][]*Send

// Get returns one send, or nil.
func (s Sends) Get(letter, number int64) *Send {
	for _, send := range s[letter] {
		if send.Number == number {
			return send
		}
	}
	return nil
}
