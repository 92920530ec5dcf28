package search

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// ReadItems visits what was stored when each letter arrived: its unredacted message and its
// first event. It reads no rows, which makes it much faster than Assemble. Purged letters
// are left out. With one worker the visits are in order. With more, they are concurrent.
func ReadItems(ctx context.Context, letters *store.Store, items []store.Item, workers int, visit func(id int64, content *dlqv1.Letter)) error {
	var total, largest int64
	for _, item := range items {
		total, largest = total+item.Size, max(largest, item.Size)
	}
	if err := budget.ReserveBodies(ctx, max(min(total, drivers.BatchBytes), largest)); err != nil {
		return err
	}
	progress := ProgressOf(ctx)
	progress.Start(int64(len(items)))
	room := newBodyRoom()
	group, reading := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for len(items) > 0 && reading.Err() == nil {
		n := store.Fitting(items[:min(len(items), scanBatch)], drivers.BatchBytes/int64(workers), func(item store.Item) int64 { return item.Size })
		ids := make([]int64, n)
		var size int64
		for i, item := range items[:n] {
			ids[i], size = item.Letter, size+item.Size
		}
		items = items[n:]
		group.Go(func() error {
			release, err := room.take(reading, size)
			if err != nil {
				return err
			}
			defer release()
			contents, err := letters.Contents(reading, ids, true)
			for _, id := range ids {
				if content := contents[id]; content != nil && reading.Err() == nil {
					visit(id, content)
				}
			}
			progress.Advance(len(ids))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
