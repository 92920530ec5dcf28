// Package replay sends letters again, for jobs and for the retry ladder.
//
// Each route has one sender across all replicas, by a lease. It works in
// batches: it commits a claim on the letters, publishes them, and commits what
// the broker answered. A letter found claimed with no answer is resent only where
// that cannot duplicate it silently.
package replay

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/gateway/internal/timing"
)

// patrol is how often to look for routes with work that no one announced, such
// as a dead replica's. Work due within twice that starts a sender.
const patrol = 500 * time.Millisecond

// Options are what a Service needs.
type Options struct {
	Store  *store.Store
	Routes *catalog.Current
	Lease  time.Duration
	Log    *slog.Logger
	// Published counts a broker's answer to a send.
	Published func(route string, status drivers.Status)
}

// Service creates and steers jobs, and runs the senders.
type Service struct {
	Options

	mu      sync.Mutex
	ctx     context.Context // nil unless Run is running
	senders map[int64]chan struct{}
	running sync.WaitGroup
}

// New returns a service that sends nothing until Run.
func New(options Options) *Service {
	return &Service{Options: options, senders: map[int64]chan struct{}{}}
}

// Run sends until the context ends, then finishes the batches under way.
func (s *Service) Run(ctx context.Context) {
	s.mu.Lock()
	s.ctx = ctx
	s.mu.Unlock()
	for ok := true; ok; ok = timing.Sleep(ctx, patrol) {
		routes, err := s.Store.RoutesWithWork(ctx, store.Now().Add(2*patrol))
		if err != nil {
			s.Log.Debug("looking for letters to send failed", "error", err)
		}
		for _, route := range routes {
			s.Wake(route)
		}
	}
	s.mu.Lock()
	s.ctx = nil
	s.mu.Unlock()
	s.running.Wait()
}

// Wake says that a route may have something to send now.
func (s *Service) Wake(routeID int64) {
	if route := s.Routes.Load().ByID(routeID); route == nil || route.Removed {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if wake, ok := s.senders[routeID]; ok || s.ctx == nil {
		select {
		case wake <- struct{}{}:
		default:
		}
		return
	}
	ctx, wake := s.ctx, make(chan struct{}, 1)
	s.senders[routeID] = wake
	s.running.Go(func() {
		held, _ := s.Store.WithLease(ctx, routeID, s.Lease, func(ctx context.Context, lease *store.Lease) {
			(&sender{Service: s, routeID: routeID, lease: lease, wake: wake, runs: map[int64]*run{}}).run(ctx)
		})
		if !held {
			// The next patrol tries again, and wakes until then cost nothing.
			timing.Sleep(ctx, patrol/2)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.senders, routeID)
	})
}
