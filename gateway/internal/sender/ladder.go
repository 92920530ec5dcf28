package sender

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/preflight"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
)

// ladderTurn sends the letters whose rung has come. It returns how long to wait,
// or zero if it did something.
func (s *routeSender) ladderTurn(ctx context.Context, nextRetry policy.Instant) (time.Duration, error) {
	if nextRetry == 0 {
		return poll, nil
	}
	inOutage, err := s.watchForOutage(ctx)
	if err != nil {
		return 0, err
	}
	limit, wait := s.ladderBudget(nextRetry, inOutage)
	if wait > 0 {
		return wait, nil
	}
	due, err := s.Store.Due(ctx, s.routeID, dlqv1.State_STATE_RETRYING, limit)
	if err != nil || len(due) == 0 {
		return poll, err
	}
	candidates, blocker, err := prepare(ctx, s.Store, s.route, preflight.LadderTerms, itemsInSourceOrder(due))
	if blocker == nil && err == nil {
		blocker, err = s.sendRetries(ctx, candidates, inOutage)
	}
	s.backOff(ctx, &s.ladderDelay, blocker)
	return 0, err
}

// ladderBudget returns how many retries may go now, or else how long to wait.
func (s *routeSender) ladderBudget(nextRetry policy.Instant, inOutage bool) (int, time.Duration) {
	wait := max(nextRetry.Sub(store.Now()), s.ladderDelay.remaining())
	if inOutage {
		wait = max(wait, time.Until(s.probing.next))
	}
	if wait > 0 {
		return 0, wait
	}
	limit, wait := s.routeBudget()
	if inOutage {
		limit = min(limit, 1)
	}
	return limit, wait
}

// itemsInSourceOrder returns letters as items that belong to no job.
func itemsInSourceOrder(letters []*store.Letter) []store.Item {
	slices.SortFunc(letters, func(a, b *store.Letter) int {
		return cmp.Or(cmp.Compare(a.Position, b.Position), cmp.Compare(a.ID, b.ID))
	})
	items := make([]store.Item, len(letters))
	for i, l := range letters {
		items[i] = store.Item{Letter: l.ID, Replays: l.Replays, Size: l.Weight()}
	}
	return items
}

func (s *routeSender) sendRetries(ctx context.Context, candidates []*preflight.Candidate, inOutage bool) (blocker, err error) {
	batch, err := s.claimRetries(ctx, candidates)
	if err != nil || len(batch) == 0 {
		return nil, err
	}
	blocker, err = s.deliver(ctx, batch)
	if inOutage && blocker == nil {
		s.probing.latest, s.probing.next = batch[0].send, time.Now().Add(s.route.Retry.Probe)
	}
	return blocker, err
}

func (s *routeSender) claimRetries(ctx context.Context, candidates []*preflight.Candidate) (batch []*claimed, err error) {
	err = s.lease.Write(ctx, func(tx *store.Tx) error {
		if tx.Route.Paused {
			return nil
		}
		checker := preflight.NewChecker(tx, s.route, preflight.LadderTerms, candidates, preflight.Outstanding{})
		for _, c := range candidates {
			finding := checker.Check(c)
			l := finding.Letter
			if l == nil || l.State != dlqv1.State_STATE_RETRYING || l.DueTime > tx.Now {
				continue
			}
			noRetry := s.route.NoRetryReason(c.Address, c.Destination)
			if step, stopped := lifecycle.Retry(finding.Facts, finding.Skips, finding.Head != nil, noRetry, tx.Now); stopped {
				tx.Apply(l, nil, step)
				continue
			}
			batch = append(batch, s.claim(tx, preflight.LadderTerms, c, finding))
			checker.Going(l)
			tx.Route.Retries = tx.Route.Retries.CountSend(tx.Now)
		}
		return nil
	})
	return batch, err
}
