// Package rabbitmqdlq puts DLQ Gateway around an amqp091-go consumer.
package rabbitmqdlq

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
	"github.com/dlq-gateway/dlq/sdk/go/dlq"
	"github.com/dlq-gateway/dlq/sdk/go/internal/middleware"
)

// Handler handles a delivery and leaves acknowledging it to the middleware. An error
// or a panic is a failure, which is retried unless it is a [*dlq.PermanentError].
type Handler func(ctx context.Context, delivery amqp.Delivery) error

// Middleware ties a queue to its route. Every field is required.
type Middleware struct {
	Client *dlq.Client
	Route  string
	// Queue is the route's source, which a delivery does not tell.
	Queue string
}

var (
	errNoQueue = errors.New("rabbitmqdlq: Middleware.Queue must name the queue")
	errEnded   = errors.New("rabbitmqdlq: the channel was closed, or the broker cancelled the consumer")
)

// Run consumes the queue with a prefetch of 1 until ctx ends, then finishes the message in
// hand and returns nil. It returns an error if the channel closes or the gateway refuses it.
// Close the channel afterwards, which gives the broker back whatever is unacknowledged.
func (m Middleware) Run(ctx context.Context, channel *amqp.Channel, handler Handler) error {
	if m.Queue == "" {
		return errNoQueue
	}
	if err := channel.Qos(1, 0, false); err != nil {
		return fmt.Errorf("set the prefetch: %w", err)
	}
	tag := "dlq-" + rand.Text()
	deliveries, err := channel.Consume(m.Queue, tag, false, false, false, false, nil)
	if err != nil {
		return fmt.Errorf("consume %s: %w", m.Queue, err)
	}
	// Cancelling at once keeps the last acknowledgement from bringing another message. It asks for
	// no reply, since the client can hang when two calls on one channel both wait for theirs.
	cancel := sync.OnceFunc(func() { _ = channel.Cancel(tag, true) }) // The channel may be closed.
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()

	receive := func() ([]amqp.Delivery, error) {
		select {
		case delivery, open := <-deliveries:
			if !open {
				return nil, errEnded
			}
			return []amqp.Delivery{delivery}, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return middleware.Run(ctx, m.Client, m.Route, receive, func(delivery amqp.Delivery) error { return m.Handle(ctx, delivery, handler) })
}

// Handle passes a delivery through [dlq.Client.Process], and acknowledges it if the gateway says to.
// Consume without autoAck. After an error, the broker delivers it again once the channel closes.
func (m Middleware) Handle(ctx context.Context, delivery amqp.Delivery, handler Handler) error {
	if m.Queue == "" {
		return errNoQueue
	}
	return middleware.Handle(ctx, m.Client, m.Route, middleware.Delivery{
		Message: wire.DecodeFrom(delivery, m.Queue),
		Handle:  func(ctx context.Context) error { return handler(ctx, delivery) },
		Ack:     func(context.Context) error { return delivery.Ack(false) },
	})
}
