package replay

import (
	"context"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
)

// readingAge is how long what a reading learnt about destinations can be trusted.
const readingAge = 2 * time.Second

// reading is the preparation of a job's items after some place in its order.
type reading struct {
	route   *catalog.Route
	after   int64
	started time.Time

	done       chan struct{}
	candidates []*candidate
	err        error
}

func (s *sender) read(ctx context.Context, job *store.Job, after int64, limit int) *reading {
	r := &reading{route: s.route, after: after, started: time.Now(), done: make(chan struct{})}
	s.running.Go(func() {
		defer close(r.done)
		var items []store.Item
		if items, r.err = s.Store.PendingItems(ctx, job.ID, after, limit); len(items) > 0 && r.err == nil {
			r.candidates, r.err = prepare(ctx, s.Store, r.route, jobTerms(r.route, job.ID, job.Request), items)
		}
	})
	return r
}

// nextCandidates prepares the items at a run's cursor. When no rate holds the job
// back, it also starts on the following ones, while these are being sent.
func (s *sender) nextCandidates(ctx context.Context, job *store.Job, r *run, limit int) ([]*candidate, error) {
	current := r.ahead
	if current == nil || current.after != r.cursor || current.route != s.route || time.Since(current.started) > readingAge {
		current = s.read(ctx, job, r.cursor, limit)
	}
	<-current.done
	if r.ahead = nil; limit == maxBatch && len(current.candidates) > 0 {
		r.ahead = s.read(ctx, job, current.candidates[len(current.candidates)-1].Seq, limit)
	}
	return current.candidates, current.err
}
