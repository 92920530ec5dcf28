package store

import (
	"context"
	"time"
)

const (
	// mailLife is how long mail stays when both its sender and its recipient have died.
	mailLife = time.Minute
	// replicaLife is how long a replica's row stays after its last renewal ran out.
	replicaLife = time.Hour
)

// Mail is a call or an answer for another replica. Each method here is one statement that
// locks no route, so it works through a pooler and waits for no other write.
type Mail struct {
	ID   string
	Body []byte
}

// Presence is what the store knows about a replica.
type Presence int

const (
	// Absent says that the replica has stopped, or never ran.
	Absent Presence = iota
	// Silent says that it did not renew its row in time.
	Silent
	// Alive says that it did.
	Alive
)

// Shared says whether several replicas can have this store open.
func (s *Store) Shared() bool { return s.dialect == postgresDialect }

// RenewReplica says that a replica is alive for one more period.
func (s *Store) RenewReplica(ctx context.Context, address string, period time.Duration) error {
	r := s.reader(ctx)
	r.exec(`INSERT INTO mailboxes (address, alive_until) VALUES (?, {now} + ?)
		ON CONFLICT (address) DO UPDATE SET alive_until = excluded.alive_until`, address, period.Microseconds())
	return r.err
}

// RemoveReplica says that a replica has stopped.
func (s *Store) RemoveReplica(ctx context.Context, address string) error {
	r := s.reader(ctx)
	r.exec("DELETE FROM mailboxes WHERE address = ?", address)
	return r.err
}

// FindReplica returns the presence of the replica with an address.
func (s *Store) FindReplica(ctx context.Context, address string) (Presence, error) {
	var alive bool
	r := s.reader(ctx)
	switch found := r.row("SELECT alive_until > {now} FROM mailboxes WHERE address = ?", args(address), &alive); {
	case !found:
		return Absent, r.err
	case !alive:
		return Silent, r.err
	}
	return Alive, r.err
}

// PostMail leaves mail for a replica.
func (s *Store) PostMail(ctx context.Context, recipient string, mail Mail) error {
	r := s.reader(ctx)
	r.exec("INSERT INTO mail (recipient, id, expire_time, body) VALUES (?, ?, {now} + ?, ?)", recipient, mail.ID, mailLife.Microseconds(), mail.Body)
	return r.err
}

// TakeMail deletes and returns some of a replica's mail.
func (s *Store) TakeMail(ctx context.Context, recipient string, limit int) (taken []Mail, err error) {
	var mail Mail
	r := s.reader(ctx)
	r.each("DELETE FROM mail WHERE recipient = ? AND id IN (SELECT id FROM mail WHERE recipient = ? LIMIT ?) RETURNING id, body",
		args(recipient, recipient, limit), args(&mail.ID, &mail.Body), func() { taken = append(taken, mail) })
	if r.err != nil {
		// The deletion may have been rolled back, and its sender may then withdraw the mail.
		return nil, r.err
	}
	return taken, nil
}

// WithdrawMail deletes mail, and says whether it was still there. If so, its recipient never sees it.
func (s *Store) WithdrawMail(ctx context.Context, recipient, id string) (bool, error) {
	r := s.reader(ctx)
	deleted := r.exec("DELETE FROM mail WHERE recipient = ? AND id = ?", recipient, id)
	return deleted > 0, r.err
}

// ForgetMail deletes what replicas left behind when they died.
func (s *Store) ForgetMail(ctx context.Context) error {
	r := s.reader(ctx)
	r.exec("DELETE FROM mail WHERE expire_time < {now}")
	r.exec("DELETE FROM mailboxes WHERE alive_until < {now} - ?", replicaLife.Microseconds())
	return r.err
}
