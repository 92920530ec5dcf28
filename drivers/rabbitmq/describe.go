package rabbitmq

import (
	"context"
	"fmt"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// How old a snapshot of the settings may be. Capture asks for the source all the
// time, and needs little from it. A destination decides whether letters are sent.
const (
	sourceAge      = time.Minute
	destinationAge = 3 * time.Second
)

func (b *broker) Source(ctx context.Context, route drivers.Route) (drivers.Source, error) {
	if err := b.findQueue(ctx, route.Source); err != nil {
		return drivers.Source{}, err
	}
	source := drivers.Source{Address: route.Source, Resolve: func(origin *dlqv1.Origin) (string, bool) {
		if origin.GetAddress() != route.Source {
			return "", false
		}
		return route.Source, true
	}}
	// A requeued message comes back at once, so only delay queues take time.
	if t := b.management.topologyWith(ctx, route.Source, sourceAge); t != nil {
		source.RedeliveryTime = t.failureDelay(t.queues[route.Source], map[string]bool{})
	}
	return source, nil
}

// Destination has no limits to give: queues do not deduplicate, and the broker
// does not publish its max_message_size.
func (b *broker) Destination(ctx context.Context, address string) (drivers.Destination, error) {
	if err := b.findQueue(ctx, address); err != nil {
		return drivers.Destination{}, err
	}
	t := b.management.topologyWith(ctx, address, destinationAge)
	if t == nil {
		return drivers.Destination{}, nil
	}
	return drivers.Destination{LosesFailure: func(m *dlqv1.Message) string { return t.losesFailure(t.queues[address], m) }}, nil
}

// losesFailure speaks only for a message that the broker dead-lettered. Any other
// was republished or reported by its consumer, which needs no dead-letter exchange.
func (t *topology) losesFailure(q queue, m *dlqv1.Message) string {
	key := routingFor(drivers.Outgoing{Message: m}, q.Name).Key
	if len(t.deadLetterTargets(q, &key)) > 0 || wire.DeathAtOrigin(m) == nil {
		return ""
	}
	exchange, set := q.text("dead-letter-exchange")
	if !set {
		return fmt.Sprintf("queue %q has no dead-letter exchange", q.Name)
	}
	return fmt.Sprintf("the dead-letter exchange %q of queue %q would route it to no queue", exchange, q.Name)
}

// Backlog implements drivers.BacklogCounter. It cannot see what other replicas hold.
func (b *broker) Backlog(ctx context.Context, route drivers.Route) (int64, error) {
	if route.DeadLetters == "" {
		return 0, fmt.Errorf("the route drains no queue: %w", drivers.ErrUnknown)
	}
	state, err := b.inspect(ctx, route.DeadLetters)
	if isHidden(err) {
		return 0, fmt.Errorf("%w: %w", drivers.ErrUnknown, err)
	}
	if err != nil {
		return 0, err
	}
	waiting := int64(state.Messages)
	for _, r := range b.drains.of(route.DeadLetters) {
		waiting += r.window.unacknowledged()
	}
	return waiting, nil
}

// findQueue succeeds if the queue exists, or if the broker will not say.
func (b *broker) findQueue(ctx context.Context, name string) error {
	if _, err := b.inspect(ctx, name); !isHidden(err) {
		return err
	}
	return nil
}

// isHidden says whether this user may not look at a queue.
func isHidden(err error) bool { return replyCode(err) == amqp.AccessRefused }

func (b *broker) inspect(ctx context.Context, name string) (amqp.Queue, error) {
	if err := checkAddress(name); err != nil {
		return amqp.Queue{}, err
	}
	s, err := b.sessions.take(ctx)
	if err != nil {
		return amqp.Queue{}, err
	}
	defer b.sessions.put(s)
	return s.inspect(ctx, name)
}

func checkAddress(name string) error {
	if name == "" || len(name) > maxShortString {
		return fmt.Errorf("a queue name has 1 to %d bytes: %w", maxShortString, drivers.ErrNotFound)
	}
	return nil
}
