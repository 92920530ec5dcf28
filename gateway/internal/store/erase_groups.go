package store

import (
	"context"
	"database/sql"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/quotes"
)

const hasNoLetters = " NOT EXISTS (SELECT 1 FROM counts c WHERE c.route = failure_groups.route AND c.group_id = failure_groups.id AND c.letters > 0)"

// EraseGroups deletes those of the route's groups that have no letter, and either pass a test
// or had a deleted letter before it was reclassified.
func (s *Store) EraseGroups(ctx context.Context, route int64, erase func(Group) bool) error {
	var ids []int64
	r := s.reader(ctx)
	former := r.ints(`SELECT DISTINCT group_id FROM former_groups f
		WHERE route = ? AND NOT EXISTS (SELECT 1 FROM letters WHERE id = f.letter) ORDER BY group_id`, route)
	r.eachGroup("WHERE route = ? AND"+hasNoLetters, args(route), func(g Group) {
		if _, isFormer := slices.BinarySearch(former, g.ID); isFormer || erase(g) {
			ids = append(ids, g.ID)
		}
	})
	for batch := range slices.Chunk(ids, keyBatch) {
		r.fail(s.WriteEvenIfFull(ctx, route, func(tx *Tx) error {
			tx.deleteGroups(batch)
			return nil
		}))
	}
	return r.err
}

func (tx *Tx) deleteGroups(ids []int64) {
	route := tx.Route.ID
	// A letter can have arrived since the groups were chosen.
	ids = tx.ints("DELETE FROM failure_groups WHERE route = ? AND id {in ints} AND"+hasNoLetters+" RETURNING id", route, ids)
	for _, table := range []string{"counts", "activity"} {
		tx.exec("DELETE FROM "+table+" WHERE route = ? AND group_id {in ints}", route, ids)
	}
	tx.exec(`DELETE FROM group_states WHERE route = ? AND id {in ints}
		AND NOT EXISTS (SELECT 1 FROM group_links l WHERE l.route = group_states.route AND l.parent = group_states.id)`, route, ids)
	// An alert is about a merged group, and has its text from one of the variants.
	roots := tx.rootsOf(ids)
	alive := tx.ints(groupTrees+"SELECT DISTINCT t.root FROM tree t CROSS JOIN counts c WHERE c.route = ? AND c.group_id = t.id AND c.letters > 0", roots, route, route)
	tx.eraseAlertsOf(append(ids, slices.DeleteFunc(roots, func(root int64) bool { return slices.Contains(alive, root) })...))
}

// eraseAlertsOf takes the patterns of some groups out of their alerts, which can then resolve as usual.
func (tx *Tx) eraseAlertsOf(groups []int64) {
	const summary = "The letters of this group were " + quotes.Erased + "."
	tx.exec("UPDATE alerts SET summary = ? WHERE route = ? AND group_id {in ints}", tx.sealText(summary), tx.Route.ID, groups)

	var id int64
	var data sql.RawBytes
	owed := map[int64]*dlqv1.Alert{}
	tx.each("SELECT id, alert FROM notifications WHERE route = ?", args(tx.Route.ID), args(&id, &data), func() {
		alert := &dlqv1.Alert{}
		tx.fail(proto.Unmarshal(tx.open(data), alert))
		if group, err := strconv.ParseInt(alert.GetGroupId(), 16, 64); err == nil && slices.Contains(groups, group) {
			alert.Summary, owed[id] = summary, alert
		}
	})
	for id, alert := range owed {
		tx.exec("UPDATE notifications SET alert = ? WHERE id = ?", tx.sealedOrNull(alert), id)
	}
}
