package rabbitmq

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers"
)

const (
	// fillMargin is added to a round trip, to wait for a window to fill.
	fillMargin = 10 * time.Millisecond
	// streamOffset is a header of a stream's deliveries, and an argument of its consumers.
	streamOffset = "x-stream-offset"
)

// subscribe starts a receiver. read turns a native delivery into the gateway's.
func (b *broker) subscribe(ctx context.Context, queue, tagPrefix string, read func(*amqp.Delivery) drivers.Delivery) (*receiver, error) {
	gate := newGate()
	s, err := b.dialer.dial(ctx, gate)
	if err != nil {
		return nil, err
	}
	r := &receiver{
		session: s, broker: b, queue: queue, tagPrefix: tagPrefix, gate: gate, window: newWindow(b.prefetch),
		arrived: make(chan arrival, b.prefetch), consumers: make(chan (<-chan amqp.Delivery), 1),
		growth: make(chan struct{}, 1), syncs: make(chan chan error), ended: make(chan struct{}),
	}
	if err := r.consume(ctx, r.window.size, nil); err != nil {
		s.close()
		return nil, fmt.Errorf("read queue %q: %w", queue, err)
	}
	r.alive, r.stop = context.WithCancel(context.Background())
	r.workers.Go(func() {
		defer close(r.ended)
		r.err = fmt.Errorf("read queue %q: %w", queue, r.pump(read))
	})
	r.workers.Go(r.control)
	return r, nil
}

// consume starts a consumer in place of the current one. A consumer's prefetch is
// fixed for its life, so this is the only way to change it.
func (r *receiver) consume(ctx context.Context, prefetch int, arguments amqp.Table) error {
	return r.within(ctx, func() error {
		start, tag := time.Now(), r.tagPrefix+rand.Text()
		if err := r.channel.Qos(prefetch, 0, false); err != nil {
			return err
		}
		deliveries, err := r.channel.Consume(r.queue, tag, false, false, false, false, arguments)
		if err != nil {
			return err
		}
		r.consumers <- deliveries
		old := r.tag
		r.tag, r.prefetch, r.consumeTime = tag, prefetch, time.Since(start)
		if old == "" {
			return nil
		}
		// This comes second, because an auto-delete queue goes with its last consumer.
		// The deliveries of a cancelled consumer can still be acknowledged.
		const noWait = true
		return r.channel.Cancel(old, noWait)
	})
}

// pump moves deliveries from each consumer in turn to arrived, and says why it stopped.
func (r *receiver) pump(read func(*amqp.Delivery) drivers.Delivery) error {
	for len(r.consumers) > 0 {
		for from := range <-r.consumers {
			var size int64
			from.Headers, size = r.tap.next()
			offset, fromStream := from.Headers[streamOffset].(int64)
			if fromStream {
				r.nextOffset.Store(offset + 1)
			}
			tag, tryToGrow := r.window.arrive(size)
			if tag != from.DeliveryTag {
				// Going on would mix up headers, and acknowledge a message that nobody saw.
				_ = r.socket.Close()
				r.gate.remove()
				return errors.New("the broker's deliveries came out of order")
			}
			if tryToGrow {
				select {
				case r.growth <- struct{}{}:
				default:
				}
			}
			to := read(&from)
			to.Redelivered, to.Handle = from.Redelivered, tag
			select {
			case r.arrived <- arrival{to, size}:
			case <-r.alive.Done():
			}
		}
	}
	if r.channel.IsClosed() {
		return r.whyClosed()
	}
	return fmt.Errorf("the broker cancelled the consumer, as it does when a queue is deleted: %w", r.whyCancelled())
}

// whyCancelled tells a deleted queue from one whose node went down.
func (r *receiver) whyCancelled() error {
	ctx, cancel := context.WithTimeout(r.alive, closeTimeout)
	defer cancel()
	if err := r.broker.findQueue(ctx, r.queue); err != nil {
		return err
	}
	return errors.New("a queue of that name exists now")
}

// control makes every call that waits for a reply, since a channel allows one at a time.
func (r *receiver) control() {
	for {
		select {
		case reply := <-r.syncs:
			// An acknowledgement has no reply. The reply to this shows that it arrived.
			reply <- r.channel.Qos(r.prefetch, 0, false)
		case <-r.growth:
			if err := r.grow(); err != nil {
				// The pump then ends the receiver.
				_ = r.socket.Close()
			}
		case <-r.ended:
			return
		}
	}
}

// grow holds acknowledgements back until the window is full, and then replaces the
// consumer. With a delivery on its way, a quorum queue would requeue it out of order.
func (r *receiver) grow() error {
	r.acking.Lock()
	defer r.acking.Unlock()
	timeout := time.After(r.consumeTime + fillMargin)
	size, grown := r.window.grow()
	for !grown {
		select {
		case <-r.growth:
			size, grown = r.window.grow()
		case <-timeout:
			return nil
		case <-r.ended:
			return nil
		}
	}
	ctx, cancel := context.WithTimeout(r.alive, connectTimeout)
	defer cancel()
	arguments, err := r.resumeArguments(ctx)
	if err != nil {
		return err
	}
	return r.consume(ctx, size, arguments)
}

// resumeArguments make a new consumer of a stream go on where the last one stopped.
func (r *receiver) resumeArguments(ctx context.Context) (amqp.Table, error) {
	offset := r.nextOffset.Load()
	if offset == 0 {
		return nil, nil
	}
	// A message can keep the header after it leaves a stream. Other queues refuse the argument.
	s, err := r.broker.dialer.dial(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer s.close()
	err = s.within(ctx, func() error {
		if err := s.channel.Qos(1, 0, false); err != nil {
			return err
		}
		_, err := s.channel.Consume(r.queue, r.tagPrefix+rand.Text(), false, false, false, false, amqp.Table{streamOffset: "next"})
		return err
	})
	if replyCode(err) == amqp.PreconditionFailed {
		return nil, nil
	}
	return amqp.Table{streamOffset: offset}, err
}
