package capture

import (
	"errors"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const maxMessage = 1024

// Status says whether a queue is being read, and if not, why.
type Status struct {
	State   dlqv1.HealthState
	Message string
	// kept says that the broker is known to keep new dead letters meanwhile.
	kept bool
}

var running = Status{State: dlqv1.HealthState_HEALTH_STATE_OK}

func failed(cause error) Status {
	state := stateOf(cause)
	return Status{State: state, Message: envelope.Text(cause.Error(), maxMessage), kept: state == dlqv1.HealthState_HEALTH_STATE_INTAKE_STOPPED}
}

func stateOf(err error) dlqv1.HealthState {
	switch {
	case errors.Is(err, store.ErrFull), errors.Is(err, store.ErrUnavailable):
		return dlqv1.HealthState_HEALTH_STATE_INTAKE_STOPPED
	case errors.Is(err, drivers.ErrNotFound):
		return dlqv1.HealthState_HEALTH_STATE_NOT_FOUND
	}
	return dlqv1.HealthState_HEALTH_STATE_BROKER_DOWN
}

// Progress is how a route's capture is doing on this replica.
type Progress struct {
	Status
	// LastCapture is when letters of the queue were last stored and acknowledged, or zero.
	LastCapture time.Time
	// WaitingSince is when the oldest letter that waits for its commit was received, or zero.
	WaitingSince time.Time
	// Held counts the queue's letters that wait for a full or unreadable route.
	Held int
}

// Progress reports a route with no queue to drain as running. If the route's main queue
// is being read, it reports any failure to read its side queue.
func (d *Drains) Progress(route *catalog.Route) Progress {
	sideKey := queueKey{link: route.Link, side: true}
	if broker, ok := route.Link.(drivers.SideDrainer); ok {
		sideKey.queue = broker.SideQueue(route.Route.Route)
	}
	d.mu.Lock()
	main, side := d.running[queueKey{link: route.Link, queue: route.Queue}], d.running[sideKey]
	d.mu.Unlock()
	if main == nil {
		return Progress{Status: running}
	}
	progress := main.progress(route)
	if side == nil || progress.Status != running {
		return progress
	}
	// Side queues open a few at a time, so one that is still connecting is no failure.
	if status := side.progress(route).Status; status.State != dlqv1.HealthState_HEALTH_STATE_CONNECTING {
		progress.Status = status
	}
	return progress
}

func (d *drain) progress(route *catalog.Route) Progress {
	d.mu.Lock()
	progress := Progress{Status: d.status}
	d.mu.Unlock()
	if last := d.lastCapture.Load(); last != 0 {
		progress.LastCapture = time.Unix(0, last)
	}
	if current := d.current.Load(); current != nil {
		load := current.load()
		progress.WaitingSince, progress.Held = load.oldest, load.held
		if err := current.problem(route.ID, load.held >= maxHeld); err != nil {
			progress.Status = failed(err)
		}
	}
	return progress
}
