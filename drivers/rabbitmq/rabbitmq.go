// Package rabbitmq is the driver for RabbitMQ, over AMQP 0-9-1.
//
// Sources, dead-letter queues and addresses are all queue names. A published
// message reaches that one queue, and keeps its routing key: see routing.go.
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
)

const (
	// defaultPrefetch keeps one batch arriving while two are being stored.
	defaultPrefetch = 3000
	// maxShortString bounds queue names, header names and most properties.
	maxShortString = 255
)

// Driver returns the driver named "rabbitmq".
func Driver() drivers.Driver {
	return drivers.Driver{Name: wire.Driver, Open: open, ReadProperties: wire.NamedProperties, WriteProperties: wire.PropertiesFrom}
}

type options struct {
	Management string       `yaml:"management"`
	Prefetch   *int         `yaml:"prefetch"`
	TLS        *drivers.TLS `yaml:"tls"`
}

type broker struct {
	dialer     *dialer
	sessions   *pool
	prefetch   int
	management *management // nil unless configured
	drains     drains
	// noExchange has the queues for which this user may not set up an exchange, and
	// noQueue the routing keys that are not the name of a queue.
	noExchange, noQueue shortMemory
}

func open(config drivers.Config) (drivers.Broker, error) {
	var settings options
	if err := config.DecodeOptions(&settings); err != nil {
		return nil, err
	}
	tlsConfig, err := config.LoadTLS(settings.TLS)
	if err != nil {
		return nil, err
	}
	b := &broker{prefetch: *cmp.Or(settings.Prefetch, new(defaultPrefetch))}
	b.dialer, err = newDialer(config.URL, tlsConfig)
	if err != nil {
		return nil, err
	}
	if b.prefetch < 1 || b.prefetch > math.MaxUint16 {
		return nil, fmt.Errorf("prefetch: must be from 1 to %d", math.MaxUint16)
	}
	if settings.Management != "" {
		b.management, err = newManagement(settings.Management, b.dialer.first, tlsConfig)
		if err != nil {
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
	r, err := b.subscribe(ctx, queue, drainTag, readDeadLetter)
	if err != nil {
		return nil, err
	}
	b.drains.add(r)
	return r, nil
}

func readDeadLetter(from *amqp.Delivery) drivers.Delivery {
	// These belong to the step into the dead-letter queue. The producer's are in x-death.
	from.Exchange, from.RoutingKey = "", ""
	to := drivers.Delivery{Message: wire.Decode(from)}
	to.Message.Origin, to.Failure = readDeaths(from.Headers)
	return to
}

func (b *broker) Consume(ctx context.Context, route drivers.Route) (drivers.Receiver, error) {
	if _, err := b.DeadLetterQueue(route); err != nil {
		return nil, err
	}
	r, err := b.subscribe(ctx, route.Source, receiveTag, func(from *amqp.Delivery) drivers.Delivery {
		return readLiveMessage(from, route.Source)
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

func readLiveMessage(from *amqp.Delivery, queue string) drivers.Delivery {
	to := drivers.Delivery{Message: wire.DecodeFrom(*from, queue)}
	if !from.Redelivered {
		to.Count = 1
	} else if returns := count(from.Headers["x-delivery-count"]); returns > 0 {
		to.Count = returns + 1
	}
	return to
}

func (b *broker) Close() error {
	b.sessions.close()
	if b.management != nil {
		b.management.close()
	}
	return nil
}
