package nats

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
)

// maxAckPending leaves room for several batches in each of several replicas.
const maxAckPending = 50_000

func (b *broker) Drain(ctx context.Context, route drivers.Route) (drivers.Receiver, error) {
	s, source, err := b.connectRoute(ctx, route)
	if err != nil {
		return nil, err
	}
	q, err := b.prepareQueue(ctx, s, route, source)
	if err != nil {
		return nil, err
	}
	if route.DeadLetters == "" {
		if err := s.checkSource(ctx, source, q); err != nil {
			return nil, err
		}
	}
	durable, err := b.ensureDurable(ctx, s, q)
	if err != nil {
		return nil, err
	}
	if route.DeadLetters != "" {
		return newReceiver(s, durable), nil
	}
	r := advisoryReceiver{newReceiver(s, durable), source, q.stream.Domain}
	// A deleted source sends no advisories, which looks like a healthy one.
	r.onIdle = func(ctx context.Context) error { return s.checkSource(ctx, source, q) }
	return r, nil
}

// checkSource fails for a source that does not exist. A deleted source passes
// until the advisories that it left behind have been captured.
func (s *session) checkSource(ctx context.Context, source consumerName, q queue) error {
	_, err := s.consumerInfo(ctx, source)
	if errors.Is(err, drivers.ErrNotFound) {
		if waiting, countErr := s.countWaiting(ctx, q); countErr == nil && waiting > 0 {
			return nil
		}
	}
	return err
}

// ensureDurable creates a consumer that all replicas of the gateway share.
func (b *broker) ensureDurable(ctx context.Context, s *session, q queue) (*jetstream.ConsumerInfo, error) {
	if q.borrowed {
		consumer, err := s.consumerInfo(ctx, q.durable)
		if err != nil {
			return nil, err
		}
		return consumer, checkReadable(consumer)
	}
	config := jetstream.ConsumerConfig{
		Durable: q.durable.consumer, Description: "DLQ Gateway", FilterSubjects: q.subjects,
		AckPolicy: jetstream.AckExplicitPolicy, AckWait: b.ackWait, MaxDeliver: -1, MaxAckPending: maxAckPending,
	}
	create := func() (jetstream.Consumer, error) {
		return ask(ctx, s, s.apiPrefix+"CONSUMER.CREATE."+q.durable.tokens(), func(ctx context.Context) (jetstream.Consumer, error) {
			return s.js.CreateOrUpdateConsumer(ctx, q.durable.stream, config)
		})
	}
	consumer, err := create()
	// The server, the account and the stream can each have a limit.
	for range 3 {
		if hasCode(err, codeAckPendingTooLarge) {
			config.MaxAckPending = allowedAckPending(err)
			consumer, err = create()
		}
	}
	if err != nil {
		return nil, describe("stream "+q.durable.stream, err)
	}
	return consumer.CachedInfo(), nil
}

// allowedAckPending reads the limit from the end of the server's error. Zero
// leaves the choice to the server.
func allowedAckPending(err error) int {
	text := err.Error()
	limit, _ := strconv.Atoi(text[strings.LastIndex(text, " ")+1:])
	return limit
}

// Backlog implements drivers.BacklogCounter.
func (b *broker) Backlog(ctx context.Context, route drivers.Route) (int64, error) {
	s, source, err := b.connectRoute(ctx, route)
	if err != nil {
		return 0, err
	}
	var waiting int64
	q, err := s.findQueue(ctx, route, source)
	if err == nil || errors.Is(err, errQueueTaken) {
		waiting, err = s.countWaiting(ctx, q)
	}
	if waiting == 0 && route.DeadLetters == "" {
		if _, sourceErr := s.consumerInfo(ctx, source); errors.Is(sourceErr, drivers.ErrNotFound) {
			return 0, sourceErr
		}
	}
	if errors.Is(err, errDenied) || errors.Is(err, errNotRecorded) {
		err = fmt.Errorf("%w: %w", drivers.ErrUnknown, err)
	}
	return waiting, err
}

// countWaiting asks the gateway's durable, or the stream if there is no durable yet.
func (s *session) countWaiting(ctx context.Context, q queue) (int64, error) {
	durable, err := s.consumerInfo(ctx, q.durable)
	if err == nil {
		return int64(durable.NumPending) + int64(durable.NumAckPending), nil
	}
	if q.borrowed || !errors.Is(err, drivers.ErrNotFound) {
		return 0, err
	}
	if len(q.subjects) == 0 {
		return int64(q.stream.State.Msgs), nil
	}
	var total int64
	for _, subject := range q.subjects {
		count, err := s.countSubject(ctx, q.durable.stream, subject)
		if err != nil {
			return 0, err
		}
		total += count
	}
	return total, nil
}
