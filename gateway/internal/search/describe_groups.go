package search

import (
	"context"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/reasons"
	"github.com/dlq-gateway/dlq/policy"
)

const (
	trendHours = 24
	// maxCompared is how many variants of a group are read to see whether they share an error type.
	maxCompared = 20
)

// FoundGroup is a group of one of a selection's routes, with the count to show.
type FoundGroup struct {
	*store.RootGroup
	Route int64
	Tree  *store.GroupTree
	Count int64
}

// DescribeGroups returns groups as a viewer may see them, without trends and masked values.
func (s *Selection) DescribeGroups(ctx context.Context, found []FoundGroup) ([]*dlqv1.Group, error) {
	variants := map[int64]map[int64]store.Group{}
	for route, ids := range variantsByRoute(found, maxCompared) {
		var err error
		variants[route], err = s.store.Groups(ctx, route, ids)
		if err != nil {
			return nil, err
		}
	}
	groups := make([]*dlqv1.Group, len(found))
	for i, g := range found {
		route, sample := s.routes[g.Route], variants[g.Route][g.Sample].Group
		text, err := s.shownText(ctx, g, sample)
		if err != nil {
			return nil, err
		}
		// Only group_by puts several error types in one group.
		for _, id := range g.Variants[:min(len(g.Variants), maxCompared)] {
			if variants[g.Route][id].ErrorType != sample.ErrorType {
				text.ErrorType = ""
			}
		}
		groups[i] = &dlqv1.Group{
			Id: GroupID(g.ID), Route: route.Name, Owner: route.Owner, Count: g.Count, Reason: g.Reason, FailureClass: reasons.ClassOf(g.Reason),
			ErrorType: text.ErrorType, Path: text.Path, Pattern: text.Pattern,
			FirstSeenTime: g.FirstSeen.Proto(), LastSeenTime: g.LastSeen.Proto(), ClearTime: g.ClearTime.Proto(), Regression: g.Regressed(),
			Assignee: g.Assignee, Note: g.Note, TicketUrl: g.TicketURL,
		}
		route.Inspector.Redaction().Group(groups[i], auth.MayReadPayloads(ctx, route.Name))
	}
	return groups, nil
}

// variantsByRoute returns the sample of each group, and up to limit of its variants.
func variantsByRoute(found []FoundGroup, limit int) map[int64][]int64 {
	byRoute := map[int64][]int64{}
	for _, g := range found {
		byRoute[g.Route] = append(append(byRoute[g.Route], g.Sample), g.Variants[:min(len(g.Variants), limit)]...)
	}
	return byRoute
}

// shownText returns a group's texts. On a route that redacts, its newest letter tells what they can quote.
func (s *Selection) shownText(ctx context.Context, g FoundGroup, variant policy.Group) (policy.Group, error) {
	id, asStored := variant.ID, true
	if inspector := s.routes[g.Route].Inspector; inspector.Redacts() {
		rows, err := s.store.Find(ctx, store.Query{Routes: []int64{g.Route}}.InGroup(g.RootGroup), 0, true).Next(1)
		if err != nil {
			return policy.Group{}, err
		}
		var letter *dlqv1.Letter
		if len(rows) > 0 {
			id = rows[0].Group
			variant, letter, err = s.variantAndLetter(ctx, rows[0])
			if err != nil {
				return policy.Group{}, err
			}
		}
		variant, asStored = inspector.ShowVariant(ctx, variant, letter)
	}
	if asStored {
		variant.Pattern = g.Tree.Widen(id, variant.Pattern)
	}
	return variant, nil
}

func (s *Selection) variantAndLetter(ctx context.Context, row *store.Letter) (policy.Group, *dlqv1.Letter, error) {
	variants, err := s.store.Groups(ctx, row.Route, []int64{row.Group})
	if err != nil {
		return policy.Group{}, nil, err
	}
	letters, err := s.Assemble(ctx, []*store.Letter{row}, WithBody)
	if err != nil {
		return policy.Group{}, nil, err
	}
	return variants[row.Group].Group, letters[0], nil
}

// DetailGroups is DescribeGroups with trends and masked values.
func (s *Selection) DetailGroups(ctx context.Context, found []FoundGroup) ([]*dlqv1.Group, error) {
	groups, err := s.DescribeGroups(ctx, found)
	if err != nil {
		return nil, err
	}
	byRoute := map[int64][]int64{}
	for _, g := range found {
		byRoute[g.Route] = append(byRoute[g.Route], g.Variants...)
	}
	series, trends := store.SeriesOver(trendHours*time.Hour, trendHours), map[int64]map[int64][]int64{}
	for route, variants := range byRoute {
		trends[route], err = s.store.GroupActivity(ctx, route, variants, series)
		if err != nil {
			return nil, err
		}
	}
	for i, g := range found {
		groups[i].Trend = make([]int64, series.Buckets)
		for _, variant := range g.Variants {
			for hour, failures := range trends[g.Route][variant] {
				groups[i].Trend[hour] += failures
			}
		}
	}
	return groups, s.addMasked(ctx, found, groups)
}

// showMergedGroups gives letters the ids of the groups that their variants are shown under.
func (s *Selection) showMergedGroups(ctx context.Context, rows []*store.Letter, letters []*dlqv1.Letter) error {
	byRoute := map[int64][]int64{}
	for _, row := range rows {
		byRoute[row.Route] = append(byRoute[row.Route], row.Group)
	}
	for route, variants := range byRoute {
		ancestry, err := s.store.Ancestry(ctx, route, variants)
		if err != nil {
			return err
		}
		for i, row := range rows {
			if row.Route == route && letters[i] != nil {
				letters[i].GroupId = GroupID(ancestry.Root(row.Group))
			}
		}
	}
	return nil
}
