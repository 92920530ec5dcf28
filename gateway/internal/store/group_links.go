package store

import (
	"context"
	"slices"

	"github.com/dlq-gateway/dlq/policy/causes"
)

// GroupLink makes a variant, or a group, part of another group.
type GroupLink struct {
	ID, Parent int64
	// Spans are the parts of its pattern that the parent masks.
	Spans causes.Spans
}

// Ancestry has links by id.
type Ancestry map[int64]GroupLink

// Chain returns the links that lead up from an id.
func (a Ancestry) Chain(id int64) (chain []GroupLink) {
	// The bound is for a damaged table, where links could form a circle.
	for link, ok := a[id]; ok && len(chain) < len(a); link, ok = a[link.Parent] {
		chain = append(chain, link)
	}
	return chain
}

// Root returns the id of the group that an id is now shown under.
func (a Ancestry) Root(id int64) int64 {
	if chain := a.Chain(id); len(chain) > 0 {
		return chain[len(chain)-1].Parent
	}
	return id
}

// Widen turns a variant's pattern into that of its group.
func (a Ancestry) Widen(variant int64, pattern string) string {
	for _, link := range a.Chain(variant) {
		pattern = link.Spans.Apply(pattern)
	}
	return pattern
}

// Ancestry returns the links that lead up from some ids of a route.
func (s *Store) Ancestry(ctx context.Context, route int64, ids []int64) (Ancestry, error) {
	r := s.reader(ctx)
	return r.ancestry(route, ids), r.err
}

// Ancestry is Store.Ancestry with the route locked.
func (tx *Tx) Ancestry(ids []int64) Ancestry { return tx.ancestry(tx.Route.ID, ids) }

func (s *session) ancestry(route int64, ids []int64) Ancestry {
	links := Ancestry{}
	for len(ids) > 0 {
		var parents []int64
		s.eachLink("route = ? AND id {in ints}", args(route, distinct(ids)), func(_ int64, link GroupLink) {
			if _, known := links[link.ID]; !known {
				links[link.ID], parents = link, append(parents, link.Parent)
			}
		})
		ids = parents
	}
	return links
}

func (s *session) eachLink(where string, values []any, visit func(route int64, link GroupLink)) {
	var route, id, parent int64
	var spans string
	s.each("SELECT route, id, parent, spans FROM group_links WHERE "+where, values, args(&route, &id, &parent, &spans),
		func() { visit(route, GroupLink{ID: id, Parent: parent, Spans: causes.ParseSpans(spans)}) })
}

func distinct(ids []int64) []int64 { return slices.Compact(slices.Sorted(slices.Values(ids))) }

// Link stores links of ids that have none yet.
func (tx *Tx) Link(links []GroupLink) {
	var rows []any
	for _, link := range links {
		rows = append(rows, tx.Route.ID, link.ID, link.Parent, link.Spans.String())
	}
	tx.insert("group_links (route, id, parent, spans)", rows, "")
}

// UnsortedRoutes returns those of some routes that have variants which merging has not looked at.
func (s *Store) UnsortedRoutes(ctx context.Context, routes []int64) ([]int64, error) {
	r := s.reader(ctx)
	return r.ints("SELECT DISTINCT route FROM failure_groups WHERE NOT sorted AND route + 0 {in ints}", routes), r.err
}

// MarkSorted notes that merging has looked at some variants.
func (tx *Tx) MarkSorted(variants []int64) {
	if len(variants) > 0 {
		tx.exec("UPDATE failure_groups SET sorted = TRUE WHERE route = ? AND id {in ints}", tx.Route.ID, variants)
	}
}

// FormerGroup says that a letter was in a group before it was reclassified.
type FormerGroup struct{ Group, Letter int64 }

// RememberGroups lets ids go on selecting letters that have left them.
func (tx *Tx) RememberGroups(former []FormerGroup) {
	var rows []any
	for _, f := range former {
		rows = append(rows, tx.Route.ID, f.Group, f.Letter)
	}
	tx.insert("former_groups (route, group_id, letter)", rows, "ON CONFLICT DO NOTHING")
}

// InGroup returns the query for a group of a tree, which spares looking up its variants.
func (q Query) InGroup(g *RootGroup) Query {
	q.Group, q.variants = &g.ID, distinct(g.Variants)
	return q
}

// resolveGroup returns the query with its group spelled out, as variants and former letters.
func (s *session) resolveGroup(q Query) Query {
	if q.Group == nil || q.variants != nil {
		return q
	}
	variants := s.ints(`WITH RECURSIVE tree (id) AS (SELECT CAST(? AS BIGINT)
		UNION SELECT l.id FROM tree t CROSS JOIN group_links l WHERE l.route {in ints} AND l.parent = t.id) SELECT id FROM tree`, *q.Group, q.Routes)
	if len(s.ints("SELECT letter FROM former_groups WHERE route {in ints} AND group_id = ? LIMIT 1", q.Routes, *q.Group)) > 0 {
		q.former, q.Group = &formerGroup{id: *q.Group, variants: variants}, nil
	} else {
		q.variants = distinct(variants)
	}
	return q
}

// formerGroup is a group that has lost letters to reclassifying, so counts cannot tell its size.
type formerGroup struct {
	id       int64
	variants []int64
}

func (f *formerGroup) where() (string, []any) {
	return ` AND (group_id + 0 {in many ints} OR EXISTS
		(SELECT 1 FROM former_groups f WHERE f.route = letters.route AND f.group_id = ? AND f.letter = letters.id))`, args(f.variants, f.id)
}

// forgetGroups deletes what is kept for letters and variants that are gone. Each call takes one level of links.
func (tx *Tx) forgetGroups() {
	route := tx.Route.ID
	tx.exec("DELETE FROM former_groups WHERE route = ? AND NOT EXISTS (SELECT 1 FROM letters WHERE id = former_groups.letter)", route)
	isUnused := func(table string) string {
		return ` NOT EXISTS (SELECT 1 FROM failure_groups g WHERE g.route = ` + table + `.route AND g.id = ` + table + `.id)
			AND NOT EXISTS (SELECT 1 FROM group_links l WHERE l.route = ` + table + `.route AND l.parent = ` + table + `.id)`
	}
	// The link of a former group stays, or new letters would be listed under an id that selects others too.
	tx.exec("DELETE FROM group_links WHERE route = ? AND"+isUnused("group_links")+
		" AND NOT EXISTS (SELECT 1 FROM former_groups f WHERE f.route = group_links.route AND f.group_id = group_links.id)", route)
	tx.exec("DELETE FROM group_states WHERE route = ? AND update_time < ? AND"+isUnused("group_states"), route, int64(tx.Now.Add(-groupStateAge)))
}
