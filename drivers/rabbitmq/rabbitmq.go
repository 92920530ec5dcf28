// Package rabbitmq is the driver for RabbitMQ, over AMQP 0-9-1.
//
// Sources, dead-letter queues and addresses are all queue names. Messages are
// published through the default exchange, so that they reach one queue alone.
package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	// defaultPrefetch keeps one batch arriving while two are being stored.
	defaultPrefetch = 3000
	// maxShortString bounds queue names, header names and most properties.
	maxShortString = 255
)

// Driver returns the driver named "rabbitmq".
func Driver() drivers.Driver {
	return drivers.Driver{Name: wire.Driver, Open: open}
}

type options struct {
	Management string       `yaml:"management"`
	Prefetch   *int         `yaml:"prefetch"`
	TLS        *drivers.TLS `yaml:"tls"`
}

type broker struct {
	dialer     dialer
	sessions   *pool
	prefetch   int
	management *management // nil unless configured
}

func open(config drivers.Config) (drivers.Broker, error) {
	var settings options
	if err := config.DecodeOptions(&settings); err != nil {
		return nil, err
	}
	uri, err := amqp.ParseURI(config.URL)
	if err != nil {
		// The parser's own error quotes the password.
		return nil, errors.New("url: expected amqp://USER:PASSWORD@HOST:PORT/VHOST or amqps://, with reserved characters percent-encoded")
	}
	tlsConfig, err := config.LoadTLS(settings.TLS)
	if err != nil {
		return nil, err
	}
	b := &broker{prefetch: *cmp.Or(settings.Prefetch, new(defaultPrefetch))}
	if b.dialer, err = newDialer(config.URL, uri, tlsConfig); err != nil {
		return nil, err
	}
	if b.prefetch < 1 || b.prefetch > math.MaxUint16 {
		return nil, fmt.Errorf("prefetch: must be from 1 to %d", math.MaxUint16)
	}
	if settings.Management != "" {
		if b.management, err = newManagement(settings.Management, uri, tlsConfig); err != nil {
			return nil, err
		}
	}
	b.sessions = newPool(b.dialer)
	return b, nil
}

func (b *broker) DeadLetterQueue(route drivers.Route) (string, error) {
	switch {
	case route.Source == "":
		return "", errors.New("source: name the queue that the consumer reads")
	case max(len(route.Source), len(route.DeadLetters), len(route.ReplayTo)) > maxShortString:
		return "", fmt.Errorf("source, dead_letters and replay_to are queue names of at most %d bytes", maxShortString)
	case route.DeadLetters == route.Source:
		return "", errors.New("dead_letters: draining the source itself would take its healthy messages")
	case route.DeadLetters != "" && route.DeadLetters == route.ReplayTo:
		return "", errors.New("replay_to: a replay into the dead-letter queue would be captured again")
	}
	return route.DeadLetters, nil
}

func (b *broker) Drain(ctx context.Context, route drivers.Route) (drivers.Receiver, error) {
	queue, err := b.DeadLetterQueue(route)
	if err != nil {
		return nil, err
	}
	if queue == "" {
		return nil, errors.New("dead_letters: the route names no queue to drain")
	}
	return b.subscribe(ctx, queue, func(from *amqp.Delivery, to *drivers.Delivery) {
		to.Message.Origin, to.Failure = readDeaths(from.Headers)
	})
}

func (b *broker) Consume(ctx context.Context, route drivers.Route) (drivers.Receiver, error) {
	if _, err := b.DeadLetterQueue(route); err != nil {
		return nil, err
	}
	return b.subscribe(ctx, route.Source, func(from *amqp.Delivery, to *drivers.Delivery) {
		to.Message.Origin = &dlqv1.Origin{Address: route.Source}
		if !from.Redelivered {
			to.Count = 1
		} else if returns := count(from.Headers["x-delivery-count"]); returns > 0 {
			to.Count = returns + 1
		}
	})
}

func (b *broker) Source(ctx context.Context, route drivers.Route) (drivers.Source, error) {
	if err := b.findQueue(ctx, route.Source); err != nil {
		return drivers.Source{}, err
	}
	return drivers.Source{Address: route.Source, Resolve: func(origin *dlqv1.Origin) (string, bool) {
		if origin.GetAddress() != route.Source {
			return "", false
		}
		return route.Source, true
	}}, nil
}

// Destination has no limits to give: queues do not deduplicate, and the broker
// does not publish its max_message_size.
func (b *broker) Destination(ctx context.Context, address string) (drivers.Destination, error) {
	return drivers.Destination{}, b.findQueue(ctx, address)
}

// findQueue succeeds if the queue exists, or if the broker will not say.
func (b *broker) findQueue(ctx context.Context, name string) error {
	if err := checkAddress(name); err != nil {
		return err
	}
	s, err := b.sessions.take(ctx)
	if err != nil {
		return err
	}
	defer b.sessions.put(s)
	if err := s.findQueue(ctx, name); replyCode(err) != amqp.AccessRefused {
		return err
	}
	return nil
}

func checkAddress(name string) error {
	if name == "" || len(name) > maxShortString {
		return fmt.Errorf("a queue name has 1 to %d bytes: %w", maxShortString, drivers.ErrNotFound)
	}
	return nil
}

func (b *broker) Close() error {
	b.sessions.close()
	if b.management != nil {
		b.management.client.CloseIdleConnections()
	}
	return nil
}
