package gateway

import (
	"context"
	"sync"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/alert"
	"github.com/dlq-gateway/dlq/gateway/internal/approval"
	"github.com/dlq-gateway/dlq/gateway/internal/autoreplay"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/retention"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/internal/timing"
)

// runHousekeeping runs retention and alerts whenever this replica has the lease for them.
func (g *instance) runHousekeeping(ctx context.Context, lease, sweep time.Duration) {
	for ok := true; ok; ok = timing.Sleep(ctx, lease/4) {
		_, err := g.Store.WithLease(ctx, g.Routes.Load().Housekeeping, lease, func(ctx context.Context, _ *store.Lease) {
			// A long purge must not hold up an alert.
			var tasks sync.WaitGroup
			tasks.Go(func() { g.repeat(ctx, sweep, "retention", retention.New(g.Store).Sweep) })
			tasks.Go(func() { g.repeat(ctx, sweep, "checking alerts", alert.NewWatcher(g.Store, g.Health, g.Log).Evaluate) })
			tasks.Go(func() {
				g.repeat(ctx, sweep, "expiring approvals", func(ctx context.Context, _ *catalog.Table) error { return approval.Expire(ctx, g.Store) })
			})
			tasks.Go(func() { g.repeat(ctx, sweep, "finishing an approved change", g.FinishApproved(lease)) })
			tasks.Go(func() {
				g.repeat(ctx, min(sweep, time.Second), "encrypting older data", g.reencrypt(g.Store.NewReencrypter()))
			})
			tasks.Go(func() {
				g.AutoReplay.Run(ctx, autoreplay.RunOptions{Routes: g.Routes, Sweep: sweep, Memory: g.memory.Sends, Log: g.Log})
			})
			alert.CallWebhooks(ctx, g.Store, g.Routes, g.Healthy, g.Log)
			tasks.Wait()
		})
		if err != nil {
			g.Log.Debug("taking the housekeeping lease failed", "error", err)
		}
	}
}

func (g *instance) reencrypt(reencrypter *store.Reencrypter) func(context.Context, *catalog.Table) error {
	return func(ctx context.Context, _ *catalog.Table) error {
		finished, err := reencrypter.Run(ctx)
		if finished {
			g.Log.Info("all stored data is now encrypted with the first key")
		}
		return err
	}
}

// repeat logs the first of each run of failures.
func (g *instance) repeat(ctx context.Context, interval time.Duration, name string, task func(context.Context, *catalog.Table) error) {
	failing := false
	for ok := true; ok; ok = timing.Sleep(ctx, interval) {
		err := task(ctx, g.Routes.Load())
		if err != nil && !failing && ctx.Err() == nil {
			g.Log.Warn(name+" failed, and will be tried again", "error", err)
		}
		failing = err != nil
	}
}
