package store

import (
	"cmp"
	"context"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

// GroupTree is the groups of one route as they are shown, with merged variants together. It has no texts.
type GroupTree struct {
	Ancestry
	Roots map[int64]*RootGroup
}

// RootGroup is a group that is part of no other.
type RootGroup struct {
	ID       int64
	Variants []int64
	// Unsorted are those of its variants that merging has not looked at.
	Unsorted []int64
	// Sample is the variant whose texts stand for the group.
	Sample int64
	// Merged says that its pattern is wider than its sample's.
	Merged bool
	// Reason is unspecified if its variants differ in that.
	Reason dlqv1.Reason
	// Parked says that its letters have not failed.
	Parked bool
	policy.GroupHistory
	policy.Work
	// Open counts its letters that are neither sent nor closed.
	Open int64
}

// Of returns the group that an id is shown under, or nil.
func (t *GroupTree) Of(id int64) *RootGroup { return t.Roots[t.Root(id)] }

// GroupTrees returns the tree of each route.
func (s *Store) GroupTrees(ctx context.Context, routes []int64) (map[int64]*GroupTree, error) {
	trees := make(map[int64]*GroupTree, len(routes))
	for _, route := range routes {
		trees[route] = &GroupTree{Ancestry: Ancestry{}, Roots: map[int64]*RootGroup{}}
	}
	if len(routes) == 0 {
		return trees, nil
	}
	r := s.reader(ctx)
	// States are read first and variants last. A commit in between can then hide a
	// regression for a moment, but cannot invent one.
	states := map[GroupKey]GroupState{}
	r.eachGroupState("route {in ints}", args(routes), func(key GroupKey, state GroupState) { states[key] = state })
	r.eachLink("route {in ints}", args(routes), func(route int64, link GroupLink) { trees[route].Ancestry[link.ID] = link })
	var cells []cell
	var c cell
	r.each("SELECT route, group_id, state, letters FROM counts WHERE route {in ints} AND state < {STATE_SENT} AND letters > 0", args(routes),
		args(&c.Route, &c.Group, &c.state, &c.letters), func() { cells = append(cells, c) })

	var v Group
	var sorted bool
	r.each("SELECT route, id, reason, first_seen, last_seen, sorted FROM failure_groups WHERE route {in ints}", args(routes),
		args(&v.Route, &v.ID, &v.Reason, &v.FirstSeen, &v.LastSeen, &sorted), func() { trees[v.Route].add(v, sorted) })
	for _, cell := range cells {
		if g := trees[cell.Route].Of(cell.Group); g != nil {
			g.Open += cell.letters
			if waitsForPerson(cell.state) {
				g.Waiting += cell.letters
			}
		}
	}
	for key, state := range states {
		if g := trees[key.Route].Roots[key.Group]; g != nil {
			g.Work, g.ClearTime = state.Work, state.ClearTime
		}
	}
	return trees, r.err
}

// GroupTree returns the tree of one route.
func (s *Store) GroupTree(ctx context.Context, route int64) (*GroupTree, error) {
	trees, err := s.GroupTrees(ctx, []int64{route})
	return trees[route], err
}

func (t *GroupTree) add(v Group, sorted bool) {
	id, merged := v.ID, false
	for _, link := range t.Chain(v.ID) {
		id, merged = link.Parent, merged || len(link.Spans) > 0
	}
	g := t.Roots[id]
	if g == nil {
		g = &RootGroup{ID: id, Reason: v.Reason, Merged: merged, Parked: v.Reason == dlqv1.Reason_REASON_UNSPECIFIED}
		t.Roots[id] = g
	}
	if g.Reason != v.Reason {
		g.Reason = dlqv1.Reason_REASON_UNSPECIFIED
	}
	if cmp.Or(cmp.Compare(v.LastSeen, g.LastSeen), cmp.Compare(v.ID, g.Sample)) > 0 {
		g.Sample, g.LastSeen = v.ID, v.LastSeen
	}
	g.FirstSeen = min(cmp.Or(g.FirstSeen, v.FirstSeen), v.FirstSeen)
	g.Variants = append(g.Variants, v.ID)
	if !sorted {
		g.Unsorted = append(g.Unsorted, v.ID)
	}
}

// GroupTexts returns the texts of some groups of a tree, by their ids. They are not redacted.
// A group whose sample was deleted meanwhile is left out.
func (s *Store) GroupTexts(ctx context.Context, route int64, tree *GroupTree, groups []*RootGroup) (map[int64]GroupText, error) {
	samples := make([]int64, len(groups))
	for i, g := range groups {
		samples[i] = g.Sample
	}
	variants, err := s.Groups(ctx, route, samples)
	texts := make(map[int64]GroupText, len(groups))
	for _, g := range groups {
		if sample, ok := variants[g.Sample]; ok {
			texts[g.ID] = GroupText{Sample: sample.Group, Pattern: tree.Widen(g.Sample, sample.Pattern)}
		}
	}
	return texts, err
}

// GroupText is a group's pattern, and the variant that it was worked out from.
type GroupText struct {
	Sample  policy.Group
	Pattern string
}

// OldestWaiting returns when the oldest dead or in-doubt letter of each variant was created.
func (s *Store) OldestWaiting(ctx context.Context, routes []int64) (map[GroupKey]policy.Instant, error) {
	oldest := map[GroupKey]policy.Instant{}
	var key GroupKey
	var created policy.Instant
	r := s.reader(ctx)
	r.each(`SELECT route, group_id, min(create_time) FROM letters WHERE route {in ints} AND state IN ({STATE_DEAD}, {STATE_IN_DOUBT})
		GROUP BY route, group_id`, args(routes), args(&key.Route, &key.Group, &created), func() { oldest[key] = created })
	return oldest, r.err
}
