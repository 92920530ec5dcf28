package servicebus

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/go-amqp"
	"github.com/google/uuid"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// maxBatch is the most messages that the broker takes in one transfer to a partitioned entity.
const maxBatch = 100

// refusals are the answers to a transfer which say that none of it was stored.
var refusals = map[amqp.ErrCond]drivers.Status{
	amqp.ErrCondMessageSizeExceeded:       drivers.Rejected,
	amqp.ErrCondNotAllowed:                drivers.Rejected,
	amqp.ErrCondDecodeError:               drivers.Rejected,
	amqp.ErrCondInvalidField:              drivers.Rejected,
	"com.microsoft:argument-error":        drivers.Rejected,
	"com.microsoft:argument-out-of-range": drivers.Rejected,
	amqp.ErrCondResourceLimitExceeded:     drivers.Retryable,
	"com.microsoft:server-busy":           drivers.Retryable,
}

var errSecondTransfer = errors.New("the link closed before the broker answered")

// parcel is a message on its way, with the place for its outcome.
type parcel struct {
	drivers.Outgoing
	native  *azservicebus.AMQPAnnotatedMessage
	outcome *drivers.Outcome
}

func (b *broker) Publish(ctx context.Context, address string, messages []drivers.Outgoing) []drivers.Outcome {
	if len(messages) == 0 {
		return nil
	}
	address, err := parseAddress(address)
	if err != nil {
		return drivers.Outcomes(len(messages), drivers.Rejected, err)
	}
	s, err := b.acquire(ctx, address)
	if err != nil {
		unsent := notSent(err)
		return drivers.Outcomes(len(messages), unsent.Status, unsent.Err)
	}
	outcomes := make([]drivers.Outcome, len(messages))
	parcels := make([]parcel, 0, len(messages))
	for i, message := range messages {
		native, err := toNative(message, message.Stamps(true))
		if err != nil {
			outcomes[i] = drivers.Outcome{Status: drivers.Rejected, Err: err}
			continue
		}
		parcels = append(parcels, parcel{Outgoing: message, native: native, outcome: &outcomes[i]})
	}
	b.release(s, s.sendAll(ctx, parcels))
	return outcomes
}

// toNative always sets an id. One that the gateway made up reads back as no id.
func toNative(message drivers.Outgoing, stamps []*dlqv1.Header) (*azservicebus.AMQPAnnotatedMessage, error) {
	native, err := wire.ToAMQP(message.Message, stamps...)
	if err != nil {
		return nil, err
	}
	if message.DedupID != "" || native.Properties.MessageID == nil {
		native.Properties.MessageID = cmp.Or(message.DedupID, envelope.DedupPrefix+uuid.NewString())
	}
	return native, nil
}

// sendAll sends one transfer at a time, which keeps the order. It stops at the
// first that is neither confirmed nor rejected, and says whether the link is sound.
func (s *sender) sendAll(ctx context.Context, parcels []parcel) (sound bool) {
	for alone := 0; len(parcels) > 0; {
		n, outcome := 1, drivers.Outcome{}
		if alone > 0 || len(parcels) == 1 {
			alone, outcome = alone-1, s.sendOne(ctx, parcels[0])
		} else if n, outcome = s.sendBatch(ctx, parcels); outcome.Status == drivers.Rejected {
			alone = n // A batch is refused whole, so each message needs its own answer.
			continue
		}
		for _, p := range parcels[:n] {
			*p.outcome = outcome
		}
		parcels = parcels[n:]
		if outcome.Status == drivers.Unknown || outcome.Status == drivers.Retryable {
			for _, p := range parcels {
				*p.outcome = drivers.Outcome{Status: drivers.Retryable, Err: fmt.Errorf("not sent: %w", outcome.Err)}
			}
			// A busy broker is spared a new connection.
			return outcome.Status == drivers.Retryable && refusals[conditionOf(outcome.Err)] == drivers.Retryable && !linkClosed(outcome.Err)
		}
	}
	return true
}

func (s *sender) sendOne(ctx context.Context, p parcel) drivers.Outcome {
	send := func(native *azservicebus.AMQPAnnotatedMessage) drivers.Outcome {
		t, watched := watch(native)
		return t.run(ctx, s.conn, func(ctx context.Context) error { return s.link.SendAMQPAnnotatedMessage(ctx, watched, nil) })
	}
	outcome := send(p.native)
	if p.Marker != "" && outcome.Status == drivers.Rejected && conditionOf(outcome.Err) == amqp.ErrCondMessageSizeExceeded {
		// A message at the size limit has no room for stamps.
		if bare, err := toNative(p.Outgoing, nil); err == nil {
			return send(bare)
		}
	}
	return outcome
}

// sendBatch sends as many of the first parcels as one transfer holds. They all share the outcome.
func (s *sender) sendBatch(ctx context.Context, parcels []parcel) (int, drivers.Outcome) {
	var batch *azservicebus.MessageBatch
	if err := s.conn.do(ctx, func(ctx context.Context) (err error) {
		batch, err = s.link.NewMessageBatch(ctx, nil)
		return err
	}); err != nil {
		return 1, notSent(err)
	}
	t, first := watch(parcels[0].native)
	if err := batch.AddAMQPAnnotatedMessage(first, nil); err != nil {
		return 1, drivers.Outcome{Status: drivers.Rejected, Err: err}
	}
	n := 1
	for ; n < len(parcels) && s.canJoin(parcels[:n], parcels[n]); n++ {
		if batch.AddAMQPAnnotatedMessage(parcels[n].native, nil) != nil {
			break
		}
	}
	return n, t.run(ctx, s.conn, func(ctx context.Context) error { return s.link.SendMessageBatch(ctx, batch, nil) })
}

// canJoin keeps a transfer within one partition, on an entity that may have several.
func (s *sender) canJoin(batch []parcel, next parcel) bool {
	sameKey := string(envelope.Key(batch[0].Message)) == string(envelope.Key(next.Message))
	return s.unpartitioned || (sameKey && len(batch) < maxBatch)
}

// transfer sees to it that the SDK sends a message at most once. With retries off
// the SDK still sends again when a link closes, even if the first transfer is
// unanswered and may have been stored. It encodes the first message's id for each
// transfer, so that is where they are counted and the second is stopped.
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

// notSent is the outcome of an error that came before any transfer. The reason
// for which an old link was closed may no longer hold.
func notSent(err error) drivers.Outcome {
	if !linkClosed(err) && (errors.Is(err, drivers.ErrNotFound) || conditionOf(err) == amqp.ErrCondNotAllowed) {
		return drivers.Outcome{Status: drivers.Rejected, Err: err}
	}
	return drivers.Outcome{Status: drivers.Retryable, Err: err}
}
