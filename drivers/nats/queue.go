package nats

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
)

// These names are state on users' servers, and must not change.
const (
	advisoryStream = "DLQ_GATEWAY_ADVISORIES"
	durablePrefix  = "dlq-gateway"
)

var (
	errNotRecorded = errors.New("no stream records the advisories")
	errQueueTaken  = errors.New("a work queue allows one consumer for each subject")
)

// advisoryDurable depends on the source alone, so that a renamed route keeps its
// place. The digest tells A_B/C from A/B_C.
func advisoryDurable(source consumerName) string {
	digest := sha256.Sum256([]byte(source.String()))
	return fmt.Sprintf("%s_%.48s_%.48s_%x", durablePrefix, source.stream, source.consumer, digest[:6])
}

// queue is the place where a route's dead letters wait.
type queue struct {
	stream *jetstream.StreamInfo
	// durable reads the stream. It may not exist yet.
	durable consumerName
	// borrowed says that the durable is the user's, so the gateway must not change it.
	borrowed bool
	// subjects is empty when the route reads the whole stream.
	subjects []string
}

// findQueue looks a route's queue up, and creates nothing. With errQueueTaken it
// still returns the stream.
func (s *session) findQueue(ctx context.Context, route drivers.Route, source consumerName) (q queue, err error) {
	stream, consumer, named := strings.Cut(route.DeadLetters, "/")
	q.durable, q.borrowed = consumerName{stream, consumer}, named
	if route.DeadLetters == "" {
		q.durable.consumer, q.subjects = advisoryDurable(source), advisorySubjects(source)
		q.durable.stream, err = s.findAdvisoryStream(ctx, source)
		if err != nil {
			return q, err
		}
	} else if !named {
		q.durable.consumer = durablePrefix
	}
	q.stream, err = s.streamInfo(ctx, q.durable.stream)
	if err != nil || named {
		return q, err
	}
	if q.stream.Domain != "" {
		// An acknowledgement names only a stream and a consumer, and crosses leaf-node
		// links. So a new durable gets a name that no other domain uses.
		_, err := s.consumerInfo(ctx, q.durable)
		if errors.Is(err, drivers.ErrNotFound) {
			q.durable.consumer += "_" + q.stream.Domain
		} else if err != nil {
			return q, err
		}
	}
	if route.DeadLetters != "" && q.stream.Config.Retention == jetstream.WorkQueuePolicy && q.stream.State.Consumers > 0 {
		return s.shareWorkQueue(ctx, q)
	}
	return q, nil
}

// shareWorkQueue picks the consumer for a work queue that has one already. The
// server refuses a second, so the only way to read is through the first.
func (s *session) shareWorkQueue(ctx context.Context, q queue) (queue, error) {
	if _, err := s.consumerInfo(ctx, q.durable); !errors.Is(err, drivers.ErrNotFound) {
		return q, err
	}
	consumers, err := s.listConsumers(ctx, q.durable.stream)
	if err != nil && !errors.Is(err, errDenied) {
		return q, err
	}
	if len(consumers) == 1 && checkReadable(consumers[0]) == nil && takesAll(consumers[0], q.stream) {
		q.durable.consumer, q.borrowed = consumers[0].Name, true
		return q, nil
	}
	return q, fmt.Errorf("%w, and stream %s has consumers already: remove them, or name a pull consumer as in dead_letters: %s/NAME",
		errQueueTaken, q.durable.stream, q.durable.stream)
}

// takesAll says whether a consumer's filters leave out nothing of its stream.
func takesAll(consumer *jetstream.ConsumerInfo, stream *jetstream.StreamInfo) bool {
	filters, subjects := filtersOf(&consumer.Config), stream.Config.Subjects
	return slices.Contains(filters, ">") ||
		len(subjects) > 0 && !slices.ContainsFunc(subjects, func(subject string) bool { return !slices.Contains(filters, subject) })
}

// checkReadable refuses a consumer of the user's through which messages could be lost.
func checkReadable(consumer *jetstream.ConsumerInfo) error {
	if config := &consumer.Config; config.DeliverSubject != "" || config.AckPolicy != jetstream.AckExplicitPolicy || config.HeadersOnly {
		return fmt.Errorf("consumer %s/%s must be a pull consumer of whole messages, with explicit acks, to be read through the gateway",
			consumer.Stream, consumer.Name)
	}
	return nil
}
