package search

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/reasons"
)

const (
	maxRegrouped = 100_000
	trendHours   = 24
)

// Groups returns a page of the selection's groups, largest first, and whether there are more.
func (s *Selection) Groups(ctx context.Context, offset, size int) ([]*dlqv1.Group, bool, error) {
	counts, err := s.countByGroup(ctx)
	if err != nil {
		return nil, false, err
	}
	s.groups = len(counts)
	keys, more := pageOf(offset, size, slices.SortedFunc(maps.Keys(counts), func(a, b store.GroupKey) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a.Route, b.Route), cmp.Compare(a.Group, b.Group))
	}))
	byRoute := map[int64][]int64{}
	for _, key := range keys {
		byRoute[key.Route] = append(byRoute[key.Route], key.Group)
	}
	described := map[store.GroupKey]*dlqv1.Group{}
	for route, ids := range byRoute {
		groups, err := s.store.Groups(ctx, route, ids)
		if err != nil {
			return nil, false, err
		}
		trends, err := s.store.GroupActivity(ctx, route, ids, store.SeriesOver(trendHours*time.Hour, trendHours))
		if err != nil {
			return nil, false, err
		}
		for _, id := range ids {
			key, g := store.GroupKey{Route: route, Group: id}, groups[id]
			described[key] = &dlqv1.Group{
				Id: GroupID(id), Route: s.routes[route].Name, Count: counts[key], Reason: g.Reason,
				FailureClass: reasons.ClassOf(g.Reason), ErrorType: g.ErrorType, Path: g.Path, Pattern: g.Pattern,
				FirstSeenTime: g.FirstSeen.Proto(), LastSeenTime: g.LastSeen.Proto(), Trend: trends[id],
			}
		}
	}
	page := make([]*dlqv1.Group, len(keys))
	for i, key := range keys {
		page[i] = described[key]
		if err := s.redactGroup(ctx, key, page[i]); err != nil {
			return nil, false, err
		}
	}
	return page, more, nil
}

// redactGroup reads the newest letter of a group, which tells what the group's texts can quote.
func (s *Selection) redactGroup(ctx context.Context, key store.GroupKey, group *dlqv1.Group) error {
	inspector := s.routes[key.Route].Inspector
	if !inspector.Redacts() {
		return nil
	}
	rows, err := s.store.Find(ctx, store.Query{Routes: []int64{key.Route}, Group: &key.Group}, 0, true).Next(1)
	if err != nil {
		return err
	}
	shown, err := s.Show(ctx, rows, Summary)
	if err != nil {
		return err
	}
	var sample *dlqv1.Letter
	if len(shown) > 0 {
		sample = shown[0]
	}
	inspector.DisplayGroup(group, sample)
	return nil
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
