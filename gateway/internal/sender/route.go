package sender

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/bodies"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/preflight"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/timing"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/pacing"
)

const (
	// poll is the longest that a sender goes without looking at the store, where
	// other replicas leave it work.
	poll = 100 * time.Millisecond
	// linger is how long an idle sender keeps its lease, and its memory of recent sends.
	linger = 3 * time.Second
)

// routeSender is the one goroutine that sends for a route.
//
// Several of its methods return a blocker beside their error. A blocker is a broker or a
// registry that is away: that source of sends waits and tries again, and the others go on.
type routeSender struct {
	*Senders
	routeID int64
	lease   *store.Lease
	wake    <-chan struct{}

	// route and row are read afresh for each round.
	route *catalog.Route
	row   store.Route

	pacer pacing.Pacer
	// brokerRate is the broker's cap, as the latest destination gave it.
	brokerRate float64
	runs       map[int64]*jobRun
	// lastServed is the job that last had the route's budget, or 0 for the ladder.
	lastServed                 int64
	ladderDelay, recoveryDelay delay
	probing                    probing
	lastError                  string
}

// delay holds back one source of sends after a blocker, for longer each time.
type delay struct {
	backoff timing.Backoff
	until   time.Time
}

func (d *delay) remaining() time.Duration { return time.Until(d.until) }

// backOff lengthens a delay after a blocker, or ends it if there was none.
func (s *routeSender) backOff(ctx context.Context, d *delay, blocker error) {
	if blocker == nil {
		*d = delay{}
		return
	}
	d.until = time.Now().Add(d.backoff.Next())
	s.logOnce(ctx, blocker)
}

func (s *routeSender) logOnce(ctx context.Context, err error) {
	if ctx.Err() == nil && err.Error() != s.lastError {
		s.lastError = err.Error()
		s.Log.Warn("sending is held up, and will be tried again", "route", s.route.Name,
			"error", s.route.Inspector.Redaction().MaskQuotes(err.Error()))
	}
}

func (s *routeSender) run(ctx context.Context) {
	var backoff timing.Backoff
	for busy := time.Now(); time.Since(busy) < linger && ctx.Err() == nil; {
		working, endWork := s.Memory.StartWork(ctx)
		wait, hasWork, err := s.round(working)
		endWork()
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
			select {
			case <-ctx.Done():
			case <-s.wake:
			case <-time.After(min(wait, poll)):
			}
		}
	}
}

// round does the next piece of work. It returns how long to wait for more, and
// whether the route still needs a sender.
func (s *routeSender) round(ctx context.Context) (wait time.Duration, hasWork bool, err error) {
	s.route = s.Routes.Load().ByID(s.routeID)
	s.row, err = s.Store.Route(ctx, s.routeID)
	if err != nil || s.row.Paused || s.route.Removed {
		return poll, false, err
	}
	agenda, err := s.Store.Agenda(ctx, s.routeID)
	if err != nil {
		return 0, true, err
	}
	if agenda.Sending {
		// Nothing may overtake a send that has no answer yet.
		wait, err := s.recoverSends(ctx)
		return wait, true, err
	}
	dueBy := func(due, by policy.Instant) bool { return due != 0 && due <= by }
	if dueBy(agenda.NextTimeout, store.Now()) {
		if err := s.timeOutCompletions(ctx); err != nil {
			return 0, true, err
		}
	}
	jobs, err := s.Store.Jobs(ctx, []int64{s.routeID}, []dlqv1.ReplayState{running}, math.MaxInt64, pacing.MaxBatch)
	if err != nil {
		return 0, true, err
	}
	soon := store.Now().Add(linger)
	probing := agenda.NextRetry != 0 && s.route.InOutage(s.row, store.Now())
	hasWork = len(jobs) > 0 || dueBy(agenda.NextRetry, soon) || dueBy(agenda.NextTimeout, soon) || probing
	wait, err = s.takeTurns(ctx, agenda, jobs)
	return wait, hasWork, err
}

// takeTurns offers the route's budget to the ladder and each job in rotation, so
// that none starves another. It stops at the first that uses it.
func (s *routeSender) takeTurns(ctx context.Context, agenda store.Agenda, newestFirst []*store.Job) (time.Duration, error) {
	// The job with id 0 stands for the ladder.
	turns := append(slices.Clone(newestFirst), &store.Job{})
	slices.Reverse(turns)
	maps.DeleteFunc(s.runs, func(id int64, _ *jobRun) bool {
		return !slices.ContainsFunc(turns, func(job *store.Job) bool { return job.ID == id })
	})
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

// prepare is preflight.Prepare, with a bucket that is away as a blocker.
func prepare(ctx context.Context, letters *store.Store, route *catalog.Route, t preflight.Terms, items []store.Item) (candidates []*preflight.Candidate, blocker, err error) {
	candidates, err = preflight.Prepare(ctx, letters, route, t, items)
	if errors.Is(err, bodies.ErrAway) {
		return nil, err, nil
	}
	return candidates, preflight.Blocker(candidates, t), err
}
