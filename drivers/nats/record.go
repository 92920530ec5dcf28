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

// advisoryStreamSizes are tried in order until the account allows one. Zero is no limit.
var advisoryStreamSizes = []int64{0, 64 << 20, 16 << 20, 4 << 20, 1 << 20, 256 << 10}

var errSplitAdvisories = errors.New("one stream must capture both kinds of advisory")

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

// Record implements drivers.Recorder.
func (b *broker) Record(ctx context.Context, route drivers.Route) error {
	s, source, err := b.connectRoute(ctx, route)
	if err != nil {
		return err
	}
	q, err := b.prepareQueue(ctx, s, route, source)
	if err != nil {
		return err
	}
	if route.DeadLetters == "" {
		if _, err := s.consumerInfo(ctx, source); err != nil {
			return err
		}
	}
	stream, err := s.streamInfo(ctx, q.durable.stream)
	// Only an interest stream needs a consumer before it keeps messages.
	if err == nil && stream.Config.Retention == jetstream.InterestPolicy {
		_, err = b.ensureDurable(ctx, s, q)
	}
	return err
}

// queue is the place where a route's dead letters wait.
type queue struct {
	durable consumerName
	// subjects is empty when the route reads the whole stream.
	subjects []string
}

// findQueue looks a route's queue up, and creates nothing.
func (s *session) findQueue(ctx context.Context, route drivers.Route, source consumerName) (queue, error) {
	if route.DeadLetters != "" {
		return queue{durable: consumerName{route.DeadLetters, durablePrefix}}, nil
	}
	stream, err := s.findAdvisoryStream(ctx, source)
	return queue{consumerName{stream, advisoryDurable(source)}, advisorySubjects(source)}, err
}

// prepareQueue also creates the advisory stream if there is none. It does so even
// for a source that does not exist yet, to catch that source's first failures.
func (b *broker) prepareQueue(ctx context.Context, s *session, route drivers.Route, source consumerName) (queue, error) {
	q, err := s.findQueue(ctx, route, source)
	if errors.Is(err, drivers.ErrNotFound) {
		q.durable.stream = advisoryStream
		err = s.createAdvisoryStream(ctx, source)
	}
	return q, err
}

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
// captured, however late its route is added. If the account demands a size limit,
// a full stream drops its oldest advisories. Those are most likely of consumers
// that have no route, and they must not keep new ones out.
func (s *session) createAdvisoryStream(ctx context.Context, source consumerName) error {
	config := jetstream.StreamConfig{
		Name: advisoryStream, Description: "Failures that DLQ Gateway has yet to capture",
		Subjects: advisorySubjects(consumerName{"*", "*"}), Retention: jetstream.WorkQueuePolicy, Storage: jetstream.FileStorage,
	}
	info, err := s.streamInfo(ctx, source.stream)
	if err == nil {
		config.Replicas = info.Config.Replicas
	} else if !errors.Is(err, drivers.ErrNotFound) {
		return err
	}
	s.advisoryStreamMu.Lock()
	defer s.advisoryStreamMu.Unlock()
	for _, size := range advisoryStreamSizes {
		config.MaxBytes = size
		_, err = call(ctx, s, apiPrefix+"STREAM.CREATE."+advisoryStream, func(ctx context.Context) (jetstream.Stream, error) {
			return s.js.CreateStream(ctx, config)
		})
		if !hasCode(err, codeMaxBytesRequired, codeMaxBytesTooLarge, codeNoStorage, codeAccountLimits, codeNoPeers) {
			break
		}
	}
	switch {
	case hasCode(err, codeSubjectsOverlap):
		return fmt.Errorf("another stream captures the advisories of other consumers: add the subjects %q to it", advisorySubjects(source))
	case hasCode(err, jetstream.JSErrCodeStreamNameInUse):
		// Another route or replica may have just created it, with other settings.
		if _, findErr := s.streamName(ctx, advisorySubjects(source)[0]); findErr == nil {
			return nil
		}
	}
	return describe("create stream "+advisoryStream, err)
}
