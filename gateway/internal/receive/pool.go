package receive

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/timing"
)

const (
	// idleTime is how long a pool keeps its receiver after the last call.
	idleTime = 15 * time.Second
	tick     = 50 * time.Millisecond
	// settleTimeout bounds an acknowledgement to the broker.
	settleTimeout = 15 * time.Second
)

// Pool is one route's receiver with the messages taken from it.
type Pool struct {
	intake  *intake.Intake
	log     *slog.Logger
	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu       sync.Mutex
	route    *catalog.Route
	receiver drivers.Receiver
	// backlog has been fetched and not yet screened, in the broker's order.
	backlog []*held
	leased  map[string]*held
	// inFlight counts messages from their fetch until they are settled.
	inFlight int
	// A busy key has a message leased or being screened. A parked key's last
	// message was parked, so the rest can be screened together.
	busyKeys, parkedKeys map[string]bool
	waiters              int
	lastCall             time.Time
	stopFetch            context.CancelFunc // nil unless a fetch is under way
	failure              error              // the latest fetch's
	tending              bool
	// gathering keeps the backlog from being handed out.
	gathering bool
	// changed is closed and replaced when a waiter may find something new.
	changed chan struct{}
}

func (p *Pool) notify() {
	close(p.changed)
	p.changed = make(chan struct{})
}

func (p *Pool) close() {
	p.mu.Lock()
	p.stop()
	p.mu.Unlock()
	p.workers.Wait()
	p.mu.Lock()
	receiver := p.receiver
	p.mu.Unlock()
	p.disconnect(receiver)
}

// fetch asks the broker for more, unless that is under way. The caller holds mu.
func (p *Pool) fetch(want int) {
	limit := min(want, p.route.MaxInFlight-p.inFlight)
	if p.stopFetch != nil || limit <= 0 || p.ctx.Err() != nil {
		return
	}
	ctx, stop := context.WithCancel(p.ctx)
	p.stopFetch, p.failure = stop, nil
	route, receiver := p.route, p.receiver
	if !p.tending {
		p.tending = true
		p.workers.Go(p.tend)
	}
	p.workers.Go(func() {
		defer stop()
		fetched, err := p.take(ctx, route, receiver, limit)
		p.mu.Lock()
		defer p.mu.Unlock()
		if err != nil {
			p.failure = fmt.Errorf("%w: %w", catalog.ErrBroker, err)
		}
		p.keep(fetched)
		p.stopFetch = nil
		p.notify()
	})
}

// keep adds to the backlog, unless the broker has the messages back already. The caller holds mu.
func (p *Pool) keep(fetched []*held) {
	if len(fetched) > 0 && fetched[0].receiver == p.receiver {
		p.backlog, p.inFlight = append(p.backlog, fetched...), p.inFlight+len(fetched)
	}
}

func (p *Pool) take(ctx context.Context, route *catalog.Route, receiver drivers.Receiver, limit int) ([]*held, error) {
	if receiver == nil {
		// Joining a group can take longer than a caller waits, so it goes on without one.
		var err error
		if receiver, err = route.Link.Consume(p.ctx, route.Route.Route); err != nil {
			return nil, err
		}
		p.mu.Lock()
		p.receiver = receiver
		p.mu.Unlock()
		if heir, ok := receiver.(drivers.Heir); ok && route.Holds() && heir.Inherited() > 0 {
			return nil, p.gatherInherited(route, heir)
		}
	}
	return p.receive(ctx, route, receiver, limit)
}

// receive returns nothing, and no error, when the context ends.
func (p *Pool) receive(ctx context.Context, route *catalog.Route, receiver drivers.Receiver, limit int) ([]*held, error) {
	deliveries, err := receiver.Receive(ctx, limit)
	if err != nil {
		if ctx.Err() != nil {
			return nil, nil
		}
		p.disconnect(receiver)
		return nil, err
	}
	fetched := make([]*held, len(deliveries))
	for i, d := range deliveries {
		fetched[i] = &held{delivery: d, receiver: receiver}
		fetched[i].examine(p.ctx, p.intake, route)
	}
	return fetched, nil
}

// disconnect closes a receiver, whose messages the broker then delivers again.
func (p *Pool) disconnect(receiver drivers.Receiver) {
	p.mu.Lock()
	if receiver == nil || receiver != p.receiver {
		p.mu.Unlock()
		return
	}
	p.inFlight -= len(p.backlog)
	p.receiver, p.backlog = nil, nil
	clear(p.parkedKeys)
	if p.stopFetch != nil {
		p.stopFetch()
	}
	p.mu.Unlock()
	if err := receiver.Close(); err != nil {
		p.log.Debug("closing a receiver failed", "error", err)
	}
}

// acknowledge tells the broker that messages are settled, and lets their keys go on.
func (p *Pool) acknowledge(settled []*held) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), settleTimeout)
	defer cancel()
	byReceiver := map[drivers.Receiver][]drivers.Delivery{}
	for _, h := range settled {
		byReceiver[h.receiver] = append(byReceiver[h.receiver], h.delivery)
	}
	for receiver, deliveries := range byReceiver {
		if failure := receiver.Ack(ctx, deliveries); failure != nil {
			err = failure
			p.log.Warn("the broker missed an acknowledgement and will deliver again", "messages", len(deliveries), "error", err)
			p.disconnect(receiver)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, h := range settled {
		delete(p.leased, h.receipt)
		if h.receipt != "" {
			delete(p.busyKeys, h.key)
		}
	}
	p.inFlight -= len(settled)
	p.notify()
	return err
}

// tend ends leases that ran out and renews the broker's locks, until the pool is idle.
func (p *Pool) tend() {
	renewed := time.Now()
	for timing.Sleep(p.ctx, tick) {
		p.expire()
		p.mu.Lock()
		receiver := p.receiver
		idle := p.waiters == 0 && p.stopFetch == nil && len(p.leased) == 0 && time.Since(p.lastCall) > idleTime
		p.tending = !idle
		var locked []drivers.Delivery
		if receiver != nil && receiver.LockPeriod() > 0 && time.Since(renewed) > receiver.LockPeriod()/3 {
			renewed = time.Now()
			all := slices.Clone(p.backlog)
			for _, h := range p.leased {
				if h.receiver == receiver && !h.settling {
					all = append(all, h)
				}
			}
			for _, h := range all {
				locked = append(locked, h.delivery)
			}
		}
		p.mu.Unlock()
		if idle {
			p.disconnect(receiver)
			return
		}
		if len(locked) > 0 {
			if err := receiver.Extend(p.ctx, locked); err != nil && p.ctx.Err() == nil {
				p.log.Warn("the broker's locks were lost, and it will deliver again", "error", err)
				p.disconnect(receiver)
			}
		}
	}
}
