package sqs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/sqs/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	fifoDedupWindow = 5 * time.Minute
	// fifoRate is half of what a FIFO queue takes in batches, without high throughput mode.
	fifoRate = 1500

	inFlightAttribute = "ApproximateNumberOfMessagesNotVisible"
)

var _ drivers.BacklogCounter = (*broker)(nil)

func (b *broker) Source(ctx context.Context, route drivers.Route) (drivers.Source, error) {
	if isService(route.Source) {
		// No address leads back to another service. A function's origin can end in a version or alias.
		return drivers.Source{Resolve: func(origin *dlqv1.Origin) (string, bool) {
			return "", strings.HasPrefix(origin.GetAddress()+":", route.Source+":") || origin.GetConsumer() == route.Source
		}}, nil
	}
	q, err := b.describe(ctx, route.Source)
	if err != nil {
		return drivers.Source{}, err
	}
	_, maxReceives := q.redrive()
	return drivers.Source{
		Address: q.name, RedeliveryTime: q.seconds("VisibilityTimeout") * time.Duration(maxReceives),
		Resolve: func(origin *dlqv1.Origin) (string, bool) {
			if !q.isCalled(origin.GetAddress()) {
				return "", false
			}
			return q.name, true
		},
	}, nil
}

func (b *broker) Destination(ctx context.Context, address string) (drivers.Destination, error) {
	q, err := b.describe(ctx, address)
	if err != nil {
		return drivers.Destination{}, err
	}
	destination := drivers.Destination{MaxBytes: q.maxBytes(), MaxHeaders: wire.MaxAttributes}
	if isFIFO(address) {
		destination.DedupWindow = fifoDedupWindow
	}
	if isFIFO(address) && q.hidden == nil && q.attributes["FifoThroughputLimit"] != "perMessageGroupId" {
		destination.MaxRate = fifoRate
	}
	if cause := b.missingRedrive(ctx, q); cause != "" {
		// Only a redriven message shows that its consumer does not keep failures itself.
		destination.LosesFailure = func(m *dlqv1.Message) string {
			if !wire.WasRedriven(m) {
				return ""
			}
			return cause + ", so a message that fails again is redelivered until it expires"
		}
	}
	return destination, nil
}

// missingRedrive says why a queue is known not to dead-letter anything.
func (b *broker) missingRedrive(ctx context.Context, q *queue) string {
	if q.hidden != nil {
		return ""
	}
	target, _ := q.redrive()
	if target == "" {
		return fmt.Sprintf("queue %s has no redrive policy", q.name)
	}
	// SQS also answers "does not exist" for a queue that these credentials may not see.
	// So only a queue that was seen before counts as deleted.
	if b.cached(target) == nil {
		return ""
	}
	if _, err := b.locate(ctx, target); errors.Is(err, drivers.ErrNotFound) {
		return fmt.Sprintf("the dead-letter queue of %s, %s, no longer exists", q.name, target)
	}
	return ""
}

// Backlog counts the whole dead-letter queue, whichever routes share it.
func (b *broker) Backlog(ctx context.Context, route drivers.Route) (int64, error) {
	if route.DeadLetters == "" {
		return 0, drivers.ErrUnknown
	}
	q, err := b.describe(ctx, route.DeadLetters)
	if err != nil {
		return 0, err
	}
	if q.hidden != nil {
		return 0, fmt.Errorf("%w: counting messages needs sqs:GetQueueAttributes", drivers.ErrUnknown)
	}
	return int64(q.number("ApproximateNumberOfMessages") + q.number(inFlightAttribute) + q.number("ApproximateNumberOfMessagesDelayed")), nil
}
