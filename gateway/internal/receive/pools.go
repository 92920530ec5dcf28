// Package receive leases a route's messages to consumers that have no broker
// client. It is a thin layer over intake: receive screens, ack completes and nack
// reports. The broker keeps every message until one of those has been committed.
// A call on a receipt is forwarded to the replica that holds the message.
package receive

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/relay"
)

var (
	errReceipt = problem.New(problem.NotFound, "unknown receipt: it was settled, or its lease ran out")
	errClosed  = problem.New(problem.Unavailable, "the gateway is shutting down or reloading this route")
)

// Pools holds one pool for each route that is being received from.
type Pools struct {
	intake *intake.Intake
	routes *catalog.Current
	memory *budget.Share
	relay  *relay.Relay
	log    *slog.Logger
	// leases counts the receipts that are out, over all pools.
	leases atomic.Int64

	mu     sync.Mutex
	pools  map[int64]*Pool
	closed bool
}

// New returns an empty set of pools.
func New(in *intake.Intake, routes *catalog.Current, memory *budget.Share, replicas *relay.Relay, log *slog.Logger) *Pools {
	return &Pools{intake: in, routes: routes, memory: memory, relay: replicas, log: log, pools: map[int64]*Pool{}}
}

// For returns a route's pool.
func (p *Pools) For(routeID int64) (*Pool, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// Read under the lock, the route is either current or about to be seen by Apply.
	route := p.routes.Load().ByID(routeID)
	if p.closed || route == nil || route.Removed {
		return nil, errClosed
	}
	pool := p.pools[route.ID]
	if pool == nil {
		pool = &Pool{
			intake: p.intake, log: p.log.With("route", route.Name), route: route, reader: p.memory.NewReader(),
			holder: p.relay.Key(), leases: &p.leases, unsettled: map[*held]bool{},
			leased: map[string]*held{}, busyKeys: map[string]bool{}, parkedKeys: map[string]bool{}, changed: make(chan struct{}),
		}
		pool.ctx, pool.stop = context.WithCancel(context.Background())
		p.pools[route.ID] = pool
	}
	return pool, nil
}

// Apply gives pools their reloaded routes, and closes those whose source changed.
func (p *Pools) Apply(table *catalog.Table) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for id, pool := range p.pools {
		pool.mu.Lock()
		old, route := pool.route, table.ByID(id)
		same := route.Link == old.Link && route.Source == old.Source
		if same {
			pool.route = route
		}
		pool.mu.Unlock()
		if !same {
			pool.close()
			delete(p.pools, id)
		}
	}
}

// Close ends long polls and hands unsettled messages back to their brokers.
func (p *Pools) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	for _, pool := range p.pools {
		pool.close()
	}
}

// held is a message that the broker has locked for this replica.
type held struct {
	delivery drivers.Delivery
	receiver drivers.Receiver
	examined *intake.Examined
	// key is empty unless the route holds keys.
	key string
	// acknowledging says that the broker is being told that the message is done.
	acknowledging bool
	lease
}
