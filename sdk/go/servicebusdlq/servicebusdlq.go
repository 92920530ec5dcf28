// Package servicebusdlq puts DLQ Gateway around an azservicebus receiver.
package servicebusdlq

import (
	"context"
	"errors"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"

	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
	"github.com/dlq-gateway/dlq/sdk/go/dlq"
	"github.com/dlq-gateway/dlq/sdk/go/internal/middleware"
)

// shortestLock is the least that Service Bus allows. Renewing at this pace is
// safe whatever the entity's setting, and whatever this machine's clock says.
const shortestLock = 5 * time.Second

// Handler handles a message and leaves settling it to the middleware. An error or
// a panic is a failure, which is retried unless it is a [*dlq.PermanentError].
type Handler func(ctx context.Context, message *azservicebus.ReceivedMessage) error

// Receiver is an [*azservicebus.Receiver] or an [*azservicebus.SessionReceiver], in peek-lock mode.
type Receiver interface {
	ReceiveMessages(context.Context, int, *azservicebus.ReceiveMessagesOptions) ([]*azservicebus.ReceivedMessage, error)
	CompleteMessage(context.Context, *azservicebus.ReceivedMessage, *azservicebus.CompleteMessageOptions) error
}

// Middleware ties a receiver to its route.
type Middleware struct {
	Client   *dlq.Client
	Route    string
	Receiver Receiver
	// Entity is the queue or topic that Receiver reads, which the Azure SDK does not tell.
	Entity string
	// Subscription is empty for a queue.
	Subscription string
}

// Run receives and handles one message at a time until ctx ends, then finishes the
// one in hand and returns nil. It returns an error if the receiver fails or the
// gateway refuses it, as for an unknown route or a wrong token.
func (m Middleware) Run(ctx context.Context, handler Handler) error {
	return middleware.Run(ctx, m.Client, m.Route,
		func() ([]*azservicebus.ReceivedMessage, error) { return m.Receiver.ReceiveMessages(ctx, 1, nil) },
		func(received *azservicebus.ReceivedMessage) error { return m.Handle(ctx, received, handler) })
}

var errNoEntity = errors.New("servicebusdlq: Middleware.Entity must name the queue or topic")

// Handle passes a message through [dlq.Client.Process], renews its lock meanwhile,
// and completes it if the gateway says to. After an error the lock runs out and
// Service Bus delivers it again.
func (m Middleware) Handle(ctx context.Context, received *azservicebus.ReceivedMessage, handler Handler) error {
	if m.Entity == "" {
		return errNoEntity
	}
	// A renewal writes to its message, and the handler is reading the original.
	locked := *received
	return middleware.Handle(ctx, m.Client, m.Route, middleware.Delivery{
		Message: wire.FromReceived(received, wire.Entity{Name: m.Entity, Subscription: m.Subscription}),
		Lock:    shortestLock,
		Renew:   func(ctx context.Context) error { return m.renew(ctx, &locked) },
		Handle:  func(ctx context.Context) error { return handler(ctx, received) },
		Ack:     func(ctx context.Context) error { return m.Receiver.CompleteMessage(ctx, received, nil) },
	})
}

func (m Middleware) renew(ctx context.Context, received *azservicebus.ReceivedMessage) error {
	switch receiver := m.Receiver.(type) {
	case sessionLocker:
		return receiver.RenewSessionLock(ctx, nil)
	case messageLocker:
		return receiver.RenewMessageLock(ctx, received, nil)
	}
	return nil
}

type sessionLocker interface {
	RenewSessionLock(context.Context, *azservicebus.RenewSessionLockOptions) error
}

type messageLocker interface {
	RenewMessageLock(context.Context, *azservicebus.ReceivedMessage, *azservicebus.RenewMessageLockOptions) error
}
