package intake

import (
	"context"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
)

// maxMerged bounds how many arrivals of different callers share one transaction.
const maxMerged = 1000

// queue names the arrivals that can be entered together: a route's failures, or its completions.
type queue struct {
	route       *catalog.Route
	completions bool
}

type submission struct {
	arrivals []*arrival
	done     chan error
}

// merge commits arrivals. Those of concurrent callers share one transaction, which
// costs far less than one each, even in a shared commit.
func (in *Intake) merge(ctx context.Context, q queue, arrivals []*arrival) error {
	own := &submission{arrivals: arrivals, done: make(chan error, 1)}
	in.mu.Lock()
	waiting, busy := in.waiting[q]
	in.waiting[q] = append(waiting, own)
	in.mu.Unlock()
	if !busy {
		go in.commitWaiting(context.WithoutCancel(ctx), q)
	}
	return <-own.done
}

func (in *Intake) commitWaiting(ctx context.Context, q queue) {
	for {
		in.mu.Lock()
		waiting := in.waiting[q]
		if len(waiting) == 0 {
			delete(in.waiting, q)
			in.mu.Unlock()
			return
		}
		n := store.Fitting(waiting, maxMerged, func(s *submission) int64 { return int64(len(s.arrivals)) })
		in.waiting[q] = waiting[n:]
		in.mu.Unlock()

		var arrivals []*arrival
		for _, s := range waiting[:n] {
			arrivals = append(arrivals, s.arrivals...)
		}
		err := in.write(ctx, q.route, arrivals, func(g *ledger) {
			if q.completions {
				g.complete()
				return
			}
			for _, a := range arrivals {
				g.fail(a)
			}
		})
		for _, s := range waiting[:n] {
			s.done <- err
		}
	}
}
