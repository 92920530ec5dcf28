package store

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
)

// maxRanges is the most routes, or groups, whose index ranges one page merges.
const maxRanges = 400

// anyOfRoutes is the scope of a cursor that uses no index range.
const anyOfRoutes = "route + 0 {in ints}"

// Cursor reads the letters of a query in the order of their ids.
type Cursor struct {
	// AtMost bounds the number of letters that matched at the start.
	AtMost int64

	store   *Store
	routes  []int64
	session *session
	// scope is the condition that uses an index, and a range is one set of arguments for it.
	// Each inner list of ranges is read in one statement, so a letter that moves between them is not missed.
	scope      string
	ranges     [][][]any
	where      string
	values     []any
	after      int64
	descending bool
	run        idRun
}

// Find returns a cursor that starts after a letter, or at the start for 0.
func (s *Store) Find(ctx context.Context, q Query, after int64, descending bool) *Cursor {
	c := &Cursor{store: s, routes: q.Routes, session: s.reader(ctx), after: after, descending: descending}
	s.closeClaims(c.session, q.Routes)
	q = c.session.resolveGroup(q)
	if descending && after == 0 {
		c.after = math.MaxInt64
	}
	var byState, byGroup [][][]any
	var inStates, inGroups int64
	ranged := map[int64]bool{}
	for _, cell := range c.session.cells(q, false) {
		if q.wants(cell.state) {
			inStates += cell.letters
		}
		if !ranged[cell.Route] {
			ranged[cell.Route], byState = true, append(byState, q.stateRanges(cell.Route))
		}
	}
	groups := map[int64]bool{}
	if q.narrowsGroups() {
		cells, matching := c.session.cells(q, true), map[GroupKey]bool{}
		for _, cell := range cells {
			if q.wants(cell.state) && !matching[cell.GroupKey] {
				matching[cell.GroupKey], groups[cell.Group] = true, true
				byGroup = append(byGroup, [][]any{args(cell.Route, cell.Group)})
			}
		}
		for _, cell := range cells {
			if matching[cell.GroupKey] {
				inGroups += cell.letters
			}
		}
	}
	c.AtMost = inStates
	if q.narrowsGroups() {
		c.AtMost = min(inStates, inGroups)
	}
	if len(q.IDs) > 0 {
		c.AtMost = min(c.AtMost, int64(len(q.IDs)))
	}
	c.where, c.values = q.where(slices.Collect(maps.Keys(groups)))
	switch {
	case len(q.IDs) == 0 && q.narrowsGroups() && len(byGroup) <= maxRanges && inGroups <= inStates:
		c.scope, c.ranges = "route {is int} AND group_id = ?", byGroup
	case len(q.IDs) == 0 && len(byState) <= maxRanges:
		c.scope, c.ranges = "route {is int} AND state = ?", byState
	default:
		c.scope, c.ranges = anyOfRoutes, [][][]any{{args(q.Routes)}}
	}
	return c
}

// Next returns up to limit letters, and none at the end.
func (c *Cursor) Next(limit int) ([]*Letter, error) {
	var letters []*Letter
	if len(c.ranges) == 1 && len(c.ranges[0]) == 1 {
		rest, values := c.nextOfRange(c.ranges[0][0], c.end(), limit)
		letters = c.session.letters(rest, values...)
	} else {
		letters = c.session.letters("WHERE id {in ints}"+c.order(), c.nextIDs(limit))
	}
	if len(letters) > 0 {
		c.after = letters[len(letters)-1].ID
	}
	return letters, c.session.err
}

func (c *Cursor) order() string {
	if c.descending {
		return " ORDER BY id DESC"
	}
	return " ORDER BY id"
}

// rangeOrder is order for one range. Only the range's own index has it. PostgreSQL could
// otherwise follow the primary key, through the letters of other ranges.
func (c *Cursor) rangeOrder() string {
	switch {
	case c.scope == anyOfRoutes:
		return c.order()
	case c.descending:
		return " ORDER BY route DESC, id DESC"
	}
	return " ORDER BY route, id"
}

// end is beyond every id.
func (c *Cursor) end() int64 {
	if c.descending {
		return 0
	}
	return math.MaxInt64
}

// nextOfRange returns the end of a query for one range's next letters before an id, with its arguments.
func (c *Cursor) nextOfRange(scope []any, bound int64, limit int) (string, []any) {
	return "WHERE " + c.scope + " AND id > ? AND id < ?" + c.where + c.rangeOrder() + " LIMIT ?",
		slices.Concat(scope, args(min(c.after, bound), max(c.after, bound)), c.values, args(limit))
}

// nextIDs returns the ids of the next letters, in order.
func (c *Cursor) nextIDs(limit int) (ids []int64) {
	bound := c.end()
	for _, together := range c.ranges {
		var parts []string
		var all []any
		for _, scope := range together {
			rest, values := c.nextOfRange(scope, bound, limit)
			parts, all = append(parts, "SELECT id FROM (SELECT id FROM letters "+rest+") part"), append(all, values...)
		}
		ids = append(ids, c.session.ints(strings.Join(parts, " UNION ALL "), all...)...)
		slices.Sort(ids)
		ids = slices.Compact(ids)
		if c.descending {
			slices.Reverse(ids)
		}
		if len(ids) >= limit {
			// Later ranges need only look for letters that come sooner.
			ids, bound = ids[:limit], ids[limit-1]
		}
	}
	return ids
}
