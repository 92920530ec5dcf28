package sender

import (
	"cmp"
	"context"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/internal/timing"
	"github.com/dlq-gateway/dlq/policy/pacing"
)

// streamBatches is how many batches a job with no rate sends before others get their turn.
const streamBatches = 10

// stream delivers a job that nothing holds back. While one batch is with the broker
// it commits the answers to the one before and claims the one after. A batch is
// published only once the one before has gone through, so none overtakes another.
func (s *routeSender) stream(ctx context.Context, job *store.Job, r *jobRun, batch []*claimed) (blocker, err error) {
	finishing, cancel := timing.WithGrace(ctx)
	defer cancel()
	current := s.launch(finishing, batch, nil)
	for batches := 1; batches < streamBatches && blocker == nil && err == nil; batches++ {
		batch, err = s.claimAhead(ctx, job, r)
		if len(batch) == 0 {
			break
		}
		current.commits = append(current.commits, batch[0].tx)
		<-current.answered
		blocker = current.blocker
		next := s.launch(finishing, batch, blocker)
		var landed *store.Tx
		landed, err = s.land(finishing, current)
		if err == nil {
			next.commits = append(next.commits, landed)
		}
		current = next
	}
	_, landErr := s.land(finishing, current)
	return cmp.Or(blocker, current.blocker), cmp.Or(err, landErr)
}

// claimAhead returns nothing if the next batch is blocked; jobTurn reports why.
func (s *routeSender) claimAhead(ctx context.Context, job *store.Job, r *jobRun) ([]*claimed, error) {
	next := s.nextCandidates(ctx, job, r, pacing.MaxBatch)
	if next.err != nil || next.blocker != nil || len(next.candidates) == 0 {
		return nil, next.err
	}
	return s.claimItems(ctx, job, r, next.candidates, pacing.MaxBatch)
}
