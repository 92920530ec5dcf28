package nats

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
)

const advisoryPrefix = "$JS.EVENT.ADVISORY.CONSUMER."

// advisoryStreamSizes are tried in order until the account allows one. Zero is no limit.
var advisoryStreamSizes = []int64{0, 64 << 20, 16 << 20, 4 << 20, 1 << 20, 256 << 10}

var errSplitAdvisories = errors.New("one stream must capture both kinds of advisory")

// advisorySubjects returns the subjects on which the server gives up a message.
func advisorySubjects(source consumerName) []string {
	return []string{
		advisoryPrefix + "MAX_DELIVERIES." + source.tokens(),
		advisoryPrefix + "MSG_TERMINATED." + source.tokens(),
	}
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
	// Only an interest stream needs a consumer before it keeps messages.
	if q.stream.Config.Retention == jetstream.InterestPolicy {
		_, err = b.ensureDurable(ctx, s, q)
	}
	return err
}

// prepareQueue finds a route's queue, and makes sure that advisories are recorded.
// It does so even for a source that does not exist yet, to catch its first failures.
func (b *broker) prepareQueue(ctx context.Context, s *session, route drivers.Route, source consumerName) (queue, error) {
	q, err := s.findQueue(ctx, route, source)
	if route.DeadLetters != "" || err != nil && !errors.Is(err, errNotRecorded) {
		return q, err
	}
	replicas := 1
	stream, sourceErr := s.streamInfo(ctx, source.stream)
	if sourceErr == nil {
		replicas = stream.Config.Replicas
	}
	if err != nil {
		if ignoreNotFound(sourceErr) != nil {
			return q, sourceErr
		}
		if err := s.createAdvisoryStream(ctx, source, replicas); err != nil {
			return q, err
		}
		q, err = s.findQueue(ctx, route, source)
		if err != nil {
			return q, err
		}
	}
	if q.durable.stream == advisoryStream && q.stream.Config.Replicas < replicas {
		q.stream = s.addReplicas(ctx, q.stream, replicas)
	}
	return q, b.relay.cover(s, q.stream)
}

// addReplicas returns the stream as it is afterwards. If the server refuses, the
// stream still works, and Check reports the difference.
func (s *session) addReplicas(ctx context.Context, stream *jetstream.StreamInfo, replicas int) *jetstream.StreamInfo {
	config := stream.Config
	config.Replicas = replicas
	updated, err := call(ctx, s, s.apiPrefix+"STREAM.UPDATE."+config.Name, func(ctx context.Context) (jetstream.Stream, error) {
		return s.js.UpdateStream(ctx, config)
	})
	if err != nil {
		return stream
	}
	return updated.CachedInfo()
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
		return "", errNotRecorded
	}
	return names[0], nil
}

// createAdvisoryStream makes a work queue, which keeps each advisory until it is
// captured, however late its route is added. If the account demands a size limit,
// a full stream drops its oldest advisories. Those are most likely of consumers
// that have no route, and they must not keep new ones out.
func (s *session) createAdvisoryStream(ctx context.Context, source consumerName, replicas int) (err error) {
	config := jetstream.StreamConfig{
		Name: advisoryStream, Replicas: replicas, Description: "Failures that DLQ Gateway has yet to capture",
		Subjects: advisorySubjects(consumerName{"*", "*"}), Retention: jetstream.WorkQueuePolicy, Storage: jetstream.FileStorage,
	}
	s.advisoryStreamMu.Lock()
	defer s.advisoryStreamMu.Unlock()
	for _, size := range advisoryStreamSizes {
		config.MaxBytes = size
		_, err = call(ctx, s, s.apiPrefix+"STREAM.CREATE."+advisoryStream, func(ctx context.Context) (jetstream.Stream, error) {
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
