package rabbitmq

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// A replay must keep its routing key and reach one queue. The producer's exchange
// would feed every bound queue again, so there are two other ways.
//
// The first is a fanout exchange of the gateway's, bound to that queue alone. It
// needs permission to declare and to bind.
//
// The second is the default exchange, with the queue in the BCC header. A queue
// that is named like the key would get a copy, so such a message is refused.

const (
	// directReplyPrefix starts keys that the default exchange gives to a waiting client.
	directReplyPrefix = "amq.rabbitmq.reply-to"
	// parallelLookups is how many queue names are looked up at once.
	parallelLookups = 32
)

// routingFor returns the producer's exchange and the key to send with. A message
// that has no key of its own gets the queue's name.
func routingFor(outgoing drivers.Outgoing, queue string) wire.Routing {
	for _, m := range [...]*dlqv1.Message{outgoing.Message, outgoing.Stored} {
		routing, known := wire.RoutingOf(m)
		// On the default exchange, the name of the origin was only an address.
		if known && routing != (wire.Routing{Key: m.GetOrigin().GetAddress()}) {
			return routing
		}
		if known {
			break
		}
	}
	return wire.Routing{Key: queue}
}

// replayExchange names the gateway's exchange for a queue.
func replayExchange(queue string) string {
	if name := wire.ReplayExchangePrefix + queue; len(name) <= maxShortString {
		return name
	}
	return fmt.Sprintf("%s%x", wire.ReplayExchangePrefix, sha256.Sum256([]byte(queue)))
}

// chooseExchanges makes each message reach the queue, whatever its key. It returns
// those that can go, and settles the others.
func (b *broker) chooseExchanges(ctx context.Context, p *publisher, queue string, messages []pending) []pending {
	if !slices.ContainsFunc(messages, func(m pending) bool { return m.key != queue }) {
		return messages
	}
	if b.noExchange.has(queue) {
		return b.useDefaultExchange(ctx, p, queue, messages)
	}
	exchange := replayExchange(queue)
	switch err := p.bindExchange(ctx, exchange, queue); {
	case err == nil:
		for i, m := range messages {
			if m.key != queue {
				messages[i].exchange = exchange
			}
		}
		return messages
	case errors.Is(err, drivers.ErrNotFound):
		settle(messages, drivers.Rejected, err)
	case slices.Contains([]int{amqp.AccessRefused, amqp.ResourceLocked, amqp.PreconditionFailed}, replyCode(err)):
		b.noExchange.add(queue)
		return b.useDefaultExchange(ctx, p, queue, messages)
	default:
		settle(messages, drivers.Retryable, err)
	}
	return nil
}

// bindExchange runs for every batch, because the broker deletes the exchange
// along with the queue.
func (s *session) bindExchange(ctx context.Context, exchange, queue string) error {
	var declared bool
	err := s.aside(ctx, func(channel *amqp.Channel) error {
		const durable, autoDelete = true, true
		if err := channel.ExchangeDeclare(exchange, amqp.ExchangeFanout, durable, autoDelete, false, false, nil); err != nil {
			return err
		}
		declared = true
		return channel.QueueBind(queue, "", exchange, false, nil)
	})
	if declared && replyCode(err) != 0 {
		// An exchange that never had a binding would stay. It does no harm if this fails.
		const ifUnused = true
		_ = s.aside(ctx, func(channel *amqp.Channel) error { return channel.ExchangeDelete(exchange, ifUnused, false) })
	}
	return err
}

// useDefaultExchange is chooseExchanges for a user who can have no exchange.
func (b *broker) useDefaultExchange(ctx context.Context, p *publisher, queue string, messages []pending) []pending {
	doubtful := map[string]bool{}
	for _, m := range messages {
		if m.key != queue && m.key != "" && !b.noQueue.has(m.key) {
			doubtful[m.key] = true
		}
	}
	taken, err := b.queuesAmong(ctx, p.session, slices.Collect(maps.Keys(doubtful)))
	hidden := errors.Is(err, drivers.ErrUnknown)
	if err != nil && !hidden {
		settle(messages, drivers.Retryable, err)
		return nil
	}
	// The key is left out of these errors, since it can hold private data.
	grant := fmt.Sprintf("give this user configure, write and read on exchange %q, and write on queue %q", replayExchange(queue), queue)
	ready := messages[:0]
	for _, m := range messages {
		m.exchange = ""
		switch {
		case m.key == queue:
			ready = append(ready, m)
		case taken[m.key] || strings.HasPrefix(m.key, directReplyPrefix):
			*m.outcome = drivers.Outcome{Status: drivers.Rejected,
				Err: errors.New("its routing key is the name of another queue, which would get a copy: " + grant)}
		case hidden && doubtful[m.key]:
			*m.outcome = drivers.Outcome{Status: drivers.Rejected,
				Err: errors.New("a queue named like its routing key would get a copy, and this user may not look for one: set `management`, or " + grant)}
		default:
			if doubtful[m.key] {
				b.noQueue.add(m.key)
			}
			m.Headers["BCC"] = []any{queue}
			ready = append(ready, m)
		}
	}
	return ready
}

// queuesAmong says which of the names are queues. Its error is drivers.ErrUnknown
// if this user may not ask.
func (b *broker) queuesAmong(ctx context.Context, s *session, names []string) (map[string]bool, error) {
	if len(names) == 0 {
		return nil, nil
	}
	// One listing serves any number of names, and puts no errors in the broker's log.
	var listErr error
	if b.management != nil {
		// The rest of the time is for the lookups and the sending, if the API hangs.
		listing, cancel := context.WithTimeout(ctx, managementPatience)
		defer cancel()
		all, err := b.management.queueNames(listing)
		if err == nil {
			return all, nil
		}
		listErr = err
	}
	found, err := s.lookUpQueues(ctx, names)
	switch {
	case replyCode(err) != amqp.AccessRefused:
		return found, err
	case listErr != nil && !errors.Is(listErr, errManagementRefused):
		return nil, listErr
	}
	return nil, drivers.ErrUnknown
}

// lookUpQueues uses a channel for each name, since the broker closes the channel
// to say that there is no such queue.
func (s *session) lookUpQueues(ctx context.Context, names []string) (map[string]bool, error) {
	var (
		mutex   sync.Mutex
		found   = map[string]bool{}
		lookups errgroup.Group
	)
	lookUp := func(name string) error {
		channel, err := s.connection.Channel()
		if err != nil {
			return err
		}
		defer channel.Close()
		_, err = channel.QueueDeclarePassive(name, false, false, false, false, nil)
		if code := replyCode(err); err != nil && code != amqp.NotFound && code != amqp.ResourceLocked {
			return err
		}
		mutex.Lock()
		defer mutex.Unlock()
		found[name] = !isMissing(err)
		return nil
	}
	lookups.SetLimit(parallelLookups)
	err := s.within(ctx, func() error {
		for _, name := range names {
			lookups.Go(func() error { return lookUp(name) })
		}
		return lookups.Wait()
	})
	return found, err
}

// shortMemory is a set of names that is emptied every few seconds.
type shortMemory struct {
	mutex sync.Mutex
	names map[string]bool
	until time.Time
}

const (
	memorySpan    = 5 * time.Second
	maxRemembered = 10_000
)

func (m *shortMemory) has(name string) bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.names[name] && time.Now().Before(m.until)
}

func (m *shortMemory) add(name string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if now := time.Now(); !now.Before(m.until) || len(m.names) >= maxRemembered {
		m.names, m.until = map[string]bool{}, now.Add(memorySpan)
	}
	m.names[name] = true
}
