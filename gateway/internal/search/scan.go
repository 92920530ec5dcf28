package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// scanBatch is how many letters a scan reads at once.
const scanBatch = 1000

// Unreadable returns how many letters the filter could not be evaluated on, in what
// this selection has read so far. They were left out of its results.
func (s *Selection) Unreadable() int64 { return int64(len(s.unreadable)) }

// Scan calls visit with the matching letters in batches, oldest first.
func (s *Selection) Scan(ctx context.Context, visit func([]*store.Letter)) error {
	cursor := s.store.Find(ctx, s.query, 0, false)
	for {
		rows, err := cursor.Next(scanBatch)
		if len(rows) == 0 || err != nil {
			return err
		}
		matches, err := s.matching(ctx, rows)
		if err != nil {
			return err
		}
		visit(matches)
	}
}

// Items returns the matching letters as a job's items, in source order.
func (s *Selection) Items(ctx context.Context) (items []store.Item, err error) {
	if s.matcher.NeedsBody() {
		err = s.Scan(ctx, func(letters []*store.Letter) {
			for _, l := range letters {
				items = append(items, l.Item())
			}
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

// PageSpec says which page of a selection to read.
type PageSpec struct {
	// After is the last letter of the page before, or zero.
	After       int64
	NewestFirst bool
	// A page ends at Size letters, or before it passes Bytes. Bodies count if WithBodies is set.
	Size       int
	Bytes      int64
	WithBodies bool
}

// Page returns one page of matching letters, and whether there are more. Unreadable
// then counts this page only, so the counts of all pages add up.
func (s *Selection) Page(ctx context.Context, spec PageSpec) (page []*store.Letter, more bool, err error) {
	cursor := s.store.Find(ctx, s.query, spec.After, spec.NewestFirst)
	for batch := spec.Size + 1; len(page) <= spec.Size; batch = min(2*batch, scanBatch) {
		rows, err := cursor.Next(batch)
		if err != nil {
			return nil, false, err
		}
		if len(rows) == 0 {
			break
		}
		matches, err := s.matching(ctx, rows)
		if err != nil {
			return nil, false, err
		}
		page = append(page, matches...)
	}
	weight := (*store.Letter).RecordSize
	if spec.WithBodies {
		weight = (*store.Letter).Weight
	}
	n := min(spec.Size, store.Fitting(page, spec.Bytes, weight))
	if n == len(page) {
		return page, false, nil
	}
	// The next page reads the letters past this one again, and counts them.
	last := page[n-1].ID
	s.unreadable = slices.DeleteFunc(s.unreadable, func(id int64) bool { return (id > last) != spec.NewestFirst })
	return page[:n], true, nil
}

func (s *Selection) matching(ctx context.Context, letters []*store.Letter) ([]*store.Letter, error) {
	if !s.matcher.NeedsBody() {
		return letters, nil
	}
	var kept []*store.Letter
	err := s.eachMatch(ctx, letters, func(row *store.Letter, _ *dlqv1.Letter, _ string) { kept = append(kept, row) })
	return kept, err
}

// eachMatch reads a bounded number of bodies at a time, and visits the letters that match.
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
			if result.Unreadable {
				s.unreadable = append(s.unreadable, rows[i].ID)
			}
			if result.Matches {
				visit(rows[i], letter, result.GroupKey)
			}
		}
		rows = rows[n:]
	}
	return ctx.Err()
}
