package capture

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/timing"
)

// The lines that capture logs when its state changes.
const (
	stopped        = "capture is not running"
	stoppedButKept = stopped + "; dead letters stay with the broker"
	resumed        = "capture resumed"
)

// steadyAfter is how long a connection must last for the next failure to be retried quickly.
const steadyAfter = 10 * time.Second

// drain reads one dead-letter queue for the routes that share it.
type drain struct {
	store  *store.Store
	intake *intake.Intake
	memory *budget.Share
	log    *slog.Logger
	routes atomic.Pointer[[]*catalog.Route]
	side   bool
	stop   context.CancelFunc
	done   chan struct{}

	// recordedAt is when the broker last confirmed that it keeps dead letters.
	recordedAt time.Time
	// handedBack has the routes whose held letters went back to a broker that counts deliveries.
	handedBack map[int64]bool
	// lastCapture is when letters were last acknowledged, in Unix nanoseconds.
	lastCapture atomic.Int64
	// current is nil while the queue is closed.
	current atomic.Pointer[inFlight]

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
		err := d.read(ctx)
		if ctx.Err() != nil {
			return
		}
		if errors.Is(err, errReloaded) {
			continue
		}
		d.report(d.explain(ctx, err))
		if time.Since(start) > steadyAfter {
			backoff = timing.Backoff{}
		}
		timing.Sleep(ctx, backoff.Next())
	}
}

// read opens the queue and reads it until something fails.
func (d *drain) read(ctx context.Context) error {
	if err := d.roomToOpen(ctx); err != nil {
		return err
	}
	route := (*d.routes.Load())[0]
	receiver, err := d.open(ctx, route)
	if err != nil {
		return err
	}
	defer receiver.Close()
	p := d.newPipeline(receiver)
	d.current.Store(p.inFlight)
	defer d.current.Store(nil)
	d.report(running)
	err = p.run(ctx)

	// A broker with no lock period, such as RabbitMQ, takes letters back only when the
	// queue is closed, and may count that against them.
	d.handedBack = map[int64]bool{}
	for blocked := range p.inFlight.blockedBatches() {
		d.handedBack[blocked.ID] = receiver.LockPeriod() == 0
	}
	return err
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
	was, route := d.status, (*d.routes.Load())[0].Name
	d.status = status
	switch {
	case status.State == was.State && status.kept == was.kept:
	case status == running && was.State == dlqv1.HealthState_HEALTH_STATE_CONNECTING:
	case status == running:
		d.log.Info(resumed, "route", route)
	case status.kept:
		d.log.Warn(stoppedButKept, "route", route, "cause", status.Message)
	default:
		d.log.Warn(stopped, "route", route, "cause", status.Message)
	}
}
