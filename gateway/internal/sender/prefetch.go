package sender

import (
	"context"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/preflight"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy/pacing"
)

// prefetchTTL is how long a prefetched batch stays valid.
const prefetchTTL = 2 * time.Second

// prefetch is the preparation of a job's items after some place in its order.
type prefetch struct {
	route   *catalog.Route
	after   int64
	started time.Time

	// The rest is set once done is closed.
	done         chan struct{}
	candidates   []*preflight.Candidate
	blocker, err error
}

func (s *routeSender) startPrefetch(ctx context.Context, job *store.Job, after int64, limit int) *prefetch {
	p := &prefetch{route: s.route, after: after, started: time.Now(), done: make(chan struct{})}
	s.running.Go(func() {
		defer close(p.done)
		var items []store.Item
		items, p.err = s.Store.PendingItems(ctx, job.ID, after, limit)
		if len(items) > 0 && p.err == nil {
			p.candidates, p.blocker, p.err = prepare(ctx, s.Store, p.route, preflight.JobTerms(p.route, job), items)
		}
	})
	return p
}

// nextCandidates prepares the items at a job's cursor. When no rate holds the job
// back, it also starts on the following ones, while these are being sent.
func (s *routeSender) nextCandidates(ctx context.Context, job *store.Job, r *jobRun, limit int) *prefetch {
	current := r.next
	if current == nil || current.after != r.pass.cursor || current.route != s.route || time.Since(current.started) > prefetchTTL {
		current = s.startPrefetch(ctx, job, r.pass.cursor, limit)
	}
	<-current.done
	r.next = nil
	if n := len(current.candidates); n > 0 && limit == pacing.MaxBatch {
		r.next = s.startPrefetch(ctx, job, current.candidates[n-1].Seq, limit)
	}
	return current
}
