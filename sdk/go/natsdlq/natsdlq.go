// Package natsdlq puts DLQ Gateway around the handler of a nats.go JetStream consumer.
package natsdlq

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers/nats/wire"
	"github.com/dlq-gateway/dlq/sdk/go/dlq"
	"github.com/dlq-gateway/dlq/sdk/go/internal/renewal"
)

const ackTimeout = 30 * time.Second

// Handler handles a message and leaves acknowledging it to the middleware. An error
// or a panic is a failure, which is retried unless it is a [*dlq.PermanentError].
type Handler func(ctx context.Context, msg jetstream.Msg) error

// Middleware ties a consumer to its route. Every field is required.
type Middleware struct {
	Client *dlq.Client
	Route  string
	// Consumer is the route's source, with explicit acknowledgements.
	Consumer jetstream.Consumer
}

// Wrap returns a callback for Consumer.Consume that calls Handle and logs its errors.
// Pass jetstream.PullMaxMessages(1) with it: a prefetched message that waits longer
// than AckWait, as in an outage of the gateway, spends one of its deliveries.
func (m Middleware) Wrap(ctx context.Context, handler Handler) jetstream.MessageHandler {
	return func(msg jetstream.Msg) {
		if err := m.Handle(ctx, msg, handler); err != nil {
			m.Client.Logger().WarnContext(ctx, "a message was left unacknowledged", "route", m.Route, "error", err)
		}
	}
}

// Handle passes a message through [dlq.Client.Process], keeps it in progress
// meanwhile, and acknowledges it if the gateway says to. After an error the
// server delivers it again.
func (m Middleware) Handle(ctx context.Context, msg jetstream.Msg, handler Handler) error {
	meta, err := msg.Metadata()
	if err != nil {
		return fmt.Errorf("read the message's place in its stream: %w", err)
	}
	message := wire.Decode(msg.Headers(), msg.Data())
	message.Origin = wire.Origin(meta.Stream, meta.Consumer, msg.Subject(), meta.Sequence.Stream)

	config := &m.Consumer.CachedInfo().Config
	defer renewal.Keep(ctx, slices.Min(append([]time.Duration{config.AckWait}, config.BackOff...)), func(context.Context) {
		_ = msg.InProgress() // If the server misses this, it delivers again.
	})()
	if err := m.Client.Process(ctx, m.Route, message, func(ctx context.Context) error { return handler(ctx, msg) }); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ackTimeout)
	defer cancel()
	return msg.DoubleAck(ctx)
}
