// Package sqs is the driver for Amazon SQS, standard and FIFO.
//
// Sources, dead-letter queues and addresses are queue names. A source can also be
// the ARN of something else that fills a dead-letter queue, such as a Lambda function.
package sqs

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/sqs/wire"
)

const (
	// maxEntries is how many messages one request can carry.
	maxEntries = 10
	// maxRequests is how many requests one call has under way.
	maxRequests = 16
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
	// services is the configuration for AWS services other than SQS.
	services aws.Config
	// queues holds each name's latest *queue.
	queues sync.Map
	// drained has the names of the queues that this broker has read.
	drained sync.Map
}

// isService says whether a source is the ARN of something other than a queue.
func isService(source string) bool {
	service := serviceOf(source)
	return service != "" && service != "sqs"
}

// serviceOf returns the service in an ARN, or nothing for other text.
func serviceOf(source string) string {
	parsed, _ := arn.Parse(source)
	return parsed.Service
}

func (b *broker) hasRead(name string) bool {
	_, read := b.drained.Load(name)
	return read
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
	if !isService(route.Source) {
		_, _ = b.describeRecently(ctx, route.Source) // Its redrive policy only corrects the attempts.
	}
	return b.subscribe(ctx, route.DeadLetters, func(from *types.Message) drivers.Delivery {
		found := readFailure(from, isFIFO(route.DeadLetters))
		message := wire.Decode(from, found.attributes)
		message.Origin = found.origin
		// The receive count also includes every read of the dead-letter queue.
		if source := b.cached(found.origin.GetAddress()); source != nil {
			if _, maxReceives := source.redrive(); maxReceives > 0 {
				found.Attempts = min(found.Attempts, int(maxReceives))
			}
		}
		return drivers.Delivery{Message: message, Failure: found.Failure}
	})
}

func (b *broker) Consume(ctx context.Context, route drivers.Route) (drivers.Receiver, error) {
	return b.subscribe(ctx, route.Source, func(from *types.Message) drivers.Delivery {
		message := wire.Decode(from, nil)
		message.Origin = queueOrigin(route.Source, from)
		return drivers.Delivery{Message: message, Count: receiveCount(from)}
	})
}

func (b *broker) Close() error {
	b.transport.CloseIdleConnections()
	return nil
}
