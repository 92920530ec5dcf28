package capture

import (
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/timing"
)

// mergedBatches is how many batches one commit takes when the store is the slower
// side. Indexes of random keys then rewrite fewer pages for each letter.
const mergedBatches = 3

// batch is what one Receive returned.
type batch struct {
	deliveries []drivers.Delivery
	shares     []*share
	// stored are the deliveries that may be acknowledged, once committed is closed.
	stored    []drivers.Delivery
	committed chan struct{}
}

// pipeline overlaps receiving one batch, committing the one before and
// acknowledging the one before that. Batches commit in the order received.
type pipeline struct {
	*drain
	receiver drivers.Receiver

	heldMu sync.Mutex
	held   map[*batch]bool
}

// run returns the first failure, after finishing the batches in hand if it can.
func (p *pipeline) run(ctx context.Context) error {
	receiving, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	finishing, giveUp := timing.WithGrace(receiving)
	defer giveUp()
	toCommit, toAck := make(chan *batch, mergedBatches-1), make(chan *batch, mergedBatches)

	var stages sync.WaitGroup
	stages.Go(func() {
		defer close(toCommit)
		stop(p.receive(receiving, finishing, toCommit))
	})
	stages.Go(func() {
		defer close(toAck)
		for b := range toCommit {
			waiting := []*batch{b}
			for range len(toCommit) {
				waiting = append(waiting, <-toCommit)
			}
			p.commit(finishing, waiting)
			for _, b := range waiting {
				toAck <- b
			}
		}
	})
	stages.Go(func() {
		defer giveUp()
		for b := range toAck {
			if len(b.stored) > 0 {
				if err := p.receiver.Ack(finishing, b.stored); err != nil {
					stop(err)
				}
			}
			p.hold(b, false)
		}
	})
	stages.Go(func() {
		if err := p.extendLocks(finishing); err != nil {
			stop(err)
		}
	})
	stages.Wait()
	return context.Cause(receiving)
}

func (p *pipeline) receive(receiving, finishing context.Context, toCommit chan<- *batch) error {
	for {
		limit, err := p.room(receiving)
		if err != nil {
			return err
		}
		deliveries, err := p.receiver.Receive(receiving, limit)
		if err != nil {
			return err
		}
		b := &batch{deliveries: deliveries, committed: make(chan struct{})}
		p.hold(b, true)
		dispatched := p.persist(finishing, func() (err error) {
			b.shares, err = p.dispatch(finishing, deliveries)
			return err
		})
		if !dispatched {
			return finishing.Err()
		}
		toCommit <- b
		if limit < maxBatch {
			// A quota can be checked again only once this batch counts.
			<-b.committed
		}
	}
}

// persist tries a step until it succeeds, or returns false when the context ends.
// Handing a batch back instead would use up its deliveries, after which some
// brokers delete it.
func (p *pipeline) persist(ctx context.Context, step func() error) bool {
	var backoff timing.Backoff
	for err := step(); err != nil; err = step() {
		if p.report(failed(err)); !timing.Sleep(ctx, backoff.Next()) {
			return false
		}
	}
	return true
}

func (p *pipeline) commit(ctx context.Context, batches []*batch) {
	var routes []*catalog.Route
	byRoute := map[*catalog.Route][]*intake.Captured{}
	for _, b := range batches {
		defer close(b.committed)
		for _, share := range b.shares {
			if byRoute[share.route] == nil {
				routes = append(routes, share.route)
			}
			byRoute[share.route] = append(byRoute[share.route], share.captured)
		}
	}
	for _, route := range routes {
		if !p.persist(ctx, func() error { return p.intake.Commit(ctx, byRoute[route]) }) {
			return
		}
		p.report(running)
	}
	for _, b := range batches {
		b.stored = make([]drivers.Delivery, 0, len(b.deliveries))
		for _, share := range b.shares {
			for i, place := range share.places {
				if err := share.captured.Err(i); err != nil {
					p.log.Error("a dead letter cannot be stored, and stays with the broker", "error", err)
					continue
				}
				b.stored = append(b.stored, b.deliveries[place])
			}
		}
		b.shares = nil
	}
}

func (p *pipeline) hold(b *batch, held bool) {
	p.heldMu.Lock()
	defer p.heldMu.Unlock()
	if delete(p.held, b); held {
		p.held[b] = true
	}
}

// extendLocks renews the locks of batches that it finds waiting twice in a row.
func (p *pipeline) extendLocks(ctx context.Context) error {
	period := p.receiver.LockPeriod()
	var before map[*batch]bool
	for period > 0 && timing.Sleep(ctx, period/4) {
		p.heldMu.Lock()
		held := maps.Clone(p.held)
		p.heldMu.Unlock()
		for b := range held {
			if !before[b] {
				continue
			}
			if err := p.receiver.Extend(ctx, b.deliveries); err != nil && !errors.Is(err, context.Canceled) {
				return err
			}
		}
		before = held
	}
	return nil
}
