// Package sqs is the driver for Amazon SQS, standard and FIFO.
//
// Sources, dead-letter queues and addresses are queue names. A source can also be
// the ARN of a Lambda function or EventBridge rule that fills a dead-letter queue.
package sqs

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/sqs/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	// maxEntries is how many messages one request can carry.
	maxEntries = 10
	// maxRequests is how many requests one call has under way.
	maxRequests = 16

	fifoDedupWindow = 5 * time.Minute
)

// Driver returns the driver named "sqs".
func Driver() drivers.Driver {
	return drivers.Driver{Name: wire.Driver, Open: open, ReadProperties: wire.NamedProperties}
}

type broker struct {
	client    *sqs.Client
	transport *http.Transport
	account   *string
	lock      time.Duration
	// queues holds each name's latest *queue, for Publish.
	queues sync.Map
}

// isService says whether a source is the ARN of something other than a queue.
func isService(source string) bool {
	parsed, err := arn.Parse(source)
	return err == nil && parsed.Service != "sqs"
}

func (b *broker) DeadLetterQueue(route drivers.Route) (string, error) {
	if err := checkName(route.Source); err != nil && !isService(route.Source) {
		return "", fmt.Errorf("source: %w", err)
	}
	if err := checkName(route.DeadLetters); err != nil && route.DeadLetters != "" {
		return "", fmt.Errorf("dead_letters: %w", err)
	}
	if err := checkName(route.ReplayTo); err != nil && route.ReplayTo != "" {
		return "", fmt.Errorf("replay_to: %w", err)
	}
	if route.DeadLetters == route.Source {
		return "", errors.New("dead_letters: draining the source itself would take its healthy messages")
	}
	if route.DeadLetters != "" && route.DeadLetters == route.ReplayTo {
		return "", errors.New("replay_to: a replay into the dead-letter queue would be captured again")
	}
	return route.DeadLetters, nil
}

func (b *broker) Drain(ctx context.Context, route drivers.Route) (drivers.Receiver, error) {
	return b.subscribe(ctx, route.DeadLetters, func(from *types.Message) drivers.Delivery {
		account := readFailure(from, isFIFO(route.DeadLetters))
		message := wire.Decode(from, account.attributes)
		message.Origin = account.origin
		return drivers.Delivery{Message: message, Failure: account.Failure}
	})
}

func (b *broker) Consume(ctx context.Context, route drivers.Route) (drivers.Receiver, error) {
	return b.subscribe(ctx, route.Source, func(from *types.Message) drivers.Delivery {
		message := wire.Decode(from, nil)
		message.Origin = queueOrigin(route.Source, from)
		return drivers.Delivery{Message: message, Count: receiveCount(from)}
	})
}

func (b *broker) Source(ctx context.Context, route drivers.Route) (drivers.Source, error) {
	if isService(route.Source) {
		// No address leads back to a function or a rule. A function's origin can
		// end in a version or alias.
		return drivers.Source{Resolve: func(origin *dlqv1.Origin) (string, bool) {
			return "", strings.HasPrefix(origin.GetAddress()+":", route.Source+":") || origin.GetConsumer() == route.Source
		}}, nil
	}
	q, err := b.describe(ctx, route.Source)
	if err != nil {
		return drivers.Source{}, err
	}
	return drivers.Source{Address: q.name, Resolve: func(origin *dlqv1.Origin) (string, bool) {
		if !q.isCalled(origin.GetAddress()) {
			return "", false
		}
		return q.name, true
	}}, nil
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
	return destination, nil
}

func (b *broker) Close() error {
	b.transport.CloseIdleConnections()
	return nil
}
