package jobs

import (
	"context"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/preflight"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/pacing"
)

// Sendable returns the items that a job with no force would send now, numbered again.
func (s *Service) Sendable(ctx context.Context, route *catalog.Route, items []store.Item) (sendable []store.Item, err error) {
	p := newPlanner(route, &store.Job{})
	_, err = s.store.Rehearse(ctx, route.ID, func(tx *store.Tx) error {
		p.held = heldByOthers(tx, nil)
		return nil
	})
	for len(items) > 0 && err == nil {
		var candidates []*preflight.Candidate
		candidates, err = preflight.Prepare(ctx, s.store, route, p.terms, items[:min(len(items), pacing.MaxBatch)])
		if err != nil {
			break
		}
		_, err = s.store.Rehearse(ctx, route.ID, func(tx *store.Tx) error {
			checker := preflight.NewChecker(tx, route, p.terms, candidates, p.outstanding)
			spent := triedTooOften(tx, route, candidates)
			for _, c := range candidates {
				if !spent[c.Letter] && p.predict(checker, c) {
					sendable = append(sendable, c.Item)
					sendable[len(sendable)-1].Seq = int64(len(sendable))
				}
			}
			return nil
		})
		items = items[len(candidates):]
	}
	return sendable, err
}

// triedTooOften is the check of replay.max_per_letter, but it also counts the jobs whose send
// the broker refused. A person may try such a letter for ever. A rule must not.
func triedTooOften(tx *store.Tx, route *catalog.Route, candidates []*preflight.Candidate) map[int64]bool {
	limit := int64(route.Replay.MaxPerLetter)
	var near []int64
	for _, c := range candidates {
		if l := tx.Letter(c.Letter); l != nil && l.Send >= limit {
			near = append(near, l.ID)
		}
	}
	spent := map[int64]bool{}
	for letter, sends := range tx.Sends(near) {
		spent[letter] = lifecycle.JobsThatTried(sends, 0) >= limit
	}
	return spent
}

// CreateWith is Create for a caller that has narrowed the request's selection to these items.
func (s *Service) CreateWith(ctx context.Context, route *catalog.Route, request *dlqv1.CreateReplayRequest, actor string, items []store.Item) (*dlqv1.Replay, error) {
	return s.create(ctx, route, request, actor, func(*dlqv1.CreateReplayRequest) ([]store.Item, int64, error) { return items, 0, nil })
}
