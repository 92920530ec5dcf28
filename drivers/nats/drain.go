package nats

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
)

// These names are state on users' servers, and must not change.
const (
	advisoryStream = "DLQ_GATEWAY_ADVISORIES"
	durablePrefix  = "dlq-gateway"
)

// maxAckPending leaves room for several batches in each of several replicas.
const maxAckPending = 50_000

// advisorySubjects returns the subjects on which the server gives up a message.
func advisorySubjects(source consumerName) []string {
	return []string{
		"$JS.EVENT.ADVISORY.CONSUMER.MAX_DELIVERIES." + source.tokens(),
		"$JS.EVENT.ADVISORY.CONSUMER.MSG_TERMINATED." + source.tokens(),
	}
}

// advisoryDurable depends on the source alone, so that a renamed route keeps its
// place. The digest tells A_B/C from A/B_C.
func advisoryDurable(source consumerName) string {
	digest := sha256.Sum256([]byte(source.String()))
	return fmt.Sprintf("%s_%.48s_%.48s_%x", durablePrefix, source.stream, source.consumer, digest[:6])
}

func (b *broker) Drain(ctx context.Context, route drivers.Route) (drivers.Receiver, error) {
	s, source, err := b.connectRoute(ctx, route)
	if err != nil {
		return nil, err
	}
	if route.DeadLetters == "" {
		return b.drainAdvisories(ctx, s, source)
	}
	durable, err := b.ensureDurable(ctx, s, consumerName{route.DeadLetters, durablePrefix}, nil)
	if err != nil {
		return nil, err
	}
	return newReceiver(s, durable), nil
}

func (b *broker) drainAdvisories(ctx context.Context, s *session, source consumerName) (drivers.Receiver, error) {
	// The stream comes first, to catch the failures of a source that does not exist yet.
	stream, err := s.findAdvisoryStream(ctx, source)
	if errors.Is(err, drivers.ErrNotFound) {
		stream, err = advisoryStream, s.createAdvisoryStream(ctx, source)
	}
	if err != nil {
		return nil, err
	}
	name := consumerName{stream, advisoryDurable(source)}
	if _, err := s.consumerInfo(ctx, source); err != nil {
		// A deleted source can leave advisories behind, but a misspelt one gets no durable.
		if _, durableErr := s.consumerInfo(ctx, name); durableErr != nil {
			return nil, err
		}
	}
	durable, err := b.ensureDurable(ctx, s, name, advisorySubjects(source))
	if err != nil {
		return nil, err
	}
	return advisoryReceiver{newReceiver(s, durable), source}, nil
}

var errSplitAdvisories = errors.New("one stream must capture both kinds of advisory")

// findAdvisoryStream names the stream that captures a source's advisories.
func (s *session) findAdvisoryStream(ctx context.Context, source consumerName) (string, error) {
	s.advisoryStreamMu.RLock()
	defer s.advisoryStreamMu.RUnlock()
	subjects := advisorySubjects(source)
	var names []string
	for _, subject := range subjects {
		name, err := s.streamName(ctx, subject)
		if err != nil && !errors.Is(err, drivers.ErrNotFound) {
			return "", err
		}
		names = append(names, name)
	}
	if names[0] != names[1] {
		return "", fmt.Errorf("%w: stream %s has only one of %s and %s", errSplitAdvisories, slices.Max(names), subjects[0], subjects[1])
	}
	if names[0] == "" {
		return "", fmt.Errorf("stream for advisories: %w", drivers.ErrNotFound)
	}
	return names[0], nil
}

// createAdvisoryStream makes a work queue, which keeps each advisory until it is
// captured, however late its route is added.
func (s *session) createAdvisoryStream(ctx context.Context, source consumerName) error {
	config := jetstream.StreamConfig{
		Name: advisoryStream, Description: "Failures that DLQ Gateway has yet to capture",
		Subjects: advisorySubjects(consumerName{"*", "*"}), Retention: jetstream.WorkQueuePolicy, Storage: jetstream.FileStorage,
	}
	if info, err := s.streamInfo(ctx, source.stream); err == nil {
		config.Replicas = info.Config.Replicas
	} else if !errors.Is(err, drivers.ErrNotFound) {
		return err
	}
	s.advisoryStreamMu.Lock()
	defer s.advisoryStreamMu.Unlock()
	_, err := call(ctx, s, apiPrefix+"STREAM.CREATE."+advisoryStream, func(ctx context.Context) (jetstream.Stream, error) {
		return s.js.CreateStream(ctx, config)
	})
	if hasCode(err, codeSubjectsOverlap) {
		return fmt.Errorf("another stream captures the advisories of other consumers: add the subjects %q to it", advisorySubjects(source))
	}
	return describe("create stream "+advisoryStream, err)
}

// ensureDurable creates a consumer that all replicas of the gateway share.
func (b *broker) ensureDurable(ctx context.Context, s *session, name consumerName, subjects []string) (*jetstream.ConsumerInfo, error) {
	consumer, err := call(ctx, s, apiPrefix+"CONSUMER.CREATE."+name.tokens(), func(ctx context.Context) (jetstream.Consumer, error) {
		return s.js.CreateOrUpdateConsumer(ctx, name.stream, jetstream.ConsumerConfig{
			Durable: name.consumer, Description: "DLQ Gateway", FilterSubjects: subjects,
			AckPolicy: jetstream.AckExplicitPolicy, AckWait: b.ackWait, MaxDeliver: -1, MaxAckPending: maxAckPending,
		})
	})
	if err != nil {
		return nil, describe("stream "+name.stream, err)
	}
	return consumer.CachedInfo(), nil
}
