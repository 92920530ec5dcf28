package capture

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/gateway/internal/timing"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	maxBatch = 1000
	// quotaBatch bounds how far one batch can overshoot capture.max_bytes.
	quotaBatch = 50
)

// drain reads one dead-letter queue for the routes that share it.
type drain struct {
	store  *store.Store
	intake *intake.Intake
	log    *slog.Logger
	routes atomic.Pointer[[]*catalog.Route]
	stop   context.CancelFunc
	done   chan struct{}

	// recordedAt is when the broker last confirmed that it keeps dead letters.
	recordedAt time.Time

	mu     sync.Mutex
	status Status
}

func pausedBy(routes []*catalog.Route) *catalog.Route {
	if i := slices.IndexFunc(routes, func(r *catalog.Route) bool { return r.Capture.Paused }); i >= 0 {
		return routes[i]
	}
	return nil
}

// serves says whether the drain can go on with these routes in place of its own.
func (d *drain) serves(routes []*catalog.Route) bool {
	own := *d.routes.Load()
	return own[0].Route.Route == routes[0].Route.Route && (pausedBy(own) == nil) == (pausedBy(routes) == nil)
}

func (d *drain) run(ctx context.Context) {
	defer close(d.done)
	if paused := pausedBy(*d.routes.Load()); paused != nil {
		d.stayPaused(ctx, paused.Name)
		return
	}
	var backoff timing.Backoff
	for {
		start := time.Now()
		err := d.connect(ctx)
		if ctx.Err() != nil {
			return
		}
		d.report(d.explain(ctx, err))
		if time.Since(start) > 10*time.Second {
			backoff = timing.Backoff{}
		}
		timing.Sleep(ctx, backoff.Next())
	}
}

// connect reads the queue until something fails. It does not even open the queue
// while there is no room, since some brokers count every look as a delivery.
func (d *drain) connect(ctx context.Context) error {
	if _, err := d.room(ctx); err != nil {
		return err
	}
	route := (*d.routes.Load())[0]
	receiver, err := route.Link.Drain(ctx, route.Route.Route)
	if err != nil {
		return err
	}
	defer receiver.Close()
	d.report(running)
	return (&pipeline{drain: d, receiver: receiver, held: map[*batch]bool{}}).run(ctx)
}

// room returns how many letters every route can take, or why one can take none.
func (d *drain) room(ctx context.Context) (int, error) {
	if err := d.store.Room(); err != nil {
		return 0, err
	}
	limit := int64(maxBatch)
	for _, route := range *d.routes.Load() {
		if !route.HasQuota() {
			continue
		}
		_, err := d.store.Rehearse(ctx, route.ID, func(tx *store.Tx) error {
			letters, bytes := tx.Usage()
			if limit = min(limit, quotaBatch); route.Capture.MaxLetters > 0 {
				limit = min(limit, route.Capture.MaxLetters-letters)
			}
			return route.CheckQuota(letters, bytes)
		})
		if err != nil {
			return 0, err
		}
	}
	return int(limit), nil
}

// explain says why the queue is not being read. If the cause is on the gateway's
// side, it first makes the broker keep the dead letters.
func (d *drain) explain(ctx context.Context, cause error) Status {
	status := failed(cause)
	if !status.kept {
		return status
	}
	if err := d.record(ctx); err != nil {
		status.Message, status.kept = status.Message+"; "+err.Error(), false
	}
	return status
}

// report logs only a change of state.
func (d *drain) report(status Status) {
	d.mu.Lock()
	defer d.mu.Unlock()
	was := d.status
	d.status = status
	switch {
	case status.State == was.State && status.kept == was.kept:
	case status == running && was.State == dlqv1.HealthState_HEALTH_STATE_CONNECTING:
	case status == running:
		d.log.Info("capture resumed")
	case status.kept:
		d.log.Warn("capture is not running; dead letters stay with the broker", "cause", status.Message)
	default:
		d.log.Warn("capture is not running", "cause", status.Message)
	}
}
