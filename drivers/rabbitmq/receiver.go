package rabbitmq

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers"
)

// receiver reads one queue. It never rejects or requeues, since a quorum queue
// counts that towards deleting the message. Handles are delivery tags.
type receiver struct {
	*session
	broker           *broker
	queue, tagPrefix string
	gate             *gate
	window           *window
	arrived          chan arrival
	// nextOffset follows the last stream offset among the deliveries, or is zero.
	nextOffset atomic.Int64

	// consumers passes each new consumer's deliveries to the pump.
	consumers chan (<-chan amqp.Delivery)
	// growth and syncs are requests to the control goroutine.
	growth chan struct{}
	syncs  chan chan error
	// These describe the current consumer, and belong to the control goroutine.
	tag         string
	prefetch    int
	consumeTime time.Duration

	// acking keeps acknowledgements in order, and holds them back while the window grows.
	acking sync.Mutex

	alive   context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
	// ended closes with the subscription, after err is set.
	ended chan struct{}
	err   error
}

// arrival is a delivery that waits for Receive, with its size on the wire.
type arrival struct {
	drivers.Delivery
	size int64
}

func (r *receiver) Receive(ctx context.Context, limit int) ([]drivers.Delivery, error) {
	// What arrived before the end is back with the broker, and cannot be acknowledged.
	if err := r.check(ctx); err != nil {
		return nil, err
	}
	var first arrival
	select {
	case first = <-r.arrived:
	case <-r.ended:
		return nil, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	batch, size := append(make([]drivers.Delivery, 0, min(limit, 1+len(r.arrived))), first.Delivery), first.size
	for len(batch) < limit && size < drivers.BatchBytes && len(r.arrived) > 0 {
		next := <-r.arrived
		batch, size = append(batch, next.Delivery), size+next.size
	}
	r.window.hold(tagsOf(batch))
	r.gate.leave(size)
	return batch, nil
}

func tagsOf(deliveries []drivers.Delivery) []uint64 {
	tags := make([]uint64, len(deliveries))
	for i, delivery := range deliveries {
		tags[i], _ = delivery.Handle.(uint64)
	}
	return tags
}

func (r *receiver) hasEnded() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

func (r *receiver) check(ctx context.Context) error {
	if r.hasEnded() {
		return r.err
	}
	return ctx.Err()
}

func (r *receiver) Ack(ctx context.Context, deliveries []drivers.Delivery) error {
	if err := r.check(ctx); err != nil {
		return err
	}
	return r.within(ctx, func() error {
		if err := r.writeAcks(tagsOf(deliveries)); err != nil {
			return err
		}
		return r.sync(ctx)
	})
}

func (r *receiver) writeAcks(tags []uint64) (err error) {
	r.acking.Lock()
	defer r.acking.Unlock()
	through, singles := r.window.release(tags)
	r.socket.gather(func() {
		if through > 0 {
			err = r.channel.Ack(through, true)
		}
		for i := 0; i < len(singles) && err == nil; i++ {
			err = r.channel.Ack(singles[i], false)
		}
	})
	return err
}

// sync waits until the broker has read what was written. It stops waiting when the
// gate blocks. The reply is then behind deliveries that the caller may be unable to
// take until this returns. If the acknowledgements are lost, the messages come again.
func (r *receiver) sync(ctx context.Context) error {
	request, reply := r.syncs, make(chan error, 1)
	for {
		select {
		case request <- reply:
			request = nil
		case err := <-reply:
			return err
		case <-r.gate.whenBlocked():
			return nil
		case <-r.ended:
			return r.err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Extend has no lock to renew: deliveries are held while the channel lives.
func (r *receiver) Extend(ctx context.Context, _ []drivers.Delivery) error {
	return r.check(ctx)
}

func (r *receiver) LockPeriod() time.Duration { return 0 }

func (r *receiver) Close() error {
	r.stop()
	r.gate.remove()
	r.close()
	r.workers.Wait()
	// The broker's list of drains can keep this receiver for a while.
	for len(r.arrived) > 0 {
		select {
		case <-r.arrived:
		default:
		}
	}
	return nil
}
