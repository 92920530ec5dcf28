// Package middleware is the loop that the middleware of every broker shares. It imports no broker's client.
package middleware

import (
	"context"
	"errors"
	"fmt"
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/sdk/go/dlq"
	"github.com/dlq-gateway/dlq/sdk/go/internal/renewal"
)

// CallTimeout bounds one call of a broker, besides any long poll.
const CallTimeout = 30 * time.Second

var errAck = errors.New("acknowledge the message")

// Delivery is one message of a broker's client.
type Delivery struct {
	Message *dlqv1.Message
	// Renew keeps the message from other consumers for another Lock. It is nil if the broker needs no renewal.
	Renew  func(context.Context) error
	Lock   time.Duration
	Handle func(context.Context) error
	Ack    func(context.Context) error
}

// Handle passes a delivery through [dlq.Client.Process], and acknowledges it if the gateway says to.
func Handle(ctx context.Context, client *dlq.Client, route string, d Delivery) error {
	if err := process(ctx, client, route, d); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), CallTimeout)
	defer cancel()
	if err := d.Ack(ctx); err != nil {
		return fmt.Errorf("%w: %w", errAck, err)
	}
	return nil
}

func process(ctx context.Context, client *dlq.Client, route string, d Delivery) error {
	if d.Renew != nil {
		defer renewal.Keep(ctx, d.Lock, func(ctx context.Context) {
			_ = d.Renew(ctx) // If the lock is lost, the broker delivers the message again.
		})()
	}
	return client.Process(ctx, route, d.Message, d.Handle)
}

// Run receives and handles messages until ctx ends. It never goes on past a message that the
// gateway has not settled: on Kafka, the next acknowledgement would cover that one too.
func Run[M any](ctx context.Context, client *dlq.Client, route string, receive func() ([]M, error), handle func(M) error) error {
	for ctx.Err() == nil {
		messages, err := receive()
		if err != nil && ctx.Err() == nil {
			return err
		}
		for _, message := range messages {
			err := handle(message)
			if err == nil {
				continue
			}
			// Process gives up on a transient error only once ctx has ended.
			outage, ok := errors.AsType[*dlq.Error](err)
			stopped := ok && outage.Transient()
			if !stopped && !errors.Is(err, errAck) {
				return err
			}
			client.Logger().WarnContext(ctx, "a message was left unacknowledged and may come again", "route", route, "error", err)
			if stopped {
				return nil
			}
		}
	}
	return nil
}
