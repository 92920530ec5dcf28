package nats

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
)

func (b *broker) Consume(ctx context.Context, route drivers.Route) (drivers.Receiver, error) {
	s, src, err := b.readSource(ctx, route)
	if err != nil {
		return nil, err
	}
	config := &src.consumerInfo.Config
	if config.DeliverSubject != "" || config.AckPolicy != jetstream.AckExplicitPolicy || config.HeadersOnly {
		return nil, fmt.Errorf("consumer %s must be a pull consumer of whole messages, with explicit acks, to be read through the gateway", src)
	}
	return sourceReceiver{newReceiver(s, src.consumerInfo), src.consumerInfo.NumAckPending}, nil
}

// sourceReceiver reads a route's own consumer.
type sourceReceiver struct {
	*receiver
	inherited int
}

func (r sourceReceiver) Inherited() int { return r.inherited }

func (r sourceReceiver) Receive(ctx context.Context, limit int) ([]drivers.Delivery, error) {
	messages, err := r.next(ctx, limit)
	if err != nil {
		return nil, err
	}
	// The stream can be created again between two pulls without either failing.
	// The messages have spent a delivery, so they outlast the caller's deadline.
	stream, err := r.session.streamInfo(context.WithoutCancel(ctx), r.name.stream)
	if err != nil {
		r.putBack(messages)
		return nil, err
	}
	deliveries, err := r.deliver(messages)
	current := incarnation(stream.Created)
	for i := range deliveries {
		delivery := &deliveries[i]
		entry := delivery.Handle.(*entry)
		delivery.Count = entry.count
		delivery.Identity = identity(byPosition, stream.Created, entry.sequence)
		delivery.Message.Origin = newOrigin(r.name, current, messages[i].Subject, entry.sequence)
	}
	return deliveries, err
}
