// Package search finds the letters that match a filter, counts them by group, and reads them. It changes nothing.
package search

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// scanBatch is how many letters a scan reads at once.
const scanBatch = 1000

// Selection is the letters of some routes that match a filter.
type Selection struct {
	store   *store.Store
	routes  map[int64]*catalog.Route
	query   store.Query
	matcher *payload.Search
}

// Select compiles a filter, which may be nil. usual is the states to match if the
// filter names neither states nor ids, and by is an expression for Regroup.
func Select(letters *store.Store, routes []*catalog.Route, filter *dlqv1.Filter, usual []dlqv1.State, by string) (*Selection, error) {
	if filter == nil {
		filter = &dlqv1.Filter{}
	}
	matcher, err := payload.NewSearch(filter, by, slices.ContainsFunc(routes, func(r *catalog.Route) bool { return r.Inspector.Redacts() }))
	if err != nil {
		return nil, err
	}
	q := store.Query{Routes: catalog.IDs(routes), States: filter.GetState(), Reasons: filter.GetReason(), ErrorType: filter.ErrorType}
	if len(q.States) == 0 && len(filter.GetIds()) == 0 {
		q.States = usual
	}
	for _, text := range filter.GetIds() {
		id, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, problem.Field("filter.ids", "%q is not a letter's id", text)
		}
		q.IDs = append(q.IDs, id)
	}
	if filter.GroupId != nil {
		id, err := strconv.ParseUint(filter.GetGroupId(), 16, 64)
		if err != nil {
			return nil, problem.Field("filter.groupId", "%q is not a group's id", filter.GetGroupId())
		}
		q.Group = new(int64(id))
	}
	if q.ErrorType != nil {
		q.ErrorType = new(envelope.Clean(*q.ErrorType))
	}
	if filter.GetSince() != nil {
		q.Since = new(store.At(filter.GetSince().AsTime()))
	}
	if filter.GetUntil() != nil {
		q.Until = new(store.At(filter.GetUntil().AsTime()))
	}
	s := &Selection{store: letters, routes: map[int64]*catalog.Route{}, query: q, matcher: matcher}
	for _, route := range routes {
		s.routes[route.ID] = route
	}
	return s, nil
}

// Scan calls visit with the matching letters in batches, oldest first.
func (s *Selection) Scan(ctx context.Context, visit func([]*store.Letter) error) error {
	cursor := s.store.Find(ctx, s.query, 0, false)
	for {
		letters, err := cursor.Next(scanBatch)
		if len(letters) == 0 || err != nil {
			return err
		}
		if letters, err = s.matching(ctx, letters); err == nil && len(letters) > 0 {
			err = visit(letters)
		}
		if err != nil {
			return err
		}
	}
}

// Items returns the matching letters as a job's items, in source order.
func (s *Selection) Items(ctx context.Context) (items []store.Item, err error) {
	if s.matcher.NeedsBody() {
		err = s.Scan(ctx, func(letters []*store.Letter) error {
			for _, l := range letters {
				items = append(items, l.Item())
			}
			return nil
		})
	} else {
		// Growing a list of a million items would briefly take twice its memory.
		cursor := s.store.Find(ctx, s.query, 0, false)
		items = make([]store.Item, 0, cursor.AtMost)
		for found := -1; found < len(items) && err == nil; {
			found = len(items)
			items, err = cursor.NextItems(items, 10*scanBatch)
		}
	}
	slices.SortFunc(items, func(a, b store.Item) int { return cmp.Or(cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.Letter, b.Letter)) })
	for i := range items {
		items[i].Seq = int64(i + 1)
	}
	return items, err
}

// Page returns up to size letters after the one given, and whether there are more.
func (s *Selection) Page(ctx context.Context, after int64, size int, newestFirst bool) ([]*store.Letter, bool, error) {
	cursor := s.store.Find(ctx, s.query, after, newestFirst)
	var page []*store.Letter
	for batch := size + 1; len(page) <= size; batch = min(2*batch, scanBatch) {
		letters, err := cursor.Next(batch)
		if len(letters) == 0 || err != nil {
			return page, false, err
		}
		if letters, err = s.matching(ctx, letters); err != nil {
			return nil, false, err
		}
		page = append(page, letters...)
	}
	return page[:size], true, nil
}

func (s *Selection) matching(ctx context.Context, letters []*store.Letter) ([]*store.Letter, error) {
	if !s.matcher.NeedsBody() {
		return letters, nil
	}
	var kept []*store.Letter
	err := s.eachMatch(ctx, letters, func(row *store.Letter, _ *dlqv1.Letter, _ string) { kept = append(kept, row) })
	return kept, err
}

// eachMatch reads a bounded number of bodies at a time, and visits those that the search accepts.
func (s *Selection) eachMatch(ctx context.Context, rows []*store.Letter, visit func(row *store.Letter, letter *dlqv1.Letter, groupKey string)) error {
	for len(rows) > 0 {
		n := store.Fitting(rows, drivers.BatchBytes, (*store.Letter).Weight)
		letters, err := s.Assemble(ctx, rows[:n], WithBody)
		if err != nil {
			return err
		}
		for i, letter := range letters {
			if letter == nil {
				continue
			}
			result, err := s.matcher.Match(ctx, s.routes[rows[i].Route].Inspector, letter)
			if err != nil {
				return err
			}
			if result.Matches {
				visit(rows[i], letter, result.GroupKey)
			}
		}
		rows = rows[n:]
	}
	return ctx.Err()
}
