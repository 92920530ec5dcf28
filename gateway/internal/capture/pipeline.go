package capture

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/internal/timing"
)

const (
	maxBatch = 1000
	// The size of a batch starts at one and grows with the traffic, from minBatch. Many
	// drains that start together so learn the size of their messages before they take many.
	minBatch    = 16
	batchGrowth = 8
	// recheckInterval is how often letters with no route are looked at again.
	recheckInterval = time.Second
	brokerTimeout   = time.Minute
)

// pipeline overlaps receiving, committing and acknowledging. A route's letters commit
// in the order received. Those that cannot be stored are held, with their locks
// renewed, while other routes go on. Handing them back would use up their
// deliveries, after which some brokers delete them.
type pipeline struct {
	*drain
	receiver drivers.Receiver
	reader   *budget.Reader
	inFlight *inFlight

	toCommit, toAck chan *batch
	// blockedNow is signalled when a batch is held.
	blockedNow chan struct{}
	// nextBatch is how many deliveries to ask for next.
	nextBatch int
}

func (d *drain) newPipeline(receiver drivers.Receiver) *pipeline {
	return &pipeline{
		drain: d, receiver: receiver, reader: d.memory.NewReader(), inFlight: newInFlight(),
		toCommit: make(chan *batch, maxBatch), toAck: make(chan *batch, maxBatch),
		blockedNow: make(chan struct{}, 1), nextBatch: 1,
	}
}

// run returns the first failure, after finishing the batches in hand if it can.
func (p *pipeline) run(ctx context.Context) error {
	defer p.reader.ReleaseAll()
	receiving, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	finishing, giveUp := timing.WithGrace(receiving)
	defer giveUp()

	var stages, committing sync.WaitGroup
	stages.Go(func() {
		defer close(p.toCommit)
		stop(p.receive(receiving, finishing))
	})
	committing.Go(func() {
		for b := range p.toCommit {
			waiting := gather(b, p.toCommit, maxCommit)
			p.commit(finishing, waiting)
			p.forward(waiting)
		}
	})
	committing.Go(func() { stop(p.retryBlocked(receiving, finishing)) })
	stages.Go(func() {
		defer giveUp()
		for b := range p.toAck {
			if err := p.acknowledge(finishing, gather(b, p.toAck, maxBatch)); err != nil {
				stop(err)
			}
		}
	})
	stages.Go(func() {
		if err := p.renewLocks(finishing); err != nil {
			stop(err)
		}
	})
	committing.Wait()
	close(p.toAck)
	stages.Wait()
	return context.Cause(receiving)
}

// gather adds the batches that already wait behind the first, up to about limit deliveries.
func gather(first *batch, queue <-chan *batch, limit int) []*batch {
	batches := []*batch{first}
	for count := len(first.deliveries); count < limit && len(queue) > 0; {
		next := <-queue
		batches, count = append(batches, next), count+len(next.deliveries)
	}
	return batches
}

func (p *pipeline) receive(receiving, finishing context.Context) error {
	var pending []*batch
	for {
		deliveries, err := p.fetch(receiving, len(pending) > 0)
		if err != nil {
			return err
		}
		if len(deliveries) > 0 {
			fresh := &batch{deliveries: deliveries}
			p.inFlight.track(fresh)
			pending = append(pending, fresh)
		}
		if len(pending) == 0 {
			continue
		}
		// Letters that had no route go first, so that they keep their order.
		parts, ok := p.dispatchUntilDone(finishing, deliveriesOf(pending))
		if !ok {
			return finishing.Err()
		}
		pending = p.inFlight.divide(pending, parts)
		for _, b := range parts.batches {
			p.toCommit <- b
		}
	}
}

// fetch waits for room, then for deliveries. If brief, it returns none after recheckInterval.
func (p *pipeline) fetch(receiving context.Context, brief bool) ([]drivers.Delivery, error) {
	ctx := receiving
	if brief {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(receiving, recheckInterval)
		defer cancel()
	}
	for !p.canTakeMore() {
		select {
		case <-p.inFlight.changed:
		case <-ctx.Done():
			return nil, receiving.Err()
		}
	}
	limit, err := p.room(receiving)
	if err != nil {
		return nil, err
	}
	deliveries, err := p.reader.Receive(ctx, p.receiver, min(limit, p.nextBatch))
	if err != nil && ctx.Err() != nil {
		return nil, receiving.Err()
	}
	p.nextBatch = min(max(batchGrowth*len(deliveries), minBatch), maxBatch)
	return deliveries, err
}

func (p *pipeline) canTakeMore() bool {
	load, routes := p.inFlight.load(), *p.routes.Load()
	switch period := p.receiver.LockPeriod(); {
	case load.held >= maxHeld, load.blockedRoutes >= len(routes), load.moving >= maxMoving:
		return false
	case load.moving == 0:
		return true
	case len(routes) == 1 && routes[0].HasQuota():
		// The quota can be checked again only once the last batch counts.
		return false
	default:
		// More letters would only wait too, and their locks would have to be renewed.
		return period == 0 || time.Since(load.oldest) < period/4
	}
}

// dispatchUntilDone returns false when the context ends.
func (p *pipeline) dispatchUntilDone(ctx context.Context, deliveries []drivers.Delivery) (dispatched, bool) {
	var backoff timing.Backoff
	for {
		parts, err := p.dispatch(ctx, deliveries)
		if err == nil {
			p.report(running)
			return parts, true
		}
		p.report(failed(err))
		if !timing.Sleep(ctx, backoff.Next()) {
			return dispatched{}, false
		}
	}
}

func (p *pipeline) acknowledge(ctx context.Context, batches []*batch) error {
	p.inFlight.untrack(batches)
	defer p.reader.Release(deliveriesOf(batches)...)
	var stored []drivers.Delivery
	for _, b := range batches {
		stored = append(stored, b.stored...)
	}
	if len(stored) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, brokerTimeout)
	defer cancel()
	if err := p.receiver.Ack(ctx, stored); err != nil {
		return err
	}
	p.lastCapture.Store(time.Now().UnixNano())
	return nil
}

// renewLocks keeps the broker from delivering again what is still in flight.
func (p *pipeline) renewLocks(ctx context.Context) error {
	period := p.receiver.LockPeriod()
	for period > 0 && timing.Sleep(ctx, period/4) {
		due := p.inFlight.dueForRenewal(period / 5)
		for deliveries := range slices.Chunk(deliveriesOf(due), maxBatch) {
			bounded, cancel := context.WithTimeout(ctx, brokerTimeout)
			err := p.receiver.Extend(bounded, deliveries)
			cancel()
			// A batch that was acknowledged meanwhile has no lock left to renew.
			if err != nil && !errors.Is(err, context.Canceled) && p.inFlight.tracksAll(due) {
				return err
			}
		}
	}
	return nil
}

func deliveriesOf(batches []*batch) (deliveries []drivers.Delivery) {
	if len(batches) == 1 {
		return batches[0].deliveries
	}
	for _, b := range batches {
		deliveries = append(deliveries, b.deliveries...)
	}
	return deliveries
}
