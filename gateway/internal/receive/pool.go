package receive

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/relay"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	// idleTime is how long a pool keeps its receiver after the last call.
	idleTime = 15 * time.Second
	tick     = 50 * time.Millisecond
	// brokerTimeout bounds an acknowledgement, or a renewal of locks.
	brokerTimeout = 15 * time.Second
)

// Pool is one route's receiver with the messages taken from it.
type Pool struct {
	intake  *intake.Intake
	reader  *budget.Reader
	log     *slog.Logger
	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
	holder  relay.Key
	leases  *atomic.Int64

	mu       sync.Mutex
	route    *catalog.Route
	receiver drivers.Receiver
	// backlog has been fetched and not yet screened, in the broker's order.
	backlog []*held
	leased  map[string]*held
	// unsettled has each message from its fetch until the broker has it back or is told that it is done.
	unsettled map[*held]bool
	// A busy key has a message leased or being screened. A parked key's last
	// message was parked, so the rest can be screened together.
	busyKeys, parkedKeys map[string]bool
	waiters              int
	lastCall             time.Time
	stopFetch            context.CancelFunc // nil unless a fetch is under way
	failure              error              // the latest fetch's
	// renewing says that renewLocks is running.
	renewing bool
	// recovering keeps the backlog from being handed out until recoverLocked ends.
	recovering bool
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
	p.mu.Lock()
	defer p.mu.Unlock()
	p.forget(slices.Collect(maps.Keys(p.unsettled)))
}

// forget gives back the memory of messages that the pool is done with. The caller holds mu.
func (p *Pool) forget(messages []*held) {
	for _, h := range messages {
		if p.unsettled[h] {
			delete(p.unsettled, h)
			p.reader.Release(h.delivery)
			if h.receipt != "" {
				p.leases.Add(-1)
			}
		}
	}
}

// fetch asks the broker for more, unless that is under way. The caller holds mu.
func (p *Pool) fetch(want int) {
	limit := min(want, p.route.MaxInFlight-len(p.unsettled))
	if p.stopFetch != nil || limit <= 0 || p.ctx.Err() != nil {
		return
	}
	ctx, stop := context.WithCancel(p.ctx)
	p.stopFetch, p.failure = stop, nil
	route, receiver := p.route, p.receiver
	if !p.renewing {
		p.renewing = true
		p.workers.Go(p.renewLocks)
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
		p.backlog = append(p.backlog, fetched...)
	} else {
		p.forget(fetched)
	}
}

func (p *Pool) take(ctx context.Context, route *catalog.Route, receiver drivers.Receiver, limit int) ([]*held, error) {
	if receiver == nil {
		// Joining a group can take longer than a caller waits, so it goes on without one.
		var err error
		receiver, err = route.Link.Consume(p.ctx, route.Route.Route)
		if err != nil {
			return nil, err
		}
		p.mu.Lock()
		p.receiver = receiver
		p.mu.Unlock()
		if reporter, ok := receiver.(drivers.PendingReporter); ok && route.Holds() && reporter.LockedAtOpen() > 0 {
			return nil, p.recoverLocked(route, reporter)
		}
	}
	return p.receive(ctx, route, receiver, limit, p.reader.Receive)
}

type readFunc func(context.Context, drivers.Receiver, int) ([]drivers.Delivery, error)

// receive returns nothing, and no error, when the context ends.
func (p *Pool) receive(ctx context.Context, route *catalog.Route, receiver drivers.Receiver, limit int, read readFunc) ([]*held, error) {
	deliveries, err := read(ctx, receiver, limit)
	if err != nil {
		if ctx.Err() != nil {
			return nil, nil
		}
		p.disconnect(receiver)
		return nil, err
	}
	fetched := make([]*held, len(deliveries))
	p.mu.Lock()
	for i, d := range deliveries {
		fetched[i] = &held{delivery: d, receiver: receiver}
		p.unsettled[fetched[i]] = true
	}
	p.mu.Unlock()
	for _, h := range fetched {
		h.examined, h.key = p.examine(route, h.delivery)
	}
	return fetched, nil
}

// examine returns an empty key unless the route holds keys.
func (p *Pool) examine(route *catalog.Route, delivery drivers.Delivery) (examined *intake.Examined, key string) {
	examined = p.intake.Examine(p.ctx, route, []*dlqv1.Message{delivery.Message})[0]
	if route.Holds() {
		key = examined.OrderKey()
	}
	return examined, key
}

// disconnect closes a receiver, whose messages the broker then delivers again.
func (p *Pool) disconnect(receiver drivers.Receiver) {
	p.mu.Lock()
	if receiver == nil || receiver != p.receiver {
		p.mu.Unlock()
		return
	}
	p.forget(p.backlog)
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
	ctx, cancel := context.WithTimeout(context.Background(), brokerTimeout)
	defer cancel()
	byReceiver := map[drivers.Receiver][]drivers.Delivery{}
	p.mu.Lock()
	for _, h := range settled {
		h.acknowledging = true
		byReceiver[h.receiver] = append(byReceiver[h.receiver], h.delivery)
	}
	p.mu.Unlock()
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
	p.forget(settled)
	p.notify()
	return err
}
