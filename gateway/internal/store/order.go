package store

import (
	"cmp"
	"database/sql"
	"maps"
	"slices"

	"github.com/dlq-gateway/dlq/policy/lifecycle"
)

// Queue is the open letters of one ordering key.
type Queue struct {
	Head *Letter
	// LastPosition is the greatest position among them.
	LastPosition int64
}

// joined returns two parts of one queue as a whole. A queue has a part for each stored form of its key.
func (q Queue) joined(other Queue) Queue {
	if q.Head == nil {
		return other
	}
	if cmp.Or(cmp.Compare(other.Head.Position, q.Head.Position), cmp.Compare(other.Head.ID, q.Head.ID)) < 0 {
		q.Head = other.Head
	}
	q.LastPosition = max(q.LastPosition, other.LastPosition)
	return q
}

// Queues returns the queue of each ordering key that had open letters when this
// Tx began.
func (tx *Tx) Queues(keys []string) map[string]Queue {
	queues := map[string]Queue{}
	if len(keys) == 0 {
		return queues
	}
	const ofKey = " FROM letters WHERE route + 0 = ? AND order_key = k.value AND order_key IS NOT NULL AND " + isOpen
	var head, last sql.NullInt64
	var heads, lasts []int64
	tx.each("SELECT (SELECT id"+ofKey+" ORDER BY position, id LIMIT 1), (SELECT position"+ofKey+
		" ORDER BY position DESC LIMIT 1) FROM {keys} k",
		args(tx.Route.ID, tx.Route.ID, tx.keyForms(slices.Compact(slices.Sorted(slices.Values(keys))))), args(&head, &last), func() {
			if head.Valid {
				heads, lasts = append(heads, head.Int64), append(lasts, last.Int64)
			}
		})
	tx.Load(heads)
	for i, id := range heads {
		if l := tx.Letter(id); l != nil {
			queues[l.OrderKey] = queues[l.OrderKey].joined(Queue{Head: l, LastPosition: lasts[i]})
		}
	}
	return queues
}

// releaseHeads keeps the first open letter of each of these keys from staying parked.
func (tx *Tx) releaseHeads(keys []string) {
	for _, queue := range tx.Queues(keys) {
		tx.Apply(queue.Head, nil, lifecycle.Release(queue.Head.Status, tx.Now))
	}
}

// Marks returns the latest completed message of each ordering key.
func (tx *Tx) Marks(keys []string) map[string]lifecycle.Mark {
	marks := map[string]lifecycle.Mark{}
	if len(keys) == 0 {
		return marks
	}
	var key sql.RawBytes
	var mark lifecycle.Mark
	tx.each("SELECT order_key, log, position, time FROM "+tx.dialect.rowsByKeys("marks", "order_key"),
		args(tx.Route.ID, tx.keyForms(keys)), args(&key, &mark.Log, &mark.Position, &mark.Time), func() { marks[tx.openKey(key)] = mark })
	return marks
}

// SetMarks replaces the marks of some keys.
func (tx *Tx) SetMarks(marks map[string]lifecycle.Mark) {
	tx.rewriteKeys(marksTable, "order_key", tx.oldKeyForms(slices.Collect(maps.Keys(marks))))
	var rows []any
	for key, mark := range marks {
		rows = append(rows, tx.Route.ID, []byte(tx.storedKey(key)), []byte(mark.Log), mark.Position, int64(mark.Time))
	}
	tx.insert("marks (route, order_key, log, position, time)", rows,
		"ON CONFLICT (route, order_key) DO UPDATE SET log = excluded.log, position = excluded.position, time = excluded.time")
}
