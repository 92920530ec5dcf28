package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
)

// scanBatch is how many letters a scan reads at once.
const scanBatch = 1000

// Unreadable returns how many letters the filter could not be evaluated on, in what
// this selection has read so far. They were left out of its results.
func (s *Selection) Unreadable() int64 { return int64(len(s.unreadable)) }

// Scan calls visit with the matching letters in batches, oldest first.
func (s *Selection) Scan(ctx context.Context, visit func([]*store.Letter)) error {
	return s.eachMatch(ctx, s.store.Find(ctx, s.query, 0, false), scanBatch, func(found matches) bool {
		visit(found.rows)
		return true
	})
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
		read := func(ctx context.Context, part *store.Part) ([]store.Item, error) { return part.Items(ctx) }
		err = readParts(ctx, cursor, partSizes{scanBatch, 16 * scanBatch}, read, func(more []store.Item) bool {
			items = append(items, more...)
			return true
		})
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
	if s.matcher.NeedsBody() {
		err = s.eachMatch(ctx, cursor, spec.Size+1, func(found matches) bool {
			page = append(page, found.rows...)
			return len(page) <= spec.Size
		})
	} else {
		page, err = cursor.Next(spec.Size + 1)
	}
	if err != nil {
		return nil, false, err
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
