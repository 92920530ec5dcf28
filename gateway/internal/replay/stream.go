package replay

import (
	"cmp"
	"context"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/gateway/internal/timing"
)

// streamBatches is how many batches a job with no rate sends before others get their turn.
const streamBatches = 10

// stream delivers a job that nothing holds back. While one batch is with the broker
// it commits the answers to the one before and claims the one after. A batch is
// published only once the one before has gone through, so none overtakes another.
func (s *sender) stream(ctx context.Context, job *store.Job, r *run, claimed []*candidate) (trouble, err error) {
	finishing, cancel := timing.WithGrace(ctx)
	defer cancel()
	current := s.launch(finishing, claimed, nil)
	for batches := 1; batches < streamBatches && err == nil; batches++ {
		if claimed, err = s.claimAhead(ctx, job, r); len(claimed) == 0 {
			break
		}
		current.commits = append(current.commits, claimed[0].checkedIn)
		<-current.answered
		trouble = current.trouble
		next := s.launch(finishing, claimed, trouble)
		var landed *store.Tx
		if landed, err = s.land(finishing, current); err == nil {
			next.commits = append(next.commits, landed)
		}
		if current = next; trouble != nil {
			break
		}
	}
	_, landErr := s.land(finishing, current)
	return cmp.Or(trouble, current.trouble), cmp.Or(err, landErr)
}

// claimAhead claims nothing where the job's next turn has something to deal with.
func (s *sender) claimAhead(ctx context.Context, job *store.Job, r *run) ([]*candidate, error) {
	candidates, err := s.nextCandidates(ctx, job, r, maxBatch)
	if err != nil || len(candidates) == 0 || impediment(candidates, jobTerms(s.route, job.ID, job.Request)) != nil {
		return nil, err
	}
	return s.claimItems(ctx, job, r, candidates, maxBatch)
}
