package nats

import (
	"context"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
)

func (b *broker) Consume(ctx context.Context, route drivers.Route) (drivers.Receiver, error) {
	s, src, err := b.readSource(ctx, route)
	if err != nil {
		return nil, err
	}
	if err := checkReadable(src.consumerInfo); err != nil {
		return nil, err
	}
	return &sourceReceiver{newReceiver(s, src.consumerInfo), src.consumerInfo.NumAckPending, src.streamInfo.Created}, nil
}

// sourceReceiver reads a route's own consumer.
type sourceReceiver struct {
	*receiver
	lockedAtOpen int
	// created is when the stream was created, as last read.
	created time.Time
}

func (r *sourceReceiver) LockedAtOpen() int { return r.lockedAtOpen }

func (r *sourceReceiver) Receive(ctx context.Context, limit int) ([]drivers.Delivery, error) {
	messages, err := r.next(ctx, r.room(limit))
	if err != nil {
		return nil, err
	}
	// The stream can be created again between two pulls without either failing.
	// The messages have spent a delivery, so nothing here may fail them or outlast their locks.
	reading, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.LockPeriod()/4)
	defer cancel()
	if stream, err := r.session.streamInfo(reading, r.name.stream); err == nil {
		r.created = stream.Created
	}
	deliveries, err := r.deliver(messages)
	current := incarnation(r.created)
	for i := range deliveries {
		delivery := &deliveries[i]
		entry := delivery.Handle.(*entry)
		delivery.Count = entry.count
		delivery.Identity = identity(byPosition, r.created, entry.sequence)
		delivery.Message.Origin = newOrigin(r.name, current, messages[i].Subject, entry.sequence)
	}
	return deliveries, err
}
