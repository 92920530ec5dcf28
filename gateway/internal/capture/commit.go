package capture

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/internal/timing"
)

const (
	// maxCommit is how many letters one commit takes when the store is the slower
	// side. Indexes of random keys then rewrite fewer pages for each letter.
	maxCommit = 3 * maxBatch
	// quotaBatch bounds how far one commit can pass a route's quota.
	quotaBatch = 50
)

var (
	errBehind   = errors.New("earlier letters of the route are not stored yet")
	errReloaded = errors.New("the configuration changed while letters were held")
)

// commitLimit is the most letters of a route that go into one commit.
func commitLimit(route *catalog.Route) int {
	if route.HasQuota() {
		return quotaBatch
	}
	return maxCommit
}

// commit stores batches, and sets err on those that it could not store. Routes
// write side by side, so the store puts them in one transaction where it can.
func (p *pipeline) commit(ctx context.Context, batches []*batch) {
	byRoute := map[*catalog.Route][]*batch{}
	for _, b := range batches {
		byRoute[b.route] = append(byRoute[b.route], b)
	}
	var writing sync.WaitGroup
	for route, own := range byRoute {
		writing.Go(func() {
			stored, err := 0, errBehind
			if !p.inFlight.isBlocked(route) {
				stored, err = p.commitRoute(ctx, own)
			}
			for _, b := range own[stored:] {
				b.err = err
			}
		})
	}
	writing.Wait()
}

// commitRoute stores one route's batches in order. It returns how many, and what stopped it.
func (p *pipeline) commitRoute(ctx context.Context, batches []*batch) (stored int, err error) {
	limit := int64(commitLimit(batches[0].route))
	for stored < len(batches) {
		rest := batches[stored:]
		together := rest[:store.Fitting(rest, limit, func(b *batch) int64 { return int64(len(b.deliveries)) })]
		captured := make([]*intake.Captured, len(together))
		for i, b := range together {
			captured[i] = b.captured
		}
		if err := p.intake.Commit(ctx, captured); err != nil {
			return stored, err
		}
		for _, b := range together {
			p.markStored(b)
		}
		stored += len(together)
	}
	return stored, nil
}

func (p *pipeline) markStored(b *batch) {
	b.stored = make([]drivers.Delivery, 0, len(b.deliveries))
	for i, delivery := range b.deliveries {
		if err := b.captured.Err(i); err != nil {
			p.log.Error("a dead letter cannot be stored, and stays with the broker", "route", b.route.Name, "error", err)
			continue
		}
		b.stored = append(b.stored, delivery)
	}
	b.captured = nil
}

// forward passes stored batches on to be acknowledged, and holds the others.
func (p *pipeline) forward(batches []*batch) {
	for _, b := range batches {
		if b.err == nil {
			p.toAck <- b
			continue
		}
		first := p.inFlight.block(b)
		if first && !errors.Is(b.err, errBehind) {
			p.log.Warn(stoppedButKept, "route", b.route.Name, "cause", failed(b.err).Message)
		}
		select {
		case p.blockedNow <- struct{}{}:
		default:
		}
	}
}

// retryBlocked tries again to store the letters of blocked routes, until receiving ends.
func (p *pipeline) retryBlocked(receiving, finishing context.Context) error {
	var backoff timing.Backoff
	for timing.Sleep(receiving, backoff.Next()) {
		blocked := p.inFlight.blockedBatches()
		if len(blocked) == 0 {
			backoff = timing.Backoff{}
			select {
			case <-p.blockedNow:
			case <-receiving.Done():
			}
			continue
		}
		for route := range blocked {
			if !slices.Contains(*p.routes.Load(), route) {
				// The held letters were classified for the old quota or bucket.
				return errReloaded
			}
		}
		var writing sync.WaitGroup
		for route, batches := range blocked {
			writing.Go(func() { p.retryRoute(finishing, route, batches) })
		}
		writing.Wait()
	}
	return receiving.Err()
}

// retryRoute goes on until the route has caught up, or a commit fails.
func (p *pipeline) retryRoute(ctx context.Context, route *catalog.Route, batches []*batch) {
	for {
		stored, err := p.commitRoute(ctx, batches)
		caughtUp := p.inFlight.unblock(route, stored, err)
		for _, b := range batches[:stored] {
			p.toAck <- b
		}
		if caughtUp {
			p.log.Info(resumed, "route", route.Name)
		}
		if caughtUp || err != nil {
			return
		}
		batches = p.inFlight.blockedBatches()[route]
	}
}
