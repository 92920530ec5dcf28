// Package capture drains dead-letter queues: it receives a batch, has intake
// commit it, and only then acknowledges it.
package capture

import (
	"context"
	"log/slog"
	"sync"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Drains runs one drain for each dead-letter queue.
type Drains struct {
	store  *store.Store
	intake *intake.Intake
	memory *budget.Share
	log    *slog.Logger

	mu      sync.Mutex
	running map[queueKey]*drain
}

type queueKey struct {
	link  drivers.Broker
	queue string
	// side says that it is the side queue of a drivers.SideDrainer.
	side bool
}

// New returns drains that have not started.
func New(letters *store.Store, in *intake.Intake, memory *budget.Share, log *slog.Logger) *Drains {
	return &Drains{store: letters, intake: in, memory: memory, log: log, running: map[queueKey]*drain{}}
}

// Apply makes the running drains those of the given routes. A drain that goes on
// keeps its connection, and one that ends has finished when Apply returns.
func (d *Drains) Apply(routes []*catalog.Route) {
	wanted := map[queueKey][]*catalog.Route{}
	for _, route := range routes {
		if !route.Removed && route.Queue != "" {
			key := queueKey{link: route.Link, queue: route.Queue}
			wanted[key] = append(wanted[key], route)
		}
	}
	addSideQueues(wanted, routes)
	var ending []*drain
	d.mu.Lock()
	for key, old := range d.running {
		if len(wanted[key]) == 0 || !old.serves(wanted[key]) {
			old.stop()
			ending = append(ending, old)
			delete(d.running, key)
		}
	}
	d.mu.Unlock()
	for _, old := range ending {
		<-old.done
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	for key, routes := range wanted {
		if kept := d.running[key]; kept != nil {
			kept.routes.Store(&routes)
			continue
		}
		ctx, stop := context.WithCancel(context.Background())
		fresh := &drain{
			store: d.store, intake: d.intake, memory: d.memory, log: d.log.With("queue", key.queue),
			side: key.side, stop: stop, done: make(chan struct{}),
			status: Status{State: dlqv1.HealthState_HEALTH_STATE_CONNECTING},
		}
		fresh.routes.Store(&routes)
		d.running[key] = fresh
		go fresh.run(ctx)
	}
}
