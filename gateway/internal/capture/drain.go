package capture

import (
	"context"
	"errors"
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
	"github.com/dlq-gateway/dlq/internal/envelope"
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

	mu     sync.Mutex
	health Health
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
		d.report(dlqv1.HealthState_HEALTH_STATE_CAPTURE_PAUSED, "capture.paused is set on route "+paused.Name)
		return
	}
	var backoff timing.Backoff
	for {
		start := time.Now()
		err := d.connect(ctx)
		if ctx.Err() != nil {
			return
		}
		d.reportFailure(err)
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
	d.report(dlqv1.HealthState_HEALTH_STATE_OK, "")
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

func (d *drain) reportFailure(err error) {
	state := dlqv1.HealthState_HEALTH_STATE_BROKER_DOWN
	if errors.Is(err, store.ErrFull) || errors.Is(err, store.ErrUnavailable) {
		state = dlqv1.HealthState_HEALTH_STATE_INTAKE_STOPPED
	}
	d.report(state, err.Error())
}

// report logs only a change of state.
func (d *drain) report(state dlqv1.HealthState, message string) {
	const ok = dlqv1.HealthState_HEALTH_STATE_OK
	d.mu.Lock()
	defer d.mu.Unlock()
	switch was := d.health.State; {
	case state == was, state == ok && was == dlqv1.HealthState_HEALTH_STATE_CONNECTING:
	case state == ok:
		d.log.Info("capture resumed")
	default:
		d.log.Warn("capture is not running; dead letters stay with the broker", "cause", message)
	}
	d.health.State, d.health.Message = state, envelope.Text(message, 1024)
}
