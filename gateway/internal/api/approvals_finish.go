package api

import (
	"context"
	"errors"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/approval"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

const longestFinishWait = 10 * time.Minute

// FinishApproved returns a task that finishes the approved changes that a crash or an error has cut
// short. It leaves each for a time to the replica that took the approval. The task is for one goroutine.
func (s *Services) FinishApproved(patience time.Duration) func(context.Context, *catalog.Table) error {
	nextTry := map[int64]policy.Instant{}
	return func(ctx context.Context, routes *catalog.Table) error {
		open, err := s.Store.OpenApprovals(ctx)
		if err != nil {
			return err
		}
		waiting := map[int64]policy.Instant{}
		for _, request := range open {
			route := routes.ByID(request.Route)
			if request.State != dlqv1.ApprovalState_APPROVAL_STATE_APPLYING || route == nil {
				continue
			}
			waiting[request.ID] = max(nextTry[request.ID], request.DecideTime.Add(patience))
			if _, busy := s.applying.Load(request.ID); busy || store.Now() < waiting[request.ID] {
				continue
			}
			_, failure := s.approve(ctx, request.Action, approval.Decision{Route: route, Request: request.ID, By: policy.Person{Name: request.Decider}})
			err = errors.Join(err, failure)
			// A try can read every letter of the route, so each wait is twice the last.
			now := store.Now()
			waiting[request.ID] = now.Add(min(now.Sub(request.DecideTime), longestFinishWait))
		}
		nextTry = waiting
		return err
	}
}
