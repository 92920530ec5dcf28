package servicebus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/Azure/go-amqp"
	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	// shortestLock and longestLock bound an entity's lock duration.
	shortestLock = 5 * time.Second
	longestLock  = 5 * time.Minute
	// firstAsk fills a batch with the largest messages of the standard tier.
	firstAsk = drivers.BatchBytes / standardMaxBytes
	maxAsk   = 1000
	// inFlight is how many settlements or renewals await an answer at once.
	inFlight = 256
)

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
	conn  *connection
	feeds []feed
	lock  time.Duration
	// ask is how many messages should fill a batch, going by the last one.
	ask int
	// surplus was fetched at fetchTime and did not fit a batch.
	surplus   []drivers.Delivery
	fetchTime time.Time
}

func (b *broker) Drain(ctx context.Context, given drivers.Route) (drivers.Receiver, error) {
	r, err := parseRoute(given)
	if err != nil {
		return nil, err
	}
	if r.collected {
		return b.openReceiver(ctx, place{role: roleCollected, entity: r.deadLetters})
	}
	return b.openReceiver(ctx, place{role: roleDeadLetters, entity: r.deadLetters})
}

func (b *broker) Consume(ctx context.Context, given drivers.Route) (drivers.Receiver, error) {
	r, err := parseRoute(given)
	if err != nil {
		return nil, err
	}
	return b.openReceiver(ctx, place{role: roleSource, entity: r.source})
}

func (b *broker) openReceiver(ctx context.Context, from place) (drivers.Receiver, error) {
	conn, err := b.connect()
	if err != nil {
		return nil, err
	}
	// Settings are a refinement here: reading needs only the right to listen.
	look, cancel := halfOf(ctx)
	defer cancel()
	known, _ := b.entitySettings(look, from.entity)
	from.incarnation, _ = b.incarnation(look, from.entity)
	r := &receiver{conn: conn, lock: cmp.Or(known.lock, shortestLock), ask: firstAsk}
	if err := r.attach(ctx, from); err != nil {
		conn.close()
		return nil, fmt.Errorf("%s: %w", from.path(), err)
	}
	return r, nil
}

func (r *receiver) attach(ctx context.Context, from place) error {
	link, err := r.conn.attach(ctx, from.path())
	if needsSession(err) {
		r.feeds = []feed{&sessionFeed{reader: reader{conn: r.conn, place: from}, lock: r.lock}}
		return nil
	}
	if err != nil {
		if from.role == roleTransfer && (errors.Is(err, drivers.ErrNotFound) || conditionOf(err) == amqp.ErrCondNotAllowed) {
			return nil // This entity has no transfer queue.
		}
		return err
	}
	r.feeds = append(r.feeds, &linkFeed{reader: reader{conn: r.conn, place: from}, link: link})
	if from.role == roleDeadLetters {
		from.role = roleTransfer
		return r.attach(ctx, from)
	}
	return nil
}

func (r *receiver) Receive(ctx context.Context, limit int) ([]drivers.Delivery, error) {
	if time.Since(r.fetchTime) > r.lock/2 {
		r.surplus = nil // Too little is left of their locks. The broker will offer them again.
	}
	for len(r.surplus) == 0 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := r.fetch(ctx, max(1, min(limit, r.ask))); err != nil && len(r.surplus) == 0 {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	n, size := 0, 0
	for ; n < min(limit, len(r.surplus)) && size < drivers.BatchBytes; n++ {
		size += len(envelope.Body(r.surplus[n].Message))
	}
	r.ask = min(maxAsk, n*drivers.BatchBytes/max(size, 1))
	batch := r.surplus[:n:n]
	r.surplus = r.surplus[n:]
	return batch, nil
}

// fetch waits on every feed until one of them returns, and keeps what all brought.
func (r *receiver) fetch(parent context.Context, n int) error {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	batches := make([][]drivers.Delivery, len(r.feeds))
	var group errgroup.Group
	for i, feed := range r.feeds {
		group.Go(func() (err error) {
			defer cancel()
			if batches[i], err = feed.fetch(ctx, n); ctx.Err() != nil {
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	r.surplus, r.fetchTime = nil, time.Now()
	for _, batch := range batches {
		r.surplus = append(r.surplus, batch...)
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
		if err := h.renew(ctx); !h.acknowledged.Load() {
			return err
		}
		return nil
	})
}

// each pipelines a call for every delivery. One failure does not stop the others.
func (r *receiver) each(ctx context.Context, deliveries []drivers.Delivery, call func(context.Context, *handle) error) error {
	var group errgroup.Group
	group.SetLimit(inFlight)
	for _, delivery := range deliveries {
		group.Go(func() error {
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
