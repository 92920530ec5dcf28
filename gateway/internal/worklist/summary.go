package worklist

import (
	"cmp"
	"context"
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

// Summarize lists the groups of some routes that are new since a time, have regressed, were
// cleared since that time, or have waited longest. limit bounds each list.
func Summarize(ctx context.Context, db *store.Store, routes []*catalog.Route, since policy.Instant, limit int) (*dlqv1.GetSummaryResponse, error) {
	selection, err := search.Select(db, routes, nil, nil, "")
	if err != nil {
		return nil, err
	}
	all, oldest, err := loadGroups(ctx, db, catalog.IDs(routes))
	if err != nil {
		return nil, err
	}
	response := &dlqv1.GetSummaryResponse{Since: since.Proto()}
	largest := func(g search.FoundGroup) int64 { return -g.Count }
	for _, part := range []struct {
		list    **dlqv1.GroupList
		belongs func(search.FoundGroup) bool
		rank    func(search.FoundGroup) int64
	}{
		{&response.NewGroups, func(g search.FoundGroup) bool {
			return g.FirstSeen >= since && !g.Parked && (g.ClearTime == 0 || g.ClearTime >= g.FirstSeen)
		}, largest},
		{&response.Regressions, func(g search.FoundGroup) bool { return g.Regressed() }, largest},
		{
			&response.ClearedGroups, func(g search.FoundGroup) bool { return g.Cleared() && g.ClearTime >= since },
			func(g search.FoundGroup) int64 { return -int64(g.ClearTime) },
		},
		{
			&response.OldestGroups, func(g search.FoundGroup) bool { return oldest[g.RootGroup] != 0 },
			func(g search.FoundGroup) int64 { return int64(oldest[g.RootGroup]) },
		},
	} {
		found := slices.DeleteFunc(slices.Clone(all), func(g search.FoundGroup) bool { return !part.belongs(g) })
		slices.SortFunc(found, func(a, b search.FoundGroup) int {
			return cmp.Or(cmp.Compare(part.rank(a), part.rank(b)), cmp.Compare(a.Route, b.Route), cmp.Compare(a.ID, b.ID))
		})
		groups, err := selection.DescribeGroups(ctx, found[:min(len(found), limit)])
		if err != nil {
			return nil, err
		}
		for i, group := range groups {
			group.OldestTime = oldest[found[i].RootGroup].Proto()
		}
		*part.list = &dlqv1.GroupList{Groups: groups, TotalSize: int64(len(found))}
	}
	return response, nil
}

// loadGroups returns every group, and when the oldest waiting letter of each was created.
func loadGroups(ctx context.Context, db *store.Store, routes []int64) (all []search.FoundGroup, oldest map[*store.RootGroup]policy.Instant, err error) {
	byVariant, err := db.OldestWaiting(ctx, routes)
	if err != nil {
		return nil, nil, err
	}
	trees, err := db.GroupTrees(ctx, routes)
	if err != nil {
		return nil, nil, err
	}
	for route, tree := range trees {
		for _, g := range tree.Roots {
			all = append(all, search.FoundGroup{RootGroup: g, Route: route, Tree: tree, Count: g.Waiting})
		}
	}
	oldest = map[*store.RootGroup]policy.Instant{}
	for key, created := range byVariant {
		g := trees[key.Route].Of(key.Group)
		oldest[g] = min(cmp.Or(oldest[g], created), created)
	}
	return all, oldest, nil
}
