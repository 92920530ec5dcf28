package receive

import (
	"context"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/internal/timing"
)

// renewLocks renews the broker's locks, and closes the receiver once the pool is idle.
// It never touches the store, so a stalled store costs no consumer its messages.
func (p *Pool) renewLocks() {
	ctx, stopExpiry := context.WithCancel(p.ctx)
	defer stopExpiry()
	p.workers.Go(func() {
		for timing.Sleep(ctx, tick) {
			p.expire()
		}
	})
	renewed := time.Now()
	for timing.Sleep(ctx, tick) {
		p.mu.Lock()
		receiver := p.receiver
		idle := p.waiters == 0 && p.stopFetch == nil && len(p.leased) == 0 && time.Since(p.lastCall) > idleTime
		p.renewing = !idle
		p.mu.Unlock()
		if idle {
			p.disconnect(receiver)
			return
		}
		if receiver == nil || receiver.LockPeriod() == 0 || time.Since(renewed) < receiver.LockPeriod()/3 {
			continue
		}
		start := time.Now()
		if p.renew(receiver) {
			renewed = start
		}
	}
}

// renew extends every lock that a receiver holds. It returns false if it should be tried again at once.
func (p *Pool) renew(receiver drivers.Receiver) bool {
	var locked []*held
	var deliveries []drivers.Delivery
	p.mu.Lock()
	for h := range p.unsettled {
		if h.receiver == receiver && !h.acknowledging {
			locked, deliveries = append(locked, h), append(deliveries, h.delivery)
		}
	}
	p.mu.Unlock()
	if len(locked) == 0 {
		return true
	}
	ctx, cancel := context.WithTimeout(p.ctx, brokerTimeout)
	defer cancel()
	err := receiver.Extend(ctx, deliveries)
	if err == nil || p.ctx.Err() != nil {
		return true
	}
	p.mu.Lock()
	raced := slices.ContainsFunc(locked, func(h *held) bool { return h.acknowledging })
	p.mu.Unlock()
	if raced {
		// A message that was acknowledged meanwhile has no lock left to renew.
		return false
	}
	p.log.Warn("the broker's locks were lost, and it will deliver again", "error", err)
	p.disconnect(receiver)
	return true
}
