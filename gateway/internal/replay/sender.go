package replay

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/gateway/internal/timing"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	maxBatch = 1000
	// poll is the longest that a sender goes without looking at the store, where
	// other replicas leave it work.
	poll = 100 * time.Millisecond
	// linger is how long an idle sender keeps its lease, and its memory of recent sends.
	linger = 3 * time.Second
)

// sender is the one goroutine that sends for a route.
type sender struct {
	*Service
	routeID int64
	lease   *store.Lease
	wake    <-chan struct{}

	// route and row are read afresh for each round.
	route *catalog.Route
	row   store.Route
	pacer pacer
	runs  map[int64]*run
	// lastServed is the job that last had the route's budget, or 0 for the ladder.
	lastServed int64
	ladder     ladder
	recovery   obstacle
	// unanswered counts the resends of a letter that did not get through either.
	unanswered map[int64]int
	lastError  string
}

// obstacle delays one source of sends after a failure, leaving the others to go on.
type obstacle struct {
	backoff timing.Backoff
	until   time.Time
}

func (o *obstacle) note(err error) {
	if err == nil {
		*o = obstacle{}
	} else {
		o.until = time.Now().Add(o.backoff.Next())
	}
}

func (o *obstacle) remaining() time.Duration { return time.Until(o.until) }

func (s *sender) run(ctx context.Context) {
	var backoff timing.Backoff
	for busy := time.Now(); time.Since(busy) < linger && ctx.Err() == nil; {
		wait, hasWork, err := s.round(ctx)
		switch {
		case errors.Is(err, store.ErrLeaseLost):
			return
		case err != nil:
			s.logOnce(ctx, err)
			timing.Sleep(ctx, backoff.Next())
		default:
			backoff = timing.Backoff{}
		}
		if hasWork {
			busy = time.Now()
		}
		if wait > 0 {
			timer := time.NewTimer(min(wait, poll))
			select {
			case <-ctx.Done():
			case <-s.wake:
			case <-timer.C:
			}
			timer.Stop()
		}
	}
}

func (s *sender) logOnce(ctx context.Context, err error) {
	if ctx.Err() == nil && err.Error() != s.lastError {
		s.lastError = err.Error()
		s.Log.Warn("sending is held up, and will be tried again", "route", s.route.Name, "error", err)
	}
}

// round does the next piece of work. It returns how long to wait for more, and
// whether the route still needs a sender.
func (s *sender) round(ctx context.Context) (wait time.Duration, hasWork bool, err error) {
	s.route = s.Routes.Load().ByID(s.routeID)
	if s.row, err = s.Store.Route(ctx, s.routeID); err != nil || s.row.Paused || s.route.Removed {
		return poll, false, err
	}
	agenda, err := s.Store.Agenda(ctx, s.routeID)
	if err != nil {
		return 0, true, err
	}
	if agenda.Sending {
		// Nothing may overtake a send whose fate is open.
		wait, err := s.recoverSends(ctx)
		return wait, true, err
	}
	if agenda.NextTimeout != 0 && agenda.NextTimeout <= store.Now() {
		if err := s.timeOutConfirmations(ctx); err != nil {
			return 0, true, err
		}
	}
	jobs, err := s.Store.Jobs(ctx, []int64{s.routeID}, []dlqv1.ReplayState{dlqv1.ReplayState_REPLAY_STATE_RUNNING}, math.MaxInt64, maxBatch)
	if err != nil {
		return 0, true, err
	}
	soon := store.Now().Add(linger)
	hasWork = len(jobs) > 0 || agenda.NextRetry != 0 && agenda.NextRetry < soon || agenda.NextTimeout != 0 && agenda.NextTimeout < soon ||
		agenda.NextRetry != 0 && s.route.InOutage(s.row, store.Now())
	wait, err = s.takeTurns(ctx, agenda, jobs)
	return wait, hasWork, err
}

// takeTurns offers the route's budget to the ladder and each job in rotation, so
// that none starves another. It stops at the first that uses it.
func (s *sender) takeTurns(ctx context.Context, agenda store.Agenda, newestFirst []*store.Job) (time.Duration, error) {
	turns := append(slices.Clone(newestFirst), &store.Job{})
	slices.Reverse(turns)
	for id := range s.runs {
		if !slices.ContainsFunc(turns, func(job *store.Job) bool { return job.ID == id }) {
			delete(s.runs, id)
		}
	}
	next := max(slices.IndexFunc(turns, func(job *store.Job) bool { return job.ID > s.lastServed }), 0)
	shortest := poll
	for _, job := range slices.Concat(turns[next:], turns[:next]) {
		var wait time.Duration
		var err error
		if job.ID == 0 {
			wait, err = s.ladderTurn(ctx, agenda.NextRetry)
		} else {
			wait, err = s.jobTurn(ctx, job)
		}
		if wait <= 0 || err != nil {
			s.lastServed = job.ID
			return 0, err
		}
		shortest = min(shortest, wait)
	}
	return shortest, nil
}
