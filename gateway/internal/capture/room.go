package capture

import (
	"context"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
)

// room returns how many letters to take from the broker, or why none can be taken.
// On a shared queue a quota is checked when its route commits, so that it stops no other route.
func (d *drain) room(ctx context.Context) (int, error) {
	if err := d.store.Room(); err != nil {
		return 0, err
	}
	if routes := *d.routes.Load(); len(routes) == 1 {
		return d.roomIn(ctx, routes[0])
	}
	return maxBatch, nil
}

func (d *drain) roomIn(ctx context.Context, route *catalog.Route) (int, error) {
	if !route.HasQuota() {
		return maxBatch, nil
	}
	limit := int64(quotaBatch)
	_, err := d.store.Rehearse(ctx, route.ID, func(tx *store.Tx) error {
		letters, bytes := tx.Usage()
		if route.Capture.MaxLetters > 0 {
			limit = min(limit, route.Capture.MaxLetters-letters)
		}
		return route.CheckQuota(letters, bytes)
	})
	return int(limit), err
}

// roomToOpen says why the queue must stay closed, or returns nil. Some brokers count
// every look as a delivery, and delete a message after too many.
func (d *drain) roomToOpen(ctx context.Context) error {
	if _, err := d.room(ctx); err != nil {
		return err
	}
	for _, route := range *d.routes.Load() {
		if d.handedBack[route.ID] {
			if _, err := d.roomIn(ctx, route); err != nil {
				return err
			}
		}
	}
	return nil
}
