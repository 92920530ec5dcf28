package store

import (
	"context"
	"database/sql"
)

// openOfSameKey selects, as "other", the open letters with the ordering key of the row of "letters".
const openOfSameKey = ` FROM letters other WHERE other.route + 0 = letters.route + 0 AND other.order_key = letters.order_key
	AND other.order_key IS NOT NULL AND (other.state < {STATE_SENT} OR other.due_time > 0)`

// isBlocking is true of a letter that a parked letter waits behind, and that is not parked itself.
const isBlocking = "order_key IS NOT NULL AND " + isOpen + " AND state + 0 <> {STATE_PARKED} AND EXISTS (SELECT 1" + openOfSameKey +
	" AND other.state + 0 = {STATE_PARKED} AND (other.position, other.id) > (letters.position, letters.id))"

// Heads returns, for each of the letters, the first open letter of its ordering key.
func (s *Store) Heads(ctx context.Context, ids []int64) (map[int64]int64, error) {
	heads := map[int64]int64{}
	var id int64
	var head sql.NullInt64
	r := s.reader(ctx)
	r.each("SELECT id, (SELECT other.id"+openOfSameKey+" ORDER BY other.position, other.id LIMIT 1) FROM letters WHERE id {in ints}",
		args(ids), args(&id, &head), func() {
			if head.Valid {
				heads[id] = head.Int64
			}
		})
	return heads, r.err
}
