package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/seal"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	// rowsPercent is the share of the progress that rows stand for. Objects and compaction are the rest.
	rowsPercent = 90
	// maxRewriteWait bounds the wait after a rewrite has failed.
	maxRewriteWait = time.Minute
)

var errKeyChanged = errors.New("the encryption key changed again")

// Encryption says where encryption stands, as this replica sees it.
func (s *Store) Encryption(ctx context.Context) (*dlqv1.GetEncryptionResponse, error) {
	status := &dlqv1.GetEncryptionResponse{}
	var holdUp string
	look := s.newTx(s.reader(ctx), s.housekeeping, true)
	look.row("SELECT rewrite_percent, rewrite_problem FROM store", nil, &status.PercentDone, &holdUp)
	state, wanted := look.keyState, firstKey(s.keys.configured())
	for _, key := range s.keys.configured() {
		status.Keys = append(status.Keys, &dlqv1.EncryptionKey{Id: key.ID(), Current: key == state.current, Needed: state.needs(key)})
	}
	others := look.disagreeing(wanted)
	switch {
	case wanted == nil && others == 0:
		status.State, status.Detail = dlqv1.EncryptionState_ENCRYPTION_STATE_OFF, "Nothing is encrypted. Set encryption.keys to turn it on."
	case wanted != state.current || others > 0:
		status.State, status.PercentDone = dlqv1.EncryptionState_ENCRYPTION_STATE_WAITING, 0
		status.Detail = "Waiting until every running replica has the same first key. Keep every key."
	case state.rewriting():
		status.State, status.Detail = dlqv1.EncryptionState_ENCRYPTION_STATE_REWRITING, "New data uses the first key. Older data is being rewritten. Keep every key."
		if holdUp != "" {
			status.Detail += " This is held up: " + holdUp
		}
	default:
		status.State, status.Detail, status.PercentDone = dlqv1.EncryptionState_ENCRYPTION_STATE_ENCRYPTED, "All data uses the first key.", 100
		if len(status.Keys) > 1 {
			status.Detail += " The others can go, unless a backup needs them."
		}
	}
	return status, look.err
}

// Reencrypter brings all stored data to the first key. One goroutine of one replica uses it.
type Reencrypter struct {
	store *Store
	// state is the key state that the other fields are about.
	state    string
	rowsDone bool
	// A failed try is repeated after wait, at nextTry.
	wait    time.Duration
	nextTry time.Time
	failure error
}

// NewReencrypter returns a Reencrypter.
func (s *Store) NewReencrypter() *Reencrypter { return &Reencrypter{store: s} }

// Run does whatever a change of key still needs, and says whether it has just finished one.
func (e *Reencrypter) Run(ctx context.Context) (finished bool, err error) {
	s := e.store
	look := s.newTx(s.reader(ctx), s.housekeeping, true)
	if wanted := firstKey(s.keys.configured()); wanted != nil && wanted != look.keyState.current && look.err == nil {
		err := s.Write(ctx, s.housekeeping, func(tx *Tx) error {
			s.switchKey(tx)
			return nil
		})
		look = s.newTx(s.reader(ctx), s.housekeeping, true)
		look.fail(err)
	}
	if look.err != nil || !look.keyState.rewriting() {
		return false, look.err
	}
	if e.state != look.Route.keyState {
		*e = Reencrypter{store: s, state: look.Route.keyState}
	}
	if time.Now().Before(e.nextTry) {
		return false, e.failure
	}
	err = e.rewriteAll(ctx, look.keyState.current)
	if errors.Is(err, errKeyChanged) {
		return false, nil
	}
	if err != nil {
		e.wait = min(max(2*e.wait, time.Second), maxRewriteWait)
		e.failure, e.nextTry = err, time.Now().Add(e.wait)
		e.report(ctx, "rewrite_problem", envelope.Text(holdUpOf(err), maxDetail))
	}
	return err == nil, err
}

// holdUpOf leaves out the database's own words, which can name hosts and files.
func holdUpOf(err error) string {
	if errors.Is(err, ErrUnavailable) {
		return "the store or a bucket is unavailable; the gateway's log has the cause."
	}
	return err.Error() + "."
}

// rewriteAll drops the old keys last, so that a crash before that only starts it again.
func (e *Reencrypter) rewriteAll(ctx context.Context, key *seal.Key) error {
	if !e.rowsDone {
		if err := e.rewriteRows(ctx); err != nil {
			return err
		}
		e.rowsDone = true
	}
	if err := e.store.rewriteObjects(ctx, key); err != nil {
		return err
	}
	if err := e.store.Compact(); err != nil {
		return err
	}
	return e.write(ctx, func(tx *Tx) {
		tx.setKeyState(keyState{changes: tx.keyState.changes, current: key}, "encryption.finish")
	})
}

func (e *Reencrypter) rewriteRows(ctx context.Context) error {
	var total, done, percent int64
	r := e.store.reader(ctx)
	for _, table := range privateTables {
		var rows int64
		where, values := rewrite{table: table, columns: table.columns()}.scope("TRUE", nil)
		r.row("SELECT count(*) FROM "+table.name+" WHERE "+where, values, &rows)
		total += rows
	}
	if r.err != nil {
		return r.err
	}
	var reported time.Time
	for _, table := range privateTables {
		err := rewrite{table: table, columns: table.columns()}.run(ctx, e.store, func(rows int) {
			done += int64(rows)
			if now := rowsPercent * done / max(total, done); now > percent && time.Since(reported) > time.Second {
				percent, reported = now, time.Now()
				e.report(ctx, "rewrite_percent", percent)
			}
		})
		if err != nil {
			return fmt.Errorf("rewrite the table %s: %w", table.name, err)
		}
	}
	return e.write(ctx, func(tx *Tx) { tx.exec("UPDATE store SET rewrite_percent = ?, rewrite_problem = ''", rowsPercent) })
}

// report is only for people to read, so it may fail.
func (e *Reencrypter) report(ctx context.Context, column string, value any) {
	_ = e.write(ctx, func(tx *Tx) { tx.exec("UPDATE store SET "+column+" = ?", value) })
}

func (e *Reencrypter) write(ctx context.Context, change func(*Tx)) error {
	return e.store.Write(ctx, e.store.housekeeping, func(tx *Tx) error {
		if tx.Route.keyState != e.state {
			return errKeyChanged
		}
		change(tx)
		return nil
	})
}
