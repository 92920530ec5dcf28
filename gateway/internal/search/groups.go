package search

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const maxRegrouped = 100_000

// AssignedTo makes Groups leave out the groups of other assignees. nil leaves out none.
func (s *Selection) AssignedTo(assignee *string) { s.assignee = assignee }

// Groups returns a page of the selection's groups, largest first, and whether there are more.
func (s *Selection) Groups(ctx context.Context, offset, size int) ([]*dlqv1.Group, bool, error) {
	counts, err := s.countByGroup(ctx)
	if err != nil {
		return nil, false, err
	}
	routes := map[int64]bool{}
	for key := range counts {
		routes[key.Route] = true
	}
	trees, err := s.store.GroupTrees(ctx, slices.Collect(maps.Keys(routes)))
	if err != nil {
		return nil, false, err
	}
	found := map[*store.RootGroup]FoundGroup{}
	for key, count := range counts {
		tree := trees[key.Route]
		if g := tree.Of(key.Group); g != nil && (s.assignee == nil || *s.assignee == g.Assignee) {
			found[g] = FoundGroup{RootGroup: g, Route: key.Route, Tree: tree, Count: found[g].Count + count}
		}
	}
	s.groups = len(found)
	page, more := pageOf(offset, size, slices.SortedFunc(maps.Values(found), func(a, b FoundGroup) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Route, b.Route), cmp.Compare(a.ID, b.ID))
	}))
	groups, err := s.DetailGroups(ctx, page)
	return groups, more, err
}

// Count returns how many letters match.
func (s *Selection) Count(ctx context.Context) (total int64, err error) {
	counts, err := s.countByGroup(ctx)
	for _, n := range counts {
		total += n
	}
	return total, err
}

func (s *Selection) countByGroup(ctx context.Context) (map[store.GroupKey]int64, error) {
	if !s.matcher.NeedsBody() {
		return s.store.CountByGroup(ctx, s.query)
	}
	counts := map[store.GroupKey]int64{}
	return counts, s.Scan(ctx, func(letters []*store.Letter) {
		for _, l := range letters {
			counts[store.GroupKey{Route: l.Route, Group: l.Group}]++
		}
	})
}

// Regroup is Groups by the value of the selection's `by` expression.
func (s *Selection) Regroup(ctx context.Context, offset, size int) ([]*dlqv1.Group, bool, error) {
	groups := map[[2]string]*dlqv1.Group{}
	add := func(row *store.Letter, groupKey string) {
		key := [2]string{s.routes[row.Route].Name, groupKey}
		if groups[key] == nil {
			groups[key] = &dlqv1.Group{Route: key[0], Id: key[1], FirstSeenTime: row.CreateTime.Proto()}
		}
		groups[key].Count++
		groups[key].LastSeenTime = row.CreateTime.Proto()
	}
	err := s.eachMatch(ctx, s.store.Find(ctx, s.query, 0, false), scanBatch, func(found matches) bool {
		for i, row := range found.rows {
			add(row, found.groupKeys[i])
		}
		return len(groups) <= maxRegrouped
	})
	if err != nil {
		return nil, false, err
	}
	if len(groups) > maxRegrouped {
		return nil, false, problem.Field("by", "has more than %d different values; narrow the filter", maxRegrouped)
	}
	s.groups = len(groups)
	page, more := pageOf(offset, size, slices.SortedFunc(maps.Values(groups), func(a, b *dlqv1.Group) int {
		return cmp.Or(cmp.Compare(b.GetCount(), a.GetCount()), cmp.Compare(a.GetRoute(), b.GetRoute()), cmp.Compare(a.GetId(), b.GetId()))
	}))
	return page, more, nil
}

// GroupCount returns how many groups the latest call of Groups or Regroup found, on all pages.
func (s *Selection) GroupCount() int64 { return int64(s.groups) }

func pageOf[T any](offset, size int, all []T) ([]T, bool) {
	all = all[min(offset, len(all)):]
	return all[:min(size, len(all))], len(all) > size
}
