package store

import (
	"context"
	"time"

	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
)

// maxSignIns bounds one person's sessions. A new one ends the oldest.
const maxSignIns = 200

// SignIn is a row of sessions. It belongs to no route, so write it under the Housekeeping row.
type SignIn struct {
	ID         string
	ExpireTime policy.Instant
	// Version grows each time that Data is replaced.
	Version int64
	// Data is encrypted by the caller.
	Data []byte
}

// CreateSignIn adds a session, and deletes those that have expired.
func (tx *Tx) CreateSignIn(person string, s SignIn) {
	person = envelope.Text(person, maxDetail)
	tx.exec("DELETE FROM sessions WHERE expire_time <= ?", int64(tx.Now))
	tx.exec("DELETE FROM sessions WHERE person = ? AND id NOT IN (SELECT id FROM sessions WHERE person = ? ORDER BY create_time DESC LIMIT ?)",
		person, person, maxSignIns-1)
	tx.exec("INSERT INTO sessions (id, person, create_time, expire_time, version, renew_until, data) VALUES (?, ?, ?, ?, 0, 0, ?)",
		s.ID, person, int64(tx.Now), int64(s.ExpireTime), s.Data)
}

// SignIn returns a session, or nil if there is none or it has expired.
func (s *Store) SignIn(ctx context.Context, id string) (*SignIn, error) {
	r := s.reader(ctx)
	found := &SignIn{ID: id}
	if !r.row("SELECT expire_time, version, data FROM sessions WHERE id = ? AND expire_time > ?", args(id, int64(Now())),
		&found.ExpireTime, &found.Version, &found.Data) {
		return nil, r.err
	}
	return found, r.err
}

// ClaimRenewal reserves the right to renew this version of a session, for a time. It returns
// false if another caller has that right, or the session has changed.
func (tx *Tx) ClaimRenewal(s *SignIn, limit time.Duration) bool {
	return tx.exec("UPDATE sessions SET renew_until = ? WHERE id = ? AND version = ? AND renew_until <= ?",
		int64(tx.clock.Add(limit)), s.ID, s.Version, int64(tx.clock)) > 0
}

// SaveRenewal replaces the data of this version of a session, and ends the claim on it.
func (tx *Tx) SaveRenewal(s *SignIn, data []byte) {
	tx.exec("UPDATE sessions SET data = ?, version = version + 1, renew_until = 0 WHERE id = ? AND version = ?", data, s.ID, s.Version)
}

// DeleteSignIn ends a session, and returns false if it had already ended.
func (tx *Tx) DeleteSignIn(id string) bool {
	return tx.exec("DELETE FROM sessions WHERE id = ?", id) > 0
}
