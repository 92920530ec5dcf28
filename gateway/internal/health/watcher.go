package health

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/timing"
)

// One broker gets at most this many questions a second, after a burst at the start.
// With many routes the intervals stretch, and the broker's load stays the same.
const (
	backlogRate, sourceRate = 2, 2
	// A check is several requests.
	checkRate = 0.5
	burst     = 10

	tick           = 250 * time.Millisecond
	backlogTimeout = 10 * time.Second
)

// watcher asks one broker about its routes. The monitor's mutex guards its facts.
type watcher struct {
	*Monitor
	stop  context.CancelFunc
	loops sync.WaitGroup

	routes map[int64]*routeFacts
	queues map[string]*queueFacts
	// silentSince is when questions began to time out, or zero if the last one did not.
	silentSince time.Time
}

type routeFacts struct {
	route      *catalog.Route
	sourceErr  error
	sourceTime time.Time
	dangers    []*dlqv1.Finding
	checkTime  time.Time
	checked    situation
}

// situation is what a check depends on. The check runs again when it changes.
type situation struct {
	route         *catalog.Route
	sourceMissing bool
	capture       dlqv1.HealthState
}

type queueFacts struct {
	routes  []*catalog.Route
	backlog backlog
	due     time.Time
	// failures is the sum of the routes' failures in the store at the last count.
	failures int64
}

func (m *Monitor) startWatcher(link drivers.Broker) *watcher {
	ctx, stop := context.WithCancel(context.Background())
	w := &watcher{Monitor: m, stop: stop}
	w.loops.Go(func() { poll(ctx, sourceRate, w.dueSources, w.readSource) })
	w.loops.Go(func() { poll(ctx, checkRate, w.dueChecks, w.runCheck) })
	if counter, ok := link.(drivers.BacklogCounter); ok {
		w.loops.Go(func() {
			poll(ctx, backlogRate, w.dueQueues, func(ctx context.Context, queue *queueFacts) { w.readBacklog(ctx, counter, queue) })
		})
	}
	return w
}

// poll asks about whatever is due, one at a time and no faster than perSecond.
func poll[T any](ctx context.Context, perSecond rate.Limit, due func() []T, ask func(context.Context, T)) {
	pace := rate.NewLimiter(perSecond, burst)
	for ctx.Err() == nil {
		for _, subject := range due() {
			if pace.Wait(ctx) != nil {
				return
			}
			ask(ctx, subject)
		}
		timing.Sleep(ctx, tick)
	}
}

// watch keeps what is known of the routes that still name the same things. The caller holds mu.
func (w *watcher) watch(routes []*catalog.Route) {
	oldRoutes, oldQueues := w.routes, w.queues
	w.routes, w.queues = map[int64]*routeFacts{}, map[string]*queueFacts{}
	for _, route := range routes {
		facts := oldRoutes[route.ID]
		if facts == nil || facts.route.Route.Route != route.Route.Route {
			facts = &routeFacts{}
		}
		facts.route, w.routes[route.ID] = route, facts
		if route.Queue == "" {
			continue
		}
		if w.queues[route.Queue] == nil {
			w.queues[route.Queue] = cmp.Or(oldQueues[route.Queue], &queueFacts{})
			w.queues[route.Queue].routes = nil
		}
		w.queues[route.Queue].routes = append(w.queues[route.Queue].routes, route)
	}
}

func (w *watcher) dueSources() []*routeFacts {
	w.mu.Lock()
	defer w.mu.Unlock()
	due := slices.DeleteFunc(slices.Collect(maps.Values(w.routes)), func(f *routeFacts) bool {
		// A source that could not be read is asked about sooner, so that its return shows quickly.
		return time.Since(f.sourceTime) < w.intervals.source && (f.sourceErr == nil || time.Since(f.sourceTime) < w.intervals.source/5)
	})
	slices.SortFunc(due, func(a, b *routeFacts) int { return a.sourceTime.Compare(b.sourceTime) })
	return due
}

func (w *watcher) readSource(ctx context.Context, facts *routeFacts) {
	w.mu.Lock()
	route := facts.route
	w.mu.Unlock()
	_, err := route.DescribeSource(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	facts.sourceErr, facts.sourceTime = err, time.Now()
	w.noteAnswer(err)
}

// noteAnswer tracks a broker that holds its connections open and says nothing. The caller holds mu.
func (w *watcher) noteAnswer(err error) {
	switch {
	case !errors.Is(err, context.DeadlineExceeded):
		w.silentSince = time.Time{}
	case w.silentSince.IsZero():
		w.silentSince = time.Now()
	}
}

// situationOf needs mu.
func (w *watcher) situationOf(facts *routeFacts) situation {
	return situation{facts.route, errors.Is(facts.sourceErr, drivers.ErrNotFound), w.options.Drains.Progress(facts.route).State}
}

func (w *watcher) dueChecks() (due []*routeFacts) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, facts := range w.routes {
		now := w.situationOf(facts)
		// A check of a broker that is away would find nothing, and clear the dangers that are known.
		away := now.capture == dlqv1.HealthState_HEALTH_STATE_CONNECTING ||
			now.capture == dlqv1.HealthState_HEALTH_STATE_BROKER_DOWN && facts.sourceErr != nil
		if !facts.sourceTime.IsZero() && !away && (now != facts.checked || time.Since(facts.checkTime) > w.intervals.check) {
			due = append(due, facts)
		}
	}
	slices.SortFunc(due, func(a, b *routeFacts) int { return a.checkTime.Compare(b.checkTime) })
	return due
}

func (w *watcher) runCheck(ctx context.Context, facts *routeFacts) {
	w.mu.Lock()
	facts.checked, facts.checkTime = w.situationOf(facts), time.Now()
	route := facts.route
	w.mu.Unlock()
	w.Check(ctx, route)
}

func (w *watcher) dueQueues() []*queueFacts {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(w.queues)), func(q *queueFacts) bool {
		connecting := w.options.Drains.Progress(q.routes[0]).State == dlqv1.HealthState_HEALTH_STATE_CONNECTING
		return connecting || time.Now().Before(q.due)
	})
}

func (w *watcher) readBacklog(ctx context.Context, counter drivers.BacklogCounter, queue *queueFacts) {
	w.mu.Lock()
	routes, before, failuresBefore := queue.routes, queue.backlog, queue.failures
	w.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, backlogTimeout)
	defer cancel()
	count, err := counter.Backlog(ctx, routes[0].Route.Route)
	progress := w.options.Drains.Progress(routes[0])
	moved := progress.LastCapture.After(before.time) || progress.State != dlqv1.HealthState_HEALTH_STATE_OK
	failures := failuresBefore
	if count > 0 && w.options.Replicated {
		failures = w.storedFailures(ctx, routes)
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	w.noteAnswer(err)
	queue.failures, queue.due = failures, time.Now().Add(w.intervals.backlog)
	queue.backlog = before.next(count, moved || failures != failuresBefore, time.Now())
	if err != nil {
		queue.backlog = backlog{}
	}
	if errors.Is(err, drivers.ErrUnknown) {
		// The broker will not tell until someone changes a permission.
		queue.due = time.Now().Add(w.intervals.check)
	}
}

// storedFailures rises while any replica captures. It is zero if the store does not answer.
func (w *watcher) storedFailures(ctx context.Context, routes []*catalog.Route) (failures int64) {
	summaries, _ := w.options.Store.Summaries(ctx, catalog.IDs(routes))
	for _, summary := range summaries {
		failures += summary.Failures
	}
	return failures
}
