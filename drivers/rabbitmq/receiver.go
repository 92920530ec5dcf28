package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// receiver is one consumer. It never rejects or requeues, since a quorum queue
// counts that towards deleting the message. Handles are delivery tags.
type receiver struct {
	*session
	prefetch int
	arrived  chan drivers.Delivery
	stop     context.CancelFunc
	// ended closes with the subscription, after err is set.
	ended chan struct{}
	err   error

	// acking keeps acknowledgements in order, and one call on the channel at a time.
	acking sync.Mutex
	mutex  sync.Mutex
	// held has the tags that Receive has returned and Ack has not seen.
	held map[uint64]struct{}
}

// subscribe starts a consumer. describe adds what is particular to the queue's role.
func (b *broker) subscribe(ctx context.Context, queue string, describe func(*amqp.Delivery, *drivers.Delivery)) (drivers.Receiver, error) {
	tap := &headerTap{}
	s, err := b.dialer.dial(ctx, tap)
	if err != nil {
		return nil, err
	}
	var deliveries <-chan amqp.Delivery
	err = s.within(ctx, func() (err error) {
		if err = s.channel.Qos(b.prefetch, 0, false); err == nil {
			deliveries, err = s.channel.Consume(queue, "", false, false, false, false, nil)
		}
		return err
	})
	if err != nil {
		s.close()
		return nil, fmt.Errorf("read queue %q: %w", queue, err)
	}
	r := &receiver{
		session: s, prefetch: b.prefetch, arrived: make(chan drivers.Delivery, b.prefetch),
		ended: make(chan struct{}), held: map[uint64]struct{}{},
	}
	var alive context.Context
	alive, r.stop = context.WithCancel(context.Background())
	go func() {
		defer close(r.ended)
		for from := range deliveries {
			from.Headers = tap.next()
			from.Exchange, from.RoutingKey = "", ""
			to := drivers.Delivery{Message: wire.Decode(&from), Redelivered: from.Redelivered, Handle: from.DeliveryTag}
			describe(&from, &to)
			select {
			case r.arrived <- to:
			case <-alive.Done():
			}
		}
		cause := errors.New("the broker cancelled the consumer, as it does when a queue is deleted")
		if s.channel.IsClosed() {
			cause = s.whyClosed()
		}
		r.err = fmt.Errorf("read queue %q: %w", queue, cause)
	}()
	return r, nil
}

func (r *receiver) Receive(ctx context.Context, limit int) ([]drivers.Delivery, error) {
	// What arrived before the end is back with the broker, and cannot be acknowledged.
	if err := r.check(ctx); err != nil {
		return nil, err
	}
	var batch []drivers.Delivery
	select {
	case first := <-r.arrived:
		batch = append(make([]drivers.Delivery, 0, min(limit, 1+len(r.arrived))), first)
	case <-r.ended:
		return nil, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for size := len(envelope.Body(batch[0].Message)); len(batch) < limit && size < drivers.BatchBytes && len(r.arrived) > 0; {
		next := <-r.arrived
		batch = append(batch, next)
		size += len(envelope.Body(next.Message))
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, delivery := range batch {
		r.held[delivery.Handle.(uint64)] = struct{}{}
	}
	return batch, nil
}

func (r *receiver) check(ctx context.Context) error {
	select {
	case <-r.ended:
		return r.err
	default:
		return ctx.Err()
	}
}

func (r *receiver) Ack(ctx context.Context, deliveries []drivers.Delivery) error {
	r.acking.Lock()
	defer r.acking.Unlock()
	if err := r.check(ctx); err != nil {
		return err
	}
	through, singles := r.release(deliveries)
	return r.within(ctx, func() (err error) {
		r.socket.gather(func() {
			if through > 0 {
				err = r.channel.Ack(through, true)
			}
			for i := 0; i < len(singles) && err == nil; i++ {
				err = r.channel.Ack(singles[i], false)
			}
		})
		if err != nil {
			return err
		}
		// An acknowledgement has no reply. The reply to this shows that they arrived.
		return r.channel.Qos(r.prefetch, 0, false)
	})
}

// release lets go of deliveries. One acknowledgement covers the tags up to
// through, below which nothing is held any more; the singles need one each.
// Tags released before are left out, as repeating one closes the channel.
func (r *receiver) release(deliveries []drivers.Delivery) (through uint64, singles []uint64) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	tags := make([]uint64, 0, len(deliveries))
	for _, delivery := range deliveries {
		tag, _ := delivery.Handle.(uint64)
		if _, held := r.held[tag]; held {
			delete(r.held, tag)
			tags = append(tags, tag)
		}
	}
	oldest := uint64(math.MaxUint64)
	for tag := range r.held {
		oldest = min(oldest, tag)
	}
	for _, tag := range tags {
		if tag < oldest {
			through = max(through, tag)
		} else {
			singles = append(singles, tag)
		}
	}
	return through, singles
}

// Extend has no lock to renew: deliveries are held while the channel lives.
func (r *receiver) Extend(ctx context.Context, _ []drivers.Delivery) error {
	return r.check(ctx)
}

func (r *receiver) LockPeriod() time.Duration { return 0 }

func (r *receiver) Close() error {
	r.stop()
	r.close()
	<-r.ended
	return nil
}
