package store

import (
	"context"
	"maps"
	"slices"
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

// groupStateAge is how long a group with no letters keeps its work, and can still regress.
const groupStateAge = 90 * 24 * time.Hour

// GroupState is a group's entry in the work list.
type GroupState struct {
	policy.Work
	// ClearTime is when its last dead or in-doubt letter was most recently dealt with.
	ClearTime policy.Instant
}

func (s *session) eachGroupState(where string, values []any, visit func(GroupKey, GroupState)) {
	var key GroupKey
	var state GroupState
	s.each("SELECT route, id, clear_time, assignee, note, ticket_url FROM group_states WHERE "+where, values,
		args(&key.Route, &key.Group, &state.ClearTime, &state.Assignee, &state.Note, &state.TicketURL), func() {
			state.Assignee, state.Note, state.TicketURL = s.openText(state.Assignee), s.openText(state.Note), s.openText(state.TicketURL)
			visit(key, state)
		})
}

// GroupStates returns the states of those groups that have one.
func (tx *Tx) GroupStates(ids []int64) map[int64]GroupState {
	states := map[int64]GroupState{}
	tx.eachGroupState("route = ? AND id {in ints}", args(tx.Route.ID, ids), func(key GroupKey, state GroupState) { states[key.Group] = state })
	return states
}

// SaveGroupStates replaces the states of some groups. An empty state is deleted.
func (tx *Tx) SaveGroupStates(states map[int64]GroupState) {
	if len(states) == 0 {
		return
	}
	var rows []any
	for id, s := range states {
		if s != (GroupState{}) {
			rows = append(rows, tx.Route.ID, id, int64(s.ClearTime), int64(tx.Now),
				tx.sealText(s.Assignee), tx.sealText(s.Note), tx.sealText(s.TicketURL))
		}
	}
	tx.exec("DELETE FROM group_states WHERE route = ? AND id {in ints}", tx.Route.ID, slices.Collect(maps.Keys(states)))
	tx.insert("group_states (route, id, clear_time, update_time, assignee, note, ticket_url)", rows, "")
}

// RoutesWithClearedGroups returns the routes on which a group could regress.
func (s *Store) RoutesWithClearedGroups(ctx context.Context) ([]int64, error) {
	r := s.reader(ctx)
	return r.ints("SELECT DISTINCT route FROM group_states WHERE clear_time > 0"), r.err
}

// Regrouping says that this Tx moves letters between groups. A group that they leave was not cleared.
func (tx *Tx) Regrouping() { tx.regrouping = true }

func waitsForPerson(state dlqv1.State) bool {
	return state == dlqv1.State_STATE_DEAD || state == dlqv1.State_STATE_IN_DOUBT
}

// hasWaiting is the condition that a variant has letters that wait for a person. Its argument is the route.
// PostgreSQL may turn an EXISTS into a join that compares every variant with every other. This form stays a lookup.
func hasWaiting(variant string) string {
	return "(SELECT 1 FROM counts c WHERE c.route = ? AND c.group_id = " + variant +
		" AND c.state IN ({STATE_DEAD}, {STATE_IN_DOUBT}) AND c.letters > 0 LIMIT 1) IS NOT NULL"
}

// noteCleared keeps each group's ClearTime, after the counts are written. A later look could
// miss the moment, since the group can fail again at once. Taking in failures runs no statement here.
func (tx *Tx) noteCleared() {
	waiting := map[int64]int64{}
	for cell, change := range tx.counts {
		if cell.group != wholeRoute && waitsForPerson(cell.state) {
			waiting[cell.group] += change.letters
		}
	}
	for group := range tx.failures {
		delete(waiting, group.ID)
	}
	var fewer, more []int64
	for variant, change := range waiting {
		if change < 0 && !tx.regrouping {
			fewer = append(fewer, variant)
		} else if change > 0 {
			more = append(more, variant)
		}
	}
	if len(fewer) > 0 {
		tx.markCleared(fewer)
	}
	if len(more) > 0 {
		tx.unmarkCleared(more)
	}
}

func (tx *Tx) rootsOf(variants []int64) []int64 {
	links := tx.Ancestry(variants)
	roots := make([]int64, len(variants))
	for i, variant := range variants {
		roots[i] = links.Root(variant)
	}
	return distinct(roots)
}

// groupTrees pairs each of a list of groups with everything in it. Its arguments are the list and the route.
const groupTrees = `WITH RECURSIVE tree (root, id) AS (SELECT k.value, k.value FROM {ints} k
	UNION SELECT t.root, l.id FROM tree t CROSS JOIN group_links l WHERE l.route = ? AND l.parent = t.id) `

// markCleared marks those groups of some variants in which no letter waits any more. The
// first two statements are quick, and usually leave nothing for the third.
func (tx *Tx) markCleared(variants []int64) {
	route := tx.Route.ID
	emptied := tx.ints("SELECT k.value FROM {ints} k WHERE NOT ("+hasWaiting("k.value")+")", variants, route)
	if len(emptied) == 0 {
		return
	}
	roots := tx.ints(`SELECT k.value FROM {ints} k WHERE (SELECT 1 FROM group_links l
		WHERE l.route = ? AND l.parent = k.value AND `+hasWaiting("l.id")+" LIMIT 1) IS NULL", tx.rootsOf(emptied), route, route)
	if len(roots) == 0 {
		return
	}
	busy := tx.ints(groupTrees+"SELECT DISTINCT t.root FROM tree t WHERE "+hasWaiting("t.id"), roots, route, route)
	var rows []any
	for _, root := range roots {
		if !slices.Contains(busy, root) {
			rows = append(rows, route, root, int64(tx.Now), int64(tx.Now))
		}
	}
	tx.insert("group_states (route, id, clear_time, update_time)", rows,
		"ON CONFLICT (route, id) DO UPDATE SET clear_time = excluded.clear_time, update_time = excluded.update_time")
}

// unmarkCleared is for letters that wait again without having failed, as after a restore or a
// broker's refusal. Their group was not cleared after all. One that has failed since stays a regression.
func (tx *Tx) unmarkCleared(variants []int64) {
	route := tx.Route.ID
	marked := tx.ints("SELECT id FROM group_states WHERE route = ? AND id {in ints} AND clear_time > 0", route, tx.rootsOf(variants))
	if len(marked) == 0 {
		return
	}
	quiet := tx.ints(groupTrees+`SELECT t.root FROM tree t CROSS JOIN failure_groups g CROSS JOIN group_states s
		WHERE g.route = ? AND g.id = t.id AND s.route = g.route AND s.id = t.root GROUP BY t.root HAVING max(g.last_seen) <= max(s.clear_time)`,
		marked, route, route)
	if len(quiet) > 0 {
		tx.exec("UPDATE group_states SET clear_time = 0 WHERE route = ? AND id {in ints}", route, quiet)
	}
}
