package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// keyBatch is how many completions or marks an erasure reads at once.
const keyBatch = 2000

// Erase is Purge for letters in any state. It also deletes the completions and marks
// of their keys, unless another letter needs them.
func (tx *Tx) Erase(letters []*Letter) {
	businessKeys, orderKeys := map[string]bool{}, map[string]bool{}
	var sending []*Letter
	for _, l := range letters {
		businessKeys[l.BusinessKey], orderKeys[l.OrderKey] = true, true
		if l.State == dlqv1.State_STATE_SENDING {
			sending = append(sending, l)
		}
	}
	delete(businessKeys, "")
	delete(orderKeys, "")
	sends := tx.Sends(IDs(sending))
	for _, l := range sending {
		// The broker's answer will find no letter, so the job cannot know how the send ended.
		if send := sends.Get(l.ID, l.Send); send != nil {
			tx.SetResult(send.Job, send.Item, Result{State: itemInDoubt}, "")
		}
	}
	tx.Purge(letters)

	var stored sql.RawBytes
	forms := tx.keyForms(slices.Collect(maps.Keys(businessKeys)))
	tx.each("SELECT DISTINCT business_key FROM letters WHERE "+withKeys, args(tx.keyHashes(forms), tx.Route.ID, forms), args(&stored),
		func() { delete(businessKeys, tx.openKey(stored)) })
	for key := range tx.Queues(slices.Collect(maps.Keys(orderKeys))) {
		delete(orderKeys, key)
	}
	tx.deleteKeys("completions", "business_key", slices.Collect(maps.Keys(businessKeys)))
	tx.deleteKeys("marks", "order_key", slices.Collect(maps.Keys(orderKeys)))
}

func (tx *Tx) deleteKeys(table, column string, keys []string) {
	tx.exec("DELETE FROM "+table+" WHERE route = ? AND "+column+" {in keys}", tx.Route.ID, tx.keyForms(keys))
}

// EraseKeys deletes the route's completions and marks whose key passes a test. Healthy messages leave these too.
func (s *Store) EraseKeys(ctx context.Context, route int64, erase func(key string) bool) error {
	r := s.reader(ctx)
	for table, column := range map[string]string{"completions": "business_key", "marks": "order_key"} {
		for after, more := []byte{}, true; more && r.err == nil; {
			var keys []string
			more = false
			r.each("SELECT "+column+" FROM "+table+" WHERE route = ? AND "+column+" > ? ORDER BY "+column+" LIMIT ?",
				args(route, after, keyBatch), args(&after), func() {
					more = true
					if key := r.openKey(after); erase(key) {
						keys = append(keys, key)
					}
				})
			if len(keys) > 0 {
				r.fail(s.WriteEvenIfFull(ctx, route, func(tx *Tx) error {
					tx.deleteKeys(table, column, keys)
					return nil
				}))
			}
		}
	}
	return r.err
}

// EraseLeftovers deletes what the route's jobs and groups say about letters that are gone, and unfinished imports.
func (tx *Tx) EraseLeftovers() {
	tx.exec(`DELETE FROM item_details WHERE job IN (SELECT id FROM jobs WHERE route = ?)
		AND NOT EXISTS (SELECT 1 FROM letters WHERE id = item_details.letter)`, tx.Route.ID)
	tx.exec("DELETE FROM import_parts WHERE route = ?", tx.Route.ID)
	tx.forgetGroups()
}

// EraseObjects returns nil once the objects of deleted letters are gone from their buckets.
func (s *Store) EraseObjects(ctx context.Context) error {
	inUse, err := s.inUse(ctx)
	if err != nil {
		return err
	}
	if inUse {
		return s.DeleteOrphans(ctx, s.housekeeping)
	}
	r := s.reader(ctx)
	if r.row("SELECT 1 FROM orphans LIMIT 1", nil, new(int64)) {
		return problem.New(problem.FailedPrecondition, "a restored copy deletes nothing from a bucket until one of its routes is resumed")
	}
	return r.err
}
