// Package natsdlq puts DLQ Gateway around the handler of a nats.go JetStream consumer.
package natsdlq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers/nats/wire"
	"github.com/dlq-gateway/dlq/sdk/go/dlq"
	"github.com/dlq-gateway/dlq/sdk/go/internal/middleware"
)

// Handler handles a message and leaves acknowledging it to the middleware. An error
// or a panic is a failure, which is retried unless it is a [*dlq.PermanentError].
type Handler func(ctx context.Context, msg jetstream.Msg) error

// Middleware ties a consumer to its route.
type Middleware struct {
	Client *dlq.Client
	Route  string
	// Consumer is the route's source, with explicit acknowledgements.
	Consumer jetstream.Consumer
	// Wait is the length of a long poll of Run, which a stop waits out. The default is 5 seconds.
	Wait time.Duration
}

// Run pulls and handles one message at a time until ctx ends, then finishes the one in
// hand and returns nil. It outlasts a restart of the server. It returns an error if the
// consumer is deleted, the connection is closed, or the gateway refuses it.
func (m Middleware) Run(ctx context.Context, handler Handler) error {
	return middleware.Run(ctx, m.Client, m.Route,
		func() ([]jetstream.Msg, error) { return m.pull(ctx) },
		func(msg jetstream.Msg) error { return m.Handle(ctx, msg, handler) })
}

// pull outlasts ctx. The server could still answer a cancelled pull, and spend one of a message's deliveries.
func (m Middleware) pull(ctx context.Context) ([]jetstream.Msg, error) {
	msg, err := m.Consumer.Next(jetstream.FetchMaxWait(cmp.Or(m.Wait, 5*time.Second)))
	switch {
	case err == nil:
		return []jetstream.Msg{msg}, nil
	case errors.Is(err, nats.ErrTimeout):
		return nil, nil
	case errors.Is(err, jetstream.ErrInvalidOption):
		return nil, err
	}
	// A pull fails alike for a consumer that is gone and for a server that is starting.
	_, state := m.Consumer.Info(ctx)
	for _, final := range []error{jetstream.ErrConsumerNotFound, jetstream.ErrStreamNotFound, nats.ErrConnectionClosed} {
		if errors.Is(state, final) {
			return nil, state
		}
	}
	m.Client.Logger().WarnContext(ctx, "a pull from NATS failed", "route", m.Route, "error", err)
	select {
	case <-ctx.Done():
	case <-time.After(time.Second):
	}
	return nil, nil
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
	return middleware.Handle(ctx, m.Client, m.Route, middleware.Delivery{
		Message: message,
		Lock:    slices.Min(append([]time.Duration{config.AckWait}, config.BackOff...)),
		Renew:   func(context.Context) error { return msg.InProgress() },
		Handle:  func(ctx context.Context) error { return handler(ctx, msg) },
		Ack:     msg.DoubleAck,
	})
}
