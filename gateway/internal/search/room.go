package search

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
)

// bodyRoom keeps the bodies that all workers of a search hold within one batch.
type bodyRoom struct {
	free *semaphore.Weighted
	used atomic.Int64
}

func newBodyRoom() *bodyRoom { return &bodyRoom{free: semaphore.NewWeighted(drivers.BatchBytes)} }

// take waits until there is room for this many bytes, and charges them to the call's memory budget.
func (r *bodyRoom) take(ctx context.Context, bytes int64) (release func(), err error) {
	weight := min(bytes, drivers.BatchBytes)
	if err := r.free.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	release = func() {
		r.used.Add(-bytes)
		r.free.Release(weight)
	}
	if err := budget.ReserveBodies(ctx, r.used.Add(bytes)); err != nil {
		release()
		return nil, err
	}
	return release, nil
}
