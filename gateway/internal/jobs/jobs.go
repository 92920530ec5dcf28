// Package jobs plans, starts, steers and describes replays. It sends nothing: a job is
// rows in the store, which package sender works through.
package jobs

import (
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	running = dlqv1.ReplayState_REPLAY_STATE_RUNNING
	paused  = dlqv1.ReplayState_REPLAY_STATE_PAUSED
	done    = dlqv1.ReplayState_REPLAY_STATE_DONE

	itemPending  = dlqv1.ItemState_ITEM_STATE_PENDING
	itemSent     = dlqv1.ItemState_ITEM_STATE_SENT
	itemSkipped  = dlqv1.ItemState_ITEM_STATE_SKIPPED
	itemFailed   = dlqv1.ItemState_ITEM_STATE_FAILED
	itemInDoubt  = dlqv1.ItemState_ITEM_STATE_IN_DOUBT
	itemReturned = dlqv1.ItemState_ITEM_STATE_RETURNED
	itemResolved = dlqv1.ItemState_ITEM_STATE_RESOLVED
)

// Service is safe for concurrent use.
type Service struct {
	store *store.Store
	// wake tells the sender that a route has something to send.
	wake func(route int64)
}

// New returns a service that calls wake when it has given a route something to send.
func New(letters *store.Store, wake func(route int64)) *Service {
	return &Service{store: letters, wake: wake}
}
