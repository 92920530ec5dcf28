package search

import (
	"context"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
)

// matches are the letters of one part that pass the filter.
type matches struct {
	rows []*store.Letter
	// groupKeys has the value of `by` for each row, if the filter needs bodies.
	groupKeys  []string
	unreadable []int64
}

// eachMatch passes a cursor's matching letters to use in batches, until it returns false.
func (s *Selection) eachMatch(ctx context.Context, cursor *store.Cursor, firstBatch int, use func(matches) bool) error {
	room := newBodyRoom()
	read := func(ctx context.Context, part *store.Part) (matches, error) { return s.match(ctx, part, room) }
	return readParts(ctx, cursor, partSizes{firstBatch, max(firstBatch, scanBatch)}, read, func(found matches) bool {
		s.unreadable = append(s.unreadable, found.unreadable...)
		return use(found)
	})
}

func (s *Selection) match(ctx context.Context, part *store.Part, room *bodyRoom) (found matches, err error) {
	if prefilter := s.matcher.Prefilter(); prefilter != nil {
		part, err = part.Sift(ctx, func(raw store.Raw) bool {
			return prefilter.RulesOut(s.routes[raw.Route].Inspector, raw.ID, raw.Record, raw.Body, raw.Detail)
		})
		if part == nil {
			return matches{}, err
		}
	}
	rows, err := part.Letters(ctx)
	if !s.matcher.NeedsBody() {
		return matches{rows: rows}, err
	}
	for len(rows) > 0 && err == nil {
		n := store.Fitting(rows, drivers.BatchBytes/int64(workers), (*store.Letter).Weight)
		err = s.matchBodies(ctx, rows[:n], room, &found)
		rows = rows[n:]
	}
	return found, err
}

func (s *Selection) matchBodies(ctx context.Context, rows []*store.Letter, room *bodyRoom, found *matches) error {
	var size int64
	for _, row := range rows {
		size += row.Weight()
	}
	release, err := room.take(ctx, size)
	if err != nil {
		return err
	}
	defer release()
	letters, err := s.Assemble(ctx, rows, WithBody)
	if err != nil {
		return err
	}
	for i, letter := range letters {
		if letter == nil || ctx.Err() != nil {
			continue
		}
		result, err := s.matcher.Match(ctx, s.routes[rows[i].Route].Inspector, letter)
		if err != nil {
			return err
		}
		if result.Unreadable {
			found.unreadable = append(found.unreadable, rows[i].ID)
		}
		if result.Matches {
			found.rows, found.groupKeys = append(found.rows, rows[i]), append(found.groupKeys, result.GroupKey)
		}
	}
	return ctx.Err()
}
