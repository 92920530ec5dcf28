package bulk

import (
	"context"
	"errors"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
)

// batchSize is how many letters one commit changes, so that other writes get their turn.
const batchSize = 1000

// Run applies one verb to many letters of a route, over several commits. They share one audit entry.
type Run struct {
	Store *store.Store
	Route int64
	Verb  Verb
	// Note goes into each letter's history.
	Note string
	// Audit is the entry to write. Its count is filled in.
	Audit store.Action
	// Choose says which of the loaded letters to change. It runs with the route
	// locked, because a letter can move after it was selected.
	Choose func(*store.Tx, []*store.Letter) []*store.Letter
	// RequestKey, if set, makes all runs with that key share one audit entry and one count.
	// Such a run calls Commit only once.
	RequestKey []byte

	// Changed counts the letters changed so far.
	Changed int64
	entry   int64
	limit   int
}

// Open writes the audit entry now. Without it, a run that changes no letter has none.
func (r *Run) Open(ctx context.Context) error {
	return r.Store.WriteEvenIfFull(ctx, r.Route, func(tx *store.Tx) error {
		if r.RequestKey == nil {
			r.entry = tx.Audit(r.Audit)
		} else if tx.Request(r.RequestKey).Entry == 0 {
			tx.SaveRequest(r.RequestKey, tx.Audit(r.Audit), false)
		}
		return nil
	})
}

// Commit changes letters, in the order given. It works on a full disk too, with smaller commits if need be.
func (r *Run) Commit(ctx context.Context, ids []int64) error {
	if r.limit == 0 {
		r.limit = batchSize
	}
	for len(ids) > 0 {
		n := min(len(ids), r.limit)
		switch err := r.commitBatch(ctx, ids[:n], n == len(ids)); {
		case err == nil:
			ids = ids[n:]
		case errors.Is(err, store.ErrFull) && n > 1:
			r.limit = n / 2
		default:
			return err
		}
	}
	return nil
}

func (r *Run) commitBatch(ctx context.Context, ids []int64, last bool) error {
	var progress store.Request
	err := r.Store.WriteEvenIfFull(ctx, r.Route, func(tx *store.Tx) error {
		tx.Load(ids)
		var letters []*store.Letter
		for _, id := range ids {
			if l := tx.Letter(id); l != nil {
				letters = append(letters, l)
			}
		}
		letters = r.Choose(tx, letters)
		Change(tx, letters, r.Verb, r.Audit.Actor, r.Note)
		progress = r.record(tx, int64(len(letters)), last)
		return nil
	})
	if err == nil {
		r.Changed, r.entry = progress.Letters, progress.Entry
	}
	return err
}

// record adds one commit's letters to the audit entry, and returns the progress so far.
func (r *Run) record(tx *store.Tx, changed int64, last bool) store.Request {
	progress := store.Request{Entry: r.entry, Letters: r.Changed}
	if r.RequestKey != nil {
		progress = tx.Request(r.RequestKey)
	}
	progress.Letters += changed
	if progress.Entry != 0 {
		tx.AuditMore(progress.Entry, changed)
	} else if changed > 0 {
		action := r.Audit
		action.Letters = changed
		progress.Entry = tx.Audit(action)
	}
	if r.RequestKey != nil && progress.Entry != 0 {
		tx.SaveRequest(r.RequestKey, progress.Entry, progress.Finished || last)
	}
	return progress
}
