package servicebus

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/internal/timing"
)

// maxSettling is how many settlements or renewals await an answer at once.
const maxSettling = 256

// feed is a supply of locked messages. fetch can return none.
type feed interface {
	fetch(ctx context.Context, n int) ([]drivers.Delivery, error)
}

// handle settles and renews one delivery.
type handle struct {
	complete, renew func(context.Context) error
	acknowledged    atomic.Bool
}

type receiver struct {
	broker *broker
	conn   *connection
	lock   time.Duration
	// captures says that the receiver reads dead letters, and so is limited by credits.
	captures bool
	// A link can die without a word. So the links are opened again after idleLimit
	// without use. That is longer than a lock, so nothing is held then.
	idleLimit time.Duration
	lastUsed  atomic.Pointer[time.Time]

	// The rest belongs to Receive.
	links    []*linkFeed
	sessions *sessionFeed
	window   window
	// reattaching brings the result of attachLinks, while that is running.
	reattaching chan error
	// resumeTime is when there are credits for the next fetch.
	resumeTime time.Time
	// surplus was fetched at fetchTime and did not fit a batch.
	surplus   []drivers.Delivery
	fetchTime time.Time
}

func (r *receiver) Receive(ctx context.Context, limit int) ([]drivers.Delivery, error) {
	if time.Since(r.fetchTime) > r.lock/2 {
		r.surplus = nil // Too little is left of their locks. The broker will offer them again.
	}
	for len(r.surplus) == 0 {
		if err := r.getReady(ctx); err != nil {
			return nil, err
		}
		if err := r.fetch(ctx, min(limit, r.window.size())); err != nil && len(r.surplus) == 0 {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	n, size := 0, 0
	for ; n < min(limit, len(r.surplus)) && size < drivers.BatchBytes; n++ {
		size += len(envelope.Body(r.surplus[n].Message))
	}
	batch := slices.Clone(r.surplus[:n])
	r.surplus = slices.Delete(r.surplus, 0, n)
	r.markUsed()
	return batch, nil
}

func (r *receiver) markUsed() { r.lastUsed.Store(new(time.Now())) }

func (r *receiver) idleTime() time.Time { return r.lastUsed.Load().Add(r.idleLimit) }

// getReady waits for credits, and replaces idle links.
func (r *receiver) getReady(ctx context.Context) error {
	timing.Sleep(ctx, time.Until(r.resumeTime))
	if err := ctx.Err(); err != nil {
		return err
	}
	if r.reattaching == nil && time.Now().After(r.idleTime()) {
		// This outlives the call, since an attach that is cancelled ends the connection.
		result := make(chan error, 1)
		go func() { result <- r.attachLinks(context.Background()) }()
		r.reattaching = result
	}
	if r.reattaching == nil {
		return nil
	}
	select {
	case err := <-r.reattaching:
		r.reattaching = nil
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// fetch waits on every feed until one returns or the links are idle. It keeps what all brought.
func (r *receiver) fetch(parent context.Context, n int) error {
	ctx, cancel := context.WithDeadline(parent, r.idleTime())
	defer cancel()
	var feeds []feed
	for _, link := range r.links {
		feeds = append(feeds, link)
	}
	if r.sessions != nil {
		feeds = append(feeds, r.sessions)
	}
	batches := make([][]drivers.Delivery, len(feeds))
	var group errgroup.Group
	for i, feed := range feeds {
		group.Go(func() (err error) {
			defer cancel()
			batches[i], err = feed.fetch(ctx, max(n, 1))
			if ctx.Err() != nil {
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	r.surplus, r.fetchTime = slices.Concat(batches...), time.Now()
	if len(r.surplus) > 0 {
		r.window.observe(r.surplus)
	}
	if r.captures {
		r.resumeTime = r.broker.credits.payForCaptures(len(r.surplus))
	}
	return err
}

func (r *receiver) Ack(ctx context.Context, deliveries []drivers.Delivery) error {
	return r.each(ctx, deliveries, func(ctx context.Context, h *handle) error {
		if h.acknowledged.Swap(true) {
			return nil
		}
		err := h.complete(ctx)
		h.acknowledged.Store(err == nil)
		return err
	})
}

func (r *receiver) Extend(ctx context.Context, deliveries []drivers.Delivery) error {
	return r.each(ctx, deliveries, func(ctx context.Context, h *handle) error {
		err := h.renew(ctx)
		if h.acknowledged.Load() {
			return nil
		}
		return err
	})
}

// each makes a call for every delivery, many at once. One failure does not stop the others.
func (r *receiver) each(ctx context.Context, deliveries []drivers.Delivery, call func(context.Context, *handle) error) error {
	var group errgroup.Group
	group.SetLimit(maxSettling)
	for _, delivery := range deliveries {
		group.Go(func() error {
			r.markUsed()
			return r.conn.do(ctx, func(ctx context.Context) error { return call(ctx, delivery.Handle.(*handle)) })
		})
	}
	return group.Wait()
}

func (r *receiver) LockPeriod() time.Duration { return r.lock }

func (r *receiver) Close() error {
	r.conn.close()
	return nil
}
