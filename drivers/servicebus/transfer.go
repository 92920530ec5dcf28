package servicebus

import (
	"context"
	"errors"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/go-amqp"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
)

const conditionBusy amqp.ErrCond = "com.microsoft:server-busy"

// refusals are the answers to a transfer which say that none of it was stored.
var refusals = map[amqp.ErrCond]drivers.Status{
	amqp.ErrCondMessageSizeExceeded:       drivers.Rejected,
	amqp.ErrCondNotAllowed:                drivers.Rejected,
	amqp.ErrCondNotFound:                  drivers.Rejected,
	amqp.ErrCondNotImplemented:            drivers.Rejected,
	amqp.ErrCondDecodeError:               drivers.Rejected,
	amqp.ErrCondInvalidField:              drivers.Rejected,
	"com.microsoft:argument-error":        drivers.Rejected,
	"com.microsoft:argument-out-of-range": drivers.Rejected,
	amqp.ErrCondResourceLimitExceeded:     drivers.Retryable,
	amqp.ErrCondUnauthorizedAccess:        drivers.Retryable,
	"com.microsoft:auth-failed":           drivers.Retryable,
	"com.microsoft:entity-disabled":       drivers.Retryable,
	conditionBusy:                         drivers.Retryable,
}

var errSecondTransfer = errors.New("the link closed before the broker answered")

// transfer makes the SDK send a message at most once. Even with retries off, the SDK
// sends again when a link closes, although the first transfer may have been stored.
// It encodes the first message's id for each transfer. So that is where transfers
// are counted and the second is stopped.
type transfer struct {
	running bool
	count   int
}

func watch(native *azservicebus.AMQPAnnotatedMessage) (*transfer, *azservicebus.AMQPAnnotatedMessage) {
	t, watched, properties := &transfer{}, *native, *native.Properties
	properties.MessageID = wire.Watch(properties.MessageID, func() error {
		if t.running {
			t.count++
		}
		if t.count > 1 {
			return errSecondTransfer
		}
		return nil
	})
	watched.Properties = &properties
	return t, &watched
}

func (t *transfer) run(ctx context.Context, conn *connection, send func(context.Context) error) drivers.Outcome {
	if err := ctx.Err(); err != nil {
		return notSent(err)
	}
	t.running = true
	detaches := conn.detaches.Load()
	err := conn.do(ctx, send)
	switch {
	case err == nil:
		return drivers.Outcome{Status: drivers.Confirmed}
	case t.count == 0:
		return notSent(err)
	case linkClosed(err) || conn.detaches.Load() != detaches:
		// The error can be about the link, or about its replacement, and not the transfer.
		return drivers.Outcome{Status: drivers.Unknown, Err: err}
	}
	return drivers.Outcome{Status: refusals[conditionOf(err)], Err: err}
}

func linkClosed(err error) bool { return errors.As(err, new(*amqp.LinkError)) }

// notSent is the outcome of an error that came before any transfer. The error of
// a link that closed earlier can be out of date, so it never rejects a message.
func notSent(err error) drivers.Outcome {
	if !linkClosed(err) && (errors.Is(err, drivers.ErrNotFound) || conditionOf(err) == amqp.ErrCondNotAllowed) {
		return drivers.Outcome{Status: drivers.Rejected, Err: err}
	}
	return drivers.Outcome{Status: drivers.Retryable, Err: err}
}
