package store

import (
	"context"
	"time"

	"github.com/dlq-gateway/dlq/policy"
)

// activityAge is how long failures over time are kept.
const activityAge = 8 * 24 * time.Hour

// Purge deletes letters that this Tx has loaded and not changed.
func (tx *Tx) Purge(letters []*Letter) {
	if len(letters) == 0 {
		return
	}
	ids := IDs(letters)
	tx.exec("INSERT INTO orphans (pointer) SELECT pointer FROM contents WHERE letter {in ints} AND pointer IS NOT NULL", ids)
	tx.deleteSightings(ids)
	tx.unindexKeys(ids)
	tx.Route.Version++
	for _, table := range []string{"contents", "events", "sends"} {
		tx.exec("DELETE FROM "+table+" WHERE letter {in ints}", ids)
	}
	tx.Route.Purged += tx.exec("DELETE FROM letters WHERE id {in ints}", ids)
	for _, l := range letters {
		tx.count(l.stored, -1, -l.storedBytes())
		delete(tx.byID, l.ID)
		if l.OrderKey != "" {
			tx.vacatedKeys = append(tx.vacatedKeys, l.OrderKey)
		}
	}
}

// ForgetCompletions deletes the completions and marks from before a time whose
// key no letter has. Marks stay only for open letters.
func (s *Store) ForgetCompletions(ctx context.Context, route int64, before policy.Instant) error {
	for _, t := range []struct{ table, key, holder string }{
		{"completions", "business_key", `letter_keys k WHERE k.key_hash = completions.key_hash AND k.route + 0 = completions.route + 0
			AND (SELECT business_key FROM letters WHERE id = k.letter) = completions.business_key`},
		{"marks", "order_key", "letters l WHERE l.route + 0 = marks.route + 0 AND l.order_key = marks.order_key AND " + isOpen},
	} {
		expired := " FROM " + t.table + " WHERE route = ? AND time < ? AND NOT EXISTS (SELECT 1 FROM " + t.holder + ") AND " + t.key
		for after := "\x00"; ; {
			var keys keyList
			r := s.reader(ctx)
			r.each("SELECT "+t.key+expired+" >= ? ORDER BY "+t.key+" LIMIT 2000", args(route, int64(before), []byte(after)),
				args(&after), func() { keys = append(keys, after) })
			if r.err != nil {
				return r.err
			}
			if len(keys) == 0 {
				break
			}
			var rewriting bool
			err := s.Write(ctx, route, func(tx *Tx) error {
				// During a change of encryption key, equal keys can be stored in different forms.
				rewriting = tx.keyState.rewriting()
				if !rewriting {
					tx.exec("DELETE"+expired+" {in keys}", route, int64(before), keys)
				}
				return nil
			})
			if err != nil || rewriting {
				return err
			}
		}
	}
	return nil
}

// ForgetJobs deletes the jobs that ended before a time, and any whose selection
// was abandoned half written.
func (s *Store) ForgetJobs(ctx context.Context, route int64, endedBefore policy.Instant) error {
	r := s.reader(ctx)
	jobs := r.ints(`SELECT id FROM jobs WHERE route = ? AND (
		state NOT IN ({REPLAY_STATE_UNSPECIFIED}, {REPLAY_STATE_RUNNING}, {REPLAY_STATE_PAUSED}, {REPLAY_STATE_AWAITING_APPROVAL}) AND end_time < ?
		OR state = {REPLAY_STATE_UNSPECIFIED} AND create_time < ?)`,
		route, int64(endedBefore), int64(Now().Add(-time.Hour)))
	for _, job := range jobs {
		if err := s.DeleteJob(ctx, route, job); err != nil {
			return err
		}
	}
	return r.err
}

// DeleteJob deletes a job and its items, a few at a time.
func (s *Store) DeleteJob(ctx context.Context, route, job int64) error {
	for more := true; more; {
		err := s.Write(ctx, route, func(tx *Tx) error {
			more = tx.exec("DELETE FROM item_details WHERE job = ? AND seq < (SELECT min(seq) FROM item_details WHERE job = ?) + 10000", job, job) > 0 ||
				tx.exec("DELETE FROM item_blocks WHERE job = ? AND block < (SELECT min(block) FROM item_blocks WHERE job = ?) + 100", job, job) > 0
			if !more {
				tx.exec("DELETE FROM item_counts WHERE job = ?", job)
				tx.exec("DELETE FROM jobs WHERE id = ?", job)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ForgetActivity deletes old activity, and the groups that have had no letter since.
func (tx *Tx) ForgetActivity() {
	route, before := tx.Route.ID, tx.Now.Add(-activityAge)
	tx.exec("DELETE FROM activity WHERE route = ? AND minute < ?", route, minuteOf(before))
	tx.exec("DELETE FROM counts WHERE route = ? AND letters = 0", route)
	tx.exec(`DELETE FROM failure_groups WHERE route = ? AND last_seen < ? AND NOT EXISTS
		(SELECT 1 FROM counts c WHERE c.route = failure_groups.route AND c.group_id = failure_groups.id)`, route, int64(before))
	tx.forgetGroups()
}
