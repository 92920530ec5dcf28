package autoreplay

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/internal/timing"
)

// RunOptions are what Run needs beside the service.
type RunOptions struct {
	Routes *catalog.Current
	// Sweep is how often each rule is looked at.
	Sweep  time.Duration
	Memory *budget.Share
	Log    *slog.Logger
}

// maxSearches bounds the rules that search for letters at once.
const maxSearches = 4

// Run runs every route's rules until the context ends. Call it on the replica that has the
// housekeeping lease. Each route has a goroutine, so a long search holds up no other.
func (s *Service) Run(ctx context.Context, options RunOptions) {
	var workers sync.WaitGroup
	defer workers.Wait()
	searches, started := make(chan struct{}, maxSearches), map[int64]bool{}
	for ok := true; ok; ok = timing.Sleep(ctx, options.Sweep) {
		for _, route := range options.Routes.Load().All {
			if len(route.AutoReplay) > 0 && !started[route.ID] {
				started[route.ID] = true
				w := &worker{Service: s, RunOptions: options, searches: searches}
				workers.Go(func() { w.run(ctx, route.ID) })
			}
		}
	}
}

// worker takes one route's rules in turn, so that two of them never choose the same letter.
type worker struct {
	*Service
	RunOptions
	searches chan struct{}
	route    *catalog.Route
	turns    map[string]*turn
}

func (w *worker) run(ctx context.Context, routeID int64) {
	for ok := true; ok; ok = timing.Sleep(ctx, w.Sweep) {
		if route := w.Routes.Load().ByID(routeID); route != w.route {
			// After a reload, a rule can match letters that it has passed.
			w.route, w.turns = route, map[string]*turn{}
		}
		for _, rule := range w.route.AutoReplay {
			t := w.turns[rule.Name]
			if t == nil {
				t = &turn{worker: w, rule: rule}
				w.turns[rule.Name] = t
			}
			err := t.take(ctx)
			if err != nil && !t.failing && ctx.Err() == nil {
				w.Log.Warn("an auto_replay rule failed, and will be tried again", "route", w.route.Name, "rule", rule.Name, "error", err)
			}
			t.failing = err != nil
		}
	}
}
