// Package sender publishes letters again, for jobs and for the retry ladder.
//
// Each route has one sender across all replicas, by a lease. It works in batches: it
// commits a claim on the letters, publishes them, and commits what the broker answered.
// Package lifecycle decides each of those steps, and package pacing how many may go.
package sender

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/internal/timing"
)

// patrol is how often to look for routes with work that no one announced, such
// as a dead replica's. Work due within twice that starts a sender.
const patrol = 500 * time.Millisecond

// Options are what Senders need.
type Options struct {
	Store  *store.Store
	Routes *catalog.Current
	Memory *budget.Share
	Lease  time.Duration
	Log    *slog.Logger
	// Published counts a broker's answer to a send.
	Published func(route string, status drivers.Status)
}

// Senders runs a sender for each route that has something to send.
type Senders struct {
	Options
	brokerRates brokerRates

	mu sync.Mutex
	// ctx is nil unless Run is running.
	ctx context.Context
	// wakeUps has a channel for each route whose sender is running.
	wakeUps map[int64]chan struct{}
	running sync.WaitGroup
}

// New returns senders that send nothing until Run.
func New(options Options) *Senders {
	return &Senders{Options: options, wakeUps: map[int64]chan struct{}{}}
}

// Run sends until the context ends, then finishes the batches under way.
func (s *Senders) Run(ctx context.Context) {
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
func (s *Senders) Wake(routeID int64) {
	if route := s.Routes.Load().ByID(routeID); route == nil || route.Removed {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if wake, ok := s.wakeUps[routeID]; ok || s.ctx == nil {
		select {
		case wake <- struct{}{}:
		default:
		}
		return
	}
	ctx, wake := s.ctx, make(chan struct{}, 1)
	s.wakeUps[routeID] = wake
	s.running.Go(func() {
		held, _ := s.Store.WithLease(ctx, routeID, s.Lease, func(ctx context.Context, lease *store.Lease) {
			(&routeSender{Senders: s, routeID: routeID, lease: lease, wake: wake, runs: map[int64]*jobRun{}}).run(ctx)
		})
		if !held {
			// The next patrol tries again, and wakes until then cost nothing.
			timing.Sleep(ctx, patrol/2)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.wakeUps, routeID)
	})
}
