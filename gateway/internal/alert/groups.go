package alert

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/regroup"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
	"github.com/dlq-gateway/dlq/policy"
)

const (
	// maxGroupAlerts bounds a route's alerts for new groups, and those for regressions.
	maxGroupAlerts = 10
	// mergePatience is about how long merging may hold up the alerts. The next sweep goes on from there.
	mergePatience = 10 * time.Second
)

// merge comes first, so that a new variant of a known group raises no alert. The other alerts do not depend on it.
func (w *Watcher) merge(ctx context.Context, table *catalog.Table) {
	if err := regroup.Merge(ctx, w.store, catalog.IDs(table.All), mergePatience); err != nil {
		w.log.Debug("merging groups failed", "error", err)
	}
}

// watchedGroups returns the groups of the routes that can have a new group or a regression.
func (w *Watcher) watchedGroups(ctx context.Context, table *catalog.Table, summaries map[int64]*store.Summary) (map[int64]*store.GroupTree, error) {
	var newness time.Duration
	for _, route := range table.All {
		newness = max(newness, route.Alerts.NewGroup)
	}
	w.merge(ctx, table)
	newGroups, err := w.store.NewGroups(ctx, store.Now().Add(-newness))
	if err != nil {
		return nil, err
	}
	hasNew := map[int64]bool{}
	for _, g := range newGroups {
		hasNew[g.Route] = true
	}
	withCleared, err := w.store.RoutesWithClearedGroups(ctx)
	if err != nil {
		return nil, err
	}
	var watched []int64
	for _, route := range table.All {
		letters := summaries[route.ID].Letters
		canRegress := letters[dlqv1.State_STATE_DEAD]+letters[dlqv1.State_STATE_IN_DOUBT] > 0 && slices.Contains(withCleared, route.ID)
		if route.Alerts.NewGroup > 0 && hasNew[route.ID] || !route.Alerts.NoRegression && canRegress {
			watched = append(watched, route.ID)
		}
	}
	return w.store.GroupTrees(ctx, watched)
}

// checkGroups raises an alert for each new group and each regression, until its letters are dealt with.
func (v *view) checkGroups(ctx context.Context, tree *store.GroupTree, now policy.Instant) error {
	if tree == nil {
		delete(v.clearedGroups, v.route.ID)
		return nil
	}
	var fresh, regressed []*store.RootGroup
	clearedBefore, cleared := v.clearedGroups[v.route.ID], map[int64]bool{}
	for _, g := range slices.SortedFunc(maps.Values(tree.Roots), func(a, b *store.RootGroup) int {
		return cmp.Or(cmp.Compare(a.FirstSeen, b.FirstSeen), cmp.Compare(a.ID, b.ID))
	}) {
		switch {
		case g.Parked || len(g.Unsorted) == len(g.Variants):
			// A variant that merging has not seen may belong to a known group.
		case g.Regressed() && !v.route.Alerts.NoRegression:
			regressed = append(regressed, g)
		case now.Sub(g.FirstSeen) < v.route.Alerts.NewGroup:
			// Once an alert has cleared, a letter that is only on its next rung does not bring it back.
			cleared[g.ID] = g.Open == 0 || clearedBefore[g.ID] && g.Waiting == 0
			if !cleared[g.ID] {
				fresh = append(fresh, g)
			}
		}
	}
	v.clearedGroups[v.route.ID] = cleared
	if err := v.raiseGroups(ctx, tree, fresh, dlqv1.AlertKind_ALERT_KIND_NEW_GROUP, "A new kind of failure: "); err != nil {
		return err
	}
	return v.raiseGroups(ctx, tree, regressed, dlqv1.AlertKind_ALERT_KIND_REGRESSION, "A failure that was cleared has come back: ")
}

func (v *view) raiseGroups(ctx context.Context, tree *store.GroupTree, groups []*store.RootGroup, kind dlqv1.AlertKind, opening string) error {
	if len(groups) == 0 {
		return nil
	}
	groups = groups[:min(len(groups), maxGroupAlerts)]
	texts, err := v.store.GroupTexts(ctx, v.route.ID, tree, groups)
	for id, text := range texts {
		parts := []string{words.Enum(text.Sample.Reason), text.Sample.ErrorType, text.Sample.Path, text.Pattern}
		parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
		v.wanted[store.Condition{Kind: kind, Group: id}] = opening + strings.Join(parts, " ")
	}
	return err
}
