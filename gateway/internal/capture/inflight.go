package capture

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
)

const (
	// maxMoving bounds the letters on their way from Receive to Ack.
	maxMoving = 6 * maxBatch
	// maxHeld bounds the letters that cannot be stored now. Past it the whole queue waits.
	maxHeld = maxBatch
)

// batch is deliveries of one route that were received together.
type batch struct {
	// route and captured are nil until the deliveries have been dispatched.
	route      *catalog.Route
	captured   *intake.Captured
	deliveries []drivers.Delivery

	// stored are the deliveries that may be acknowledged. err is why the commit failed.
	stored []drivers.Delivery
	err    error
}

// locks is the state of a batch's locks on the broker.
type locks struct {
	received, renewed time.Time
	// held says that the batch waits for its route, and not for its turn.
	held bool
}

// blockage is a route whose letters cannot be stored, with those letters in order.
type blockage struct {
	// cause is nil while the route catches up.
	cause   error
	batches []*batch
}

// inFlight is every delivery that one receiver has taken and not yet acknowledged.
type inFlight struct {
	// changed is signalled when there may be room for more.
	changed chan struct{}

	mu      sync.Mutex
	batches map[*batch]locks
	blocked map[*catalog.Route]*blockage
	// unknown has the routes whose sources keep some letters undecided.
	unknown map[int64]error
}

func newInFlight() *inFlight {
	return &inFlight{changed: make(chan struct{}, 1), batches: map[*batch]locks{}, blocked: map[*catalog.Route]*blockage{}}
}

func (f *inFlight) signal() {
	select {
	case f.changed <- struct{}{}:
	default:
	}
}

func (f *inFlight) track(b *batch) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.batches[b] = locks{received: time.Now(), renewed: time.Now()}
}

func (f *inFlight) untrack(batches []*batch) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, b := range batches {
		delete(f.batches, b)
	}
	f.signal()
}

// divide replaces batches with their parts, and returns the part that has no route yet.
func (f *inFlight) divide(whole []*batch, parts dispatched) (undecided []*batch) {
	f.mu.Lock()
	defer f.mu.Unlock()
	state := locks{received: time.Now(), renewed: time.Now()}
	for _, b := range whole {
		if renewed := f.batches[b].renewed; renewed.Before(state.renewed) {
			state.renewed = renewed
		}
		delete(f.batches, b)
	}
	for _, b := range parts.batches {
		f.batches[b] = state
	}
	f.unknown = parts.unknown
	if len(parts.undecided) == 0 {
		return nil
	}
	rest := &batch{deliveries: parts.undecided}
	state.held = true
	f.batches[rest] = state
	return []*batch{rest}
}

// block holds a batch behind the earlier ones of its route. It says whether it is the first.
func (f *inFlight) block(b *batch) (first bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	first = f.blocked[b.route] == nil
	if first {
		f.blocked[b.route] = &blockage{}
	}
	blocked := f.blocked[b.route]
	blocked.batches = append(blocked.batches, b)
	if !errors.Is(b.err, errBehind) {
		blocked.cause = b.err
	}
	state := f.batches[b]
	state.held = true
	f.batches[b] = state
	return first
}

func (f *inFlight) isBlocked(route *catalog.Route) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.blocked[route] != nil
}

// blockedBatches returns the held batches of each blocked route.
func (f *inFlight) blockedBatches() map[*catalog.Route][]*batch {
	f.mu.Lock()
	defer f.mu.Unlock()
	batches := map[*catalog.Route][]*batch{}
	for route, blocked := range f.blocked {
		batches[route] = slices.Clone(blocked.batches)
	}
	return batches
}

// unblock drops a route's first held batches, which are now stored. It says whether none is left.
func (f *inFlight) unblock(route *catalog.Route, stored int, cause error) (caughtUp bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	blocked := f.blocked[route]
	blocked.batches, blocked.cause = slices.Delete(blocked.batches, 0, stored), cause
	if len(blocked.batches) > 0 {
		return false
	}
	delete(f.blocked, route)
	f.signal()
	return true
}

// load is a count of what is in flight.
type load struct {
	moving, held, blockedRoutes int
	// oldest is when the oldest moving batch was received, or zero.
	oldest time.Time
}

func (f *inFlight) load() (l load) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for b, state := range f.batches {
		if state.held {
			l.held += len(b.deliveries)
			continue
		}
		l.moving += len(b.deliveries)
		if l.oldest.IsZero() || state.received.Before(l.oldest) {
			l.oldest = state.received
		}
	}
	l.blockedRoutes = len(f.blocked)
	return l
}

// dueForRenewal returns the batches whose locks are older than age, and counts them as renewed.
func (f *inFlight) dueForRenewal(age time.Duration) (due []*batch) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for b, state := range f.batches {
		if time.Since(state.renewed) > age {
			state.renewed = time.Now()
			f.batches[b] = state
			due = append(due, b)
		}
	}
	return due
}

// tracksAll says whether every one of the batches is still in flight.
func (f *inFlight) tracksAll(batches []*batch) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return !slices.ContainsFunc(batches, func(b *batch) bool { return f.batches[b].received.IsZero() })
}

// problem returns why a route's letters are not being stored, or nil. queueWaits
// says that held letters keep the whole queue from being read.
func (f *inFlight) problem(routeID int64, queueWaits bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	causes := map[int64]error{}
	maps.Copy(causes, f.unknown)
	for route, blocked := range f.blocked {
		if blocked.cause != nil {
			causes[route.ID] = blocked.cause
		}
	}
	if causes[routeID] != nil || !queueWaits || len(causes) == 0 {
		return causes[routeID]
	}
	return fmt.Errorf("the queue waits for another route that shares it: %w", causes[slices.Min(slices.Collect(maps.Keys(causes)))])
}
