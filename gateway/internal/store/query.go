package store

import (
	"context"
	"maps"
	"slices"

	"github.com/dlq-gateway/dlq/policy"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Query selects letters. A field left empty matches every letter, except Routes.
type Query struct {
	Routes  []int64
	IDs     []int64
	States  []dlqv1.State
	Reasons []dlqv1.Reason
	// Group and ErrorType are those of the latest failure. Group can be any id that was ever shown.
	Group     *int64
	ErrorType *string
	// Since and Until bound the time of creation.
	Since, Until *policy.Instant
	// FailedSince and FailedUntil bound the time of the latest failure, or of creation if that is unknown.
	FailedSince, FailedUntil *policy.Instant
	// StateAfter and StateBefore, if set, bound the time of entering the state.
	StateAfter, StateBefore policy.Instant
	MaxID                   *int64
	// Blocking keeps the letters that parked letters wait behind.
	Blocking bool
	// Expiring keeps the letters that are in one of the Expiries.
	Expiring bool
	Expiries []Expiry

	// resolveGroup sets one of these.
	variants []int64
	former   *formerGroup
}

// GroupKey names a group of one route.
type GroupKey struct{ Route, Group int64 }

func (q Query) narrowsGroups() bool {
	return len(q.Reasons) > 0 || q.Group != nil || q.ErrorType != nil
}

// needsRows says that the counts by group and state cannot answer the query.
func (q Query) needsRows() bool {
	return len(q.IDs) > 0 || q.former != nil || q.MaxID != nil || q.Blocking || q.Expiring ||
		q.Since != nil || q.Until != nil || q.FailedSince != nil || q.FailedUntil != nil || q.StateAfter != 0 || q.StateBefore != 0
}

// cell is the number of a route's letters in one group and state.
type cell struct {
	GroupKey
	state   dlqv1.State
	letters int64
}

// cells returns the counts, in every state, of the query's groups or of whole routes.
func (s *session) cells(q Query, byGroup bool) (cells []cell) {
	query, values := "SELECT c.route, c.group_id, c.state, c.letters", args(q.Routes)
	var c cell
	var errorType string
	dest := args(&c.Route, &c.Group, &c.state, &c.letters)
	// The error type is sealed, so SQL cannot compare it.
	byErrorType := byGroup && q.ErrorType != nil
	if byErrorType {
		query, dest = query+", g.error_type", append(dest, &errorType)
	}
	query += " FROM counts c"
	if !byGroup {
		query += " WHERE c.route {in ints} AND c.group_id = {whole route}"
	} else {
		if byErrorType || len(q.Reasons) > 0 {
			query += " JOIN failure_groups g ON g.route = c.route AND g.id = c.group_id"
		}
		query += " WHERE c.route {in ints} AND c.group_id <> {whole route}"
		if q.Group != nil && len(q.variants) <= maxListed {
			query, values = query+" AND c.group_id {in ints}", append(values, q.variants)
		}
		if len(q.Reasons) > 0 {
			query, values = query+" AND g.reason {in ints}", append(values, int64s(q.Reasons))
		}
	}
	s.each(query+" AND c.letters > 0", values, dest, func() {
		if _, inGroup := slices.BinarySearch(q.variants, c.Group); byGroup && q.Group != nil && !inGroup {
			return
		}
		if !byErrorType || s.openText(errorType) == envelope.Text(*q.ErrorType, maxDetail) {
			cells = append(cells, c)
		}
	})
	return cells
}

func (q Query) wants(state dlqv1.State) bool {
	return len(q.States) == 0 || slices.Contains(q.States, state)
}

func (q Query) stateRanges(route int64) (ranges [][]any) {
	for state := dlqv1.State_STATE_RETRYING; state <= dlqv1.State_STATE_DISCARDED; state++ {
		if q.wants(state) {
			ranges = append(ranges, args(route, int64(state)))
		}
	}
	return ranges
}

// where returns the query's conditions, other than its routes. The "+ 0" keeps the database
// from using an index for them, because Cursor chooses the index itself, from the counts.
// Without the coalesce, PostgreSQL expects almost no row to match, so it reads a whole range and sorts it.
func (q Query) where(groups []int64) (where string, values []any) {
	add := func(condition string, value any) { where, values = where+" AND "+condition, append(values, value) }
	if len(q.IDs) > 0 {
		add("id {in ints}", q.IDs)
	}
	if len(q.States) > 0 {
		add("coalesce(state + 0 {in ints}, FALSE)", int64s(q.States))
	}
	if q.narrowsGroups() {
		add("coalesce(group_id + 0 {in many ints}, FALSE)", groups)
	}
	if q.former != nil {
		condition, more := q.former.where()
		where, values = where+condition, append(values, more...)
	}
	if q.Since != nil {
		add("create_time >= ?", int64(*q.Since))
	}
	if q.Until != nil {
		add("create_time < ?", int64(*q.Until))
	}
	const failureTime = "coalesce(nullif(failure_time, 0), create_time)"
	if q.FailedSince != nil {
		add(failureTime+" >= ?", int64(*q.FailedSince))
	}
	if q.FailedUntil != nil {
		add(failureTime+" < ?", int64(*q.FailedUntil))
	}
	if q.StateAfter != 0 {
		add("state_time > ?", int64(q.StateAfter))
	}
	if q.StateBefore != 0 {
		add("state_time <= ?", int64(q.StateBefore))
	}
	if q.MaxID != nil {
		add("id + 0 <= ?", *q.MaxID)
	}
	if q.Blocking {
		where += " AND " + isBlocking
	}
	if q.Expiring {
		condition, more := isExpiring(q.Expiries)
		where, values = where+" AND "+condition, append(values, more...)
	}
	return where, values
}

// CountByGroup returns how many of a query's letters each group has.
func (s *Store) CountByGroup(ctx context.Context, q Query) (map[GroupKey]int64, error) {
	r := s.reader(ctx)
	q = r.resolveGroup(q)
	counts, groups := map[GroupKey]int64{}, map[int64]bool{}
	for _, cell := range r.cells(q, true) {
		if q.wants(cell.state) {
			counts[cell.GroupKey] += cell.letters
			groups[cell.Group] = true
		}
	}
	if !q.needsRows() {
		return counts, r.err
	}
	clear(counts)
	s.closeClaims(r, q.Routes)
	where, values := q.where(slices.Collect(maps.Keys(groups)))
	var key GroupKey
	var letters int64
	r.each("SELECT route, group_id, count(*) FROM letters WHERE route {in ints}"+where+" GROUP BY route, group_id",
		append(args(q.Routes), values...), args(&key.Route, &key.Group, &letters), func() { counts[key] = letters })
	return counts, r.err
}
