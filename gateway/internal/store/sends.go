package store

import (
	"context"
	"database/sql"

	"github.com/dlq-gateway/dlq/policy/identity"
)

// Send is one delivery of a letter, recorded before it is published. The broker
// confirmed it unless the letter is still SENDING or its history says otherwise.
type Send struct {
	Letter, Number, Route int64
	// Job is zero for the ladder. Item is zero if the job is not in this store.
	Job, Item int64
	ClaimTime Instant
	// DedupUntil is when the destination forgets the send's dedup id.
	DedupUntil  Instant
	Flags       SendFlags
	Digest      identity.Digest
	Destination string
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
)

// Has says whether a flag is set.
func (f SendFlags) Has(flag SendFlags) bool { return f&flag != 0 }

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

const sendColumns = "letter, send, route, job, item, claim_time, dedup_until, flags, digest, destination"

// AddSend records a send of one of the route's letters.
func (tx *Tx) AddSend(s *Send) {
	s.Route = tx.Route.ID
	tx.sends = append(tx.sends, s.Letter, s.Number, s.Route, s.Job, s.Item, int64(s.ClaimTime), int64(s.DedupUntil),
		int64(s.Flags), s.Digest[:], s.Destination)
}

// DropSend forgets a send that never left.
func (tx *Tx) DropSend(s *Send) {
	tx.exec("DELETE FROM sends WHERE letter = ? AND send = ?", s.Letter, s.Number)
	tx.exec("DELETE FROM sightings WHERE letter = ? AND send = ? AND later", s.Letter, s.Number)
}

// Sends returns the sends of letters of any route.
func (tx *Tx) Sends(ids []int64) Sends { return tx.sendsOf(ids) }

// Sends returns the sends of letters of any route.
func (s *Store) Sends(ctx context.Context, ids []int64) (Sends, error) {
	r := s.reader(ctx)
	sends := r.sendsOf(ids)
	return sends, r.err
}

func (s *session) sendsOf(ids []int64) Sends {
	sends := Sends{}
	if len(ids) == 0 {
		return sends
	}
	var row Send
	var digest sql.RawBytes
	dest := args(&row.Letter, &row.Number, &row.Route, &row.Job, &row.Item, &row.ClaimTime, &row.DedupUntil, &row.Flags,
		&digest, &row.Destination)
	s.each("SELECT "+sendColumns+" FROM sends WHERE letter {in ints} ORDER BY letter, send", args(ids), dest, func() {
		send := row
		copy(send.Digest[:], digest)
		sends[send.Letter] = append(sends[send.Letter], &send)
	})
	return sends
}
