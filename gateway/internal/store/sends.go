package store

import (
	"context"
	"database/sql"

	"github.com/dlq-gateway/dlq/policy/lifecycle"
)

const sendColumns = "letter, send, route, job, item, claim_time, dedup_until, flags, digest, destination"

// AddSend records a send of one of the route's letters.
func (tx *Tx) AddSend(s *lifecycle.Send) {
	s.Route = tx.Route.ID
	if tx.sends == nil {
		// Most of the loaded letters will follow.
		tx.sends = make([]any, 0, 10*len(tx.tracked))
	}
	tx.sends = append(tx.sends, s.Letter, s.Number, s.Route, s.Job, s.Item, int64(s.ClaimTime), int64(s.DedupUntil),
		int64(s.Flags), tx.storedDigest(&s.Digest), tx.sealText(s.Destination))
}

// CountResends adds one to Resends in the latest send of each letter.
func (tx *Tx) CountResends(letters []int64) {
	if len(letters) > 0 {
		tx.exec(`UPDATE sends SET resends = resends + 1
			WHERE letter {in ints} AND send = (SELECT l.send FROM letters l WHERE l.id = sends.letter)`, letters)
	}
}

// DropSend forgets a send that never left.
func (tx *Tx) DropSend(s *lifecycle.Send) {
	tx.exec("DELETE FROM sends WHERE letter = ? AND send = ?", s.Letter, s.Number)
	tx.exec("DELETE FROM sightings WHERE letter = ? AND send = ? AND later", s.Letter, s.Number)
}

// Sends returns the sends of letters of any route.
func (tx *Tx) Sends(ids []int64) lifecycle.Sends { return tx.sendsOf(ids) }

// Sends returns the sends of letters of any route.
func (s *Store) Sends(ctx context.Context, ids []int64) (lifecycle.Sends, error) {
	r := s.reader(ctx)
	sends := r.sendsOf(ids)
	return sends, r.err
}

func (s *session) sendsOf(ids []int64) lifecycle.Sends {
	sends := lifecycle.Sends{}
	if len(ids) == 0 {
		return sends
	}
	var row lifecycle.Send
	var digest sql.RawBytes
	dest := args(&row.Letter, &row.Number, &row.Route, &row.Job, &row.Item, &row.ClaimTime, &row.DedupUntil, &row.Flags,
		&digest, &row.Destination, &row.Resends)
	s.each("SELECT "+sendColumns+", resends FROM sends WHERE letter {in ints} ORDER BY letter, send", args(ids), dest, func() {
		send := row
		send.Digest, send.Destination = s.openDigest(digest), s.openText(row.Destination)
		sends[send.Letter] = append(sends[send.Letter], &send)
	})
	return sends
}
