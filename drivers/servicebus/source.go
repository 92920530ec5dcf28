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
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	// ordinalBits is the part of a sequence number that counts. The rest is the partition.
	ordinalBits = 48
	// probeTTL is how long an entity that was found over AMQP is taken to exist.
	probeTTL = 5 * time.Minute
)

var (
	_ drivers.PositionSplitter = (*broker)(nil)
	_ drivers.BacklogCounter   = (*broker)(nil)
)

func (b *broker) SplitPosition(position uint64) (log, ordinal uint64) {
	return position >> ordinalBits, position & (1<<ordinalBits - 1)
}

func (b *broker) Source(ctx context.Context, given drivers.Route) (drivers.Source, error) {
	r, err := parseRoute(given)
	if err != nil {
		return drivers.Source{}, err
	}
	adminCtx, cancel := halfOf(ctx)
	defer cancel()
	known, err := b.entitySettings(adminCtx, r.source)
	ownDeadLetters := r.source.Path() + deadLetterSuffix
	switch {
	case errors.Is(err, errDenied) && r.hasSideQueue() && !errors.Is(b.lastProbe(ownDeadLetters).err, drivers.ErrNotFound):
		// Hundreds of routes can share a queue, and a probe of each source would stall it.
		// DrainSide and Check find a source that is missing.
		err = nil
	case err != nil && !errors.Is(err, drivers.ErrNotFound):
		err = b.probeRecently(ctx, ownDeadLetters)
	}
	// An entity that forwards its dead letters exists, but does not allow the probe.
	if err != nil && conditionOf(err) != amqp.ErrCondNotAllowed {
		return drivers.Source{}, fmt.Errorf("%s: %w", given.Source, err)
	}
	return drivers.Source{
		Address: r.source.Name, Incarnation: known.incarnation, Resolve: r.resolve,
		RedeliveryTime: known.lock * time.Duration(min(known.maxDeliveries, manyDeliveries)),
	}, nil
}

// resolve lets an origin that names only the topic belong to any of its subscriptions.
func (r route) resolve(origin *dlqv1.Origin) (string, bool) {
	named := wire.ParsePath(origin.GetAddress())
	if r.source.Subscription != "" {
		named.Subscription = cmp.Or(entityOf(origin).Subscription, r.source.Subscription)
	}
	if !strings.EqualFold(named.Path(), r.source.Path()) {
		return "", false
	}
	return r.source.Name, true
}

// entityOf takes the subscription from a full path, or else from the origin's consumer.
func entityOf(origin *dlqv1.Origin) wire.Entity {
	named := wire.ParsePath(origin.GetAddress())
	named.Subscription = cmp.Or(named.Subscription, origin.GetConsumer())
	return named
}

// Backlog adds up every queue that Drain and DrainSide read. It needs the Manage right.
func (b *broker) Backlog(ctx context.Context, given drivers.Route) (int64, error) {
	r, err := parseRoute(given)
	if err != nil {
		return 0, err
	}
	main, err := b.countMessages(ctx, r.deadLetters)
	if err != nil {
		return 0, err
	}
	total := main.DeadLetters + main.TransferDeadLetters
	if r.collected {
		total = main.Active + main.DeadLetters
	}
	if !r.hasSideQueue() {
		return total, nil
	}
	side, err := b.countMessages(ctx, r.source)
	return total + side.DeadLetters + side.TransferDeadLetters, err
}

func (b *broker) countMessages(ctx context.Context, entity wire.Entity) (messageCounts, error) {
	known, err := b.entitySettings(ctx, entity)
	if errors.Is(err, errDenied) {
		return messageCounts{}, fmt.Errorf("%w: counting messages needs the Manage right", drivers.ErrUnknown)
	}
	if err != nil {
		return messageCounts{}, fmt.Errorf("%s: %w", entity.Path(), err)
	}
	return known.counts, nil
}

// probe finds out whether a path can be read, without the administration API.
func (b *broker) probe(ctx context.Context, path string) error {
	conn, err := b.connect()
	if err != nil {
		return err
	}
	defer conn.close()
	_, err = conn.attach(ctx, path)
	if needsSession(err) {
		err = nil
	}
	b.rememberProbe(path, err)
	return err
}

type probeResult struct {
	err error
	// expiry is zero if the path must be probed again.
	expiry time.Time
}

func (b *broker) lastProbe(path string) probeResult {
	stored, _ := b.probes.Load(strings.ToLower(path))
	last, _ := stored.(probeResult)
	return last
}

// probeRecently saves the connection that a probe takes, if the path is known to exist.
func (b *broker) probeRecently(ctx context.Context, path string) error {
	if last := b.lastProbe(path); time.Now().Before(last.expiry) {
		return last.err
	}
	return b.probe(ctx, path)
}

// rememberProbe takes the result of any attempt to open a receiving link.
func (b *broker) rememberProbe(path string, err error) {
	result := probeResult{err: err}
	if err == nil || conditionOf(err) == amqp.ErrCondNotAllowed {
		result.expiry = time.Now().Add(probeTTL)
	}
	b.probes.Store(strings.ToLower(path), result)
}
