package store

import (
	"context"
	"errors"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/seal"
	"github.com/dlq-gateway/dlq/internal/timing"
)

// Each running replica of a PostgreSQL store keeps a row in the table replicas. So a new key
// is used only once all have it, and an erasure can wait until all have heard of it.
// A SQLite store has one process, and leaves the table empty.

const (
	// replicaPoll is how often a replica looks for erasures and changes of key.
	replicaPoll  = 500 * time.Millisecond
	leaveTimeout = 2 * time.Second
)

// replica is this process's part in that. keyring.changing guards it.
type replica struct {
	// life is how long a row stays valid.
	life      time.Duration
	announced time.Time
	erasures  int64
	// forgetters drop what this process remembers of messages.
	forgetters []func(routes ...int64)
}

func (s *Store) join(ctx context.Context, options Options) error {
	s.replica.life = options.Lease
	r := s.reader(ctx)
	r.row("SELECT erasures FROM store", nil, &s.replica.erasures)
	if r.err != nil {
		return r.err
	}
	return s.SetKeys(ctx, options.Keys)
}

func (s *Store) leave() {
	if s.Shared() {
		ctx, cancel := context.WithTimeout(context.Background(), leaveTimeout)
		defer cancel()
		// If this fails, the row expires.
		s.engine.reader(ctx).exec("DELETE FROM replicas WHERE id = ?", s.engine.holder())
	}
}

// SetKeys gives this replica its encryption keys. If the store needs one that is not among
// them, it returns ErrMissingKey and changes nothing.
func (s *Store) SetKeys(ctx context.Context, keys seal.Ring) error {
	s.keys.changing.Lock()
	defer s.keys.changing.Unlock()
	before := s.keys.configured()
	s.keys.configure(keys)
	err := s.WriteEvenIfFull(ctx, s.housekeeping, func(tx *Tx) error {
		if _, err := parseKeyState(tx.Route.keyState, keys); err != nil {
			return err
		}
		tx.exec("DELETE FROM replicas WHERE expire_time < ?", int64(tx.clock.Add(-time.Hour)))
		s.announce(tx.session)
		s.switchKey(tx)
		return nil
	})
	if err != nil {
		s.keys.configure(before)
		return err
	}
	s.keys.missing.Store(nil)
	return nil
}

// announce writes this replica's row.
func (s *Store) announce(conn *session) {
	if !s.Shared() {
		return
	}
	conn.exec(`INSERT INTO replicas (id, first_key, erasures, expire_time) VALUES (?, ?, ?, {now} + ?)
		ON CONFLICT (id) DO UPDATE SET first_key = excluded.first_key, erasures = excluded.erasures, expire_time = excluded.expire_time`,
		s.engine.holder(), firstKey(s.keys.configured()).ID(), s.replica.erasures, s.replica.life.Microseconds())
	if conn.err == nil {
		s.replica.announced = time.Now()
	}
}

// disagreeing counts the running replicas whose first key is another.
func (s *session) disagreeing(key *seal.Key) (replicas int64) {
	s.row("SELECT count(*) FROM replicas WHERE first_key <> ? AND expire_time > {now}", args(key.ID()), &replicas)
	return replicas
}

// switchKey makes this replica's first key the current one, if every replica agrees. tx is on the housekeeping row.
func (s *Store) switchKey(tx *Tx) {
	wanted := firstKey(s.keys.configured())
	if wanted != nil && wanted != tx.keyState.current && tx.disagreeing(wanted) == 0 {
		state := tx.keyState.switchedTo(wanted)
		// A store with no route yet has nothing to rewrite.
		if !tx.row("SELECT id FROM routes WHERE name <> ? LIMIT 1", args(Housekeeping), new(int64)) {
			state.old = nil
		}
		tx.setKeyState(state, "encryption.start")
	}
}

// setKeyState locks every route, so each write lies wholly before or after the change.
func (tx *Tx) setKeyState(state keyState, action string) {
	tx.exec("UPDATE routes SET key_state = ?", state.String())
	tx.exec("UPDATE store SET rewrite_percent = 0, rewrite_problem = ''")
	tx.keyState = state
	tx.exec(`INSERT INTO audit (route, time, actor, action, target, letters, note, detail)
		SELECT id, ?, 'gateway', ?, '', 0, '', ? FROM routes WHERE name <> ?`,
		int64(tx.Now), action, tx.sealText("key "+state.current.ID()), Housekeeping)
}

// OnErasure adds a function that drops what this process remembers of some routes' messages. It runs
// for the erasures of every replica, before they return.
func (s *Store) OnErasure(forget func(routes ...int64)) {
	s.keys.changing.Lock()
	defer s.keys.changing.Unlock()
	s.replica.forgetters = append(s.replica.forgetters, forget)
}

// Attend keeps this replica known to the others, until the context ends.
func (s *Store) Attend(ctx context.Context) {
	for s.Shared() && timing.Sleep(ctx, min(replicaPoll, s.replica.life/4)) {
		// After a failure the row may expire. This replica still writes nothing with the wrong key.
		_ = s.catchUp(ctx)
	}
}

// catchUp applies the erasures that this replica has not seen, and renews its row.
func (s *Store) catchUp(ctx context.Context) error {
	s.keys.changing.Lock()
	defer s.keys.changing.Unlock()
	var erasures int64
	var state string
	r := s.engine.reader(ctx)
	r.row("SELECT erasures, (SELECT key_state FROM routes WHERE id = ?) FROM store", args(s.housekeeping), &erasures, &state)
	if r.err != nil {
		return r.err
	}
	if _, err := parseKeyState(state, s.keys.ring()); errors.Is(err, ErrMissingKey) {
		s.keys.missing.Store(&err)
	} else {
		s.keys.missing.Store(nil)
	}
	if erasures != s.replica.erasures {
		routes := r.ints("SELECT id FROM routes WHERE last_erasure > ?", s.replica.erasures)
		if r.err != nil {
			return r.err
		}
		for _, forget := range s.replica.forgetters {
			forget(routes...)
		}
		s.replica.erasures, s.replica.announced = erasures, time.Time{}
	}
	if time.Since(s.replica.announced) >= s.replica.life/4 {
		s.announce(r)
	}
	return r.err
}

// AnnounceErasure returns once every running replica has dropped what it remembers of the routes' messages.
// A silent replica is waited for until its row expires.
func (s *Store) AnnounceErasure(ctx context.Context, routes []int64) error {
	var erasures int64
	err := s.WriteEvenIfFull(ctx, s.housekeeping, func(tx *Tx) error {
		tx.row("UPDATE store SET erasures = erasures + 1 RETURNING erasures", nil, &erasures)
		tx.exec("UPDATE routes SET last_erasure = ? WHERE id {in ints}", erasures, routes)
		return nil
	})
	if err != nil {
		return err
	}
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	r := s.reader(ctx)
	for r.row("SELECT 1 FROM replicas WHERE erasures < ? AND expire_time > {now} LIMIT 1", args(erasures), new(int64)) {
		if !timing.Sleep(ctx, replicaPoll/10) {
			return ctx.Err()
		}
	}
	return r.err
}
