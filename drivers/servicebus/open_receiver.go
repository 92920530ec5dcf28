package servicebus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/Azure/go-amqp"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
)

const (
	// shortestLock and longestLock bound an entity's lock duration. usualLock is its default.
	shortestLock = 5 * time.Second
	usualLock    = time.Minute
	longestLock  = 5 * time.Minute
)

var _ drivers.SideDrainer = (*broker)(nil)

func (b *broker) Drain(ctx context.Context, given drivers.Route) (drivers.Receiver, error) {
	r, err := parseRoute(given)
	if err != nil {
		return nil, err
	}
	if r.collected {
		return b.openReceiver(ctx, r.deadLetters, place{role: roleCollected}, place{role: roleCollectorDeadLetters, optional: true})
	}
	return b.openReceiver(ctx, r.deadLetters, place{role: roleDeadLetters}, place{role: roleTransfer, optional: true})
}

func (b *broker) SideQueue(given drivers.Route) string {
	r, err := parseRoute(given)
	if err != nil || !r.hasSideQueue() {
		return ""
	}
	return strings.ToLower(r.source.Path() + deadLetterSuffix)
}

// DrainSide reads the source's own sub-queues. The broker never forwards from the
// transfer sub-queue, and a framework's error queue gets none of the broker's dead letters.
func (b *broker) DrainSide(ctx context.Context, given drivers.Route) (drivers.Receiver, error) {
	r, err := parseRoute(given)
	if err != nil {
		return nil, err
	}
	if err := b.credits.sideOpens.Wait(ctx); err != nil {
		return nil, err
	}
	return b.openReceiver(ctx, r.source, place{role: roleDeadLetters, optional: true}, place{role: roleTransfer, optional: true})
}

func (b *broker) Consume(ctx context.Context, given drivers.Route) (drivers.Receiver, error) {
	r, err := parseRoute(given)
	if err != nil {
		return nil, err
	}
	return b.openReceiver(ctx, r.source, place{role: roleSource})
}

// openReceiver reads several places of one entity over one connection.
func (b *broker) openReceiver(ctx context.Context, entity wire.Entity, places ...place) (drivers.Receiver, error) {
	conn, err := b.connect()
	if err != nil {
		return nil, err
	}
	known := b.receiverSettings(ctx, entity)
	r := &receiver{
		broker: b, conn: conn, lock: cmp.Or(known.lock, shortestLock), idleLimit: 2 * cmp.Or(known.lock, usualLock),
		window: b.newWindow(conn, entity, known.maxBytes), captures: places[0].role != roleSource,
	}
	linger := shortLinger
	if r.captures && b.credits.limitsMessages() {
		r.window.most, linger = min(r.window.most, b.credits.captures.Burst()), longLinger
	}
	for _, p := range places {
		p.entity, p.incarnation, p.forwards = entity, known.incarnation, known.forwardTo != ""
		r.links = append(r.links, &linkFeed{reader: reader{conn: conn, place: p, linger: linger}})
	}
	if err := r.attachLinks(ctx); err != nil {
		conn.close()
		return nil, err
	}
	return r, nil
}

// receiverSettings returns zeros for what it cannot read. Receiving needs only the Listen right.
func (b *broker) receiverSettings(ctx context.Context, entity wire.Entity) settings {
	ctx, cancel := halfOf(ctx)
	defer cancel()
	known, err := b.entitySettings(ctx, entity)
	if err == nil && entity.Subscription != "" {
		topic, _ := b.destinationSettings(ctx, entity.Name)
		known.maxBytes = topic.maxBytes
	}
	return known
}

// attachLinks opens every link afresh. No delivery of the old links may be in use.
func (r *receiver) attachLinks(ctx context.Context) error {
	var links []*linkFeed
	for _, feed := range r.links {
		path := feed.place.path()
		err := feed.reattach(ctx)
		if needsSession(err) {
			r.sessions = &sessionFeed{reader: feed.reader, lock: r.lock}
			continue
		}
		r.broker.rememberProbe(path, err)
		if err != nil && !feed.place.canDoWithout(err) {
			return fmt.Errorf("%s: %w", path, err)
		}
		links = append(links, feed)
	}
	r.links = links
	r.markUsed()
	return nil
}

// canDoWithout says whether a receiver may go on after this place refused its link.
// The broker refuses a sub-queue that forwards. Every entity has a dead-letter
// sub-queue, so if that is not found then the entity is gone.
func (p place) canDoWithout(err error) bool {
	absent := errors.Is(err, drivers.ErrNotFound) && p.role != roleDeadLetters
	return p.optional && (absent || conditionOf(err) == amqp.ErrCondNotAllowed)
}
