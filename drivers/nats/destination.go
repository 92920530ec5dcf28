package nats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
)

func (b *broker) Destination(ctx context.Context, address string) (drivers.Destination, error) {
	if err := checkAddress(address); err != nil {
		return drivers.Destination{}, fmt.Errorf("%w: %w", drivers.ErrNotFound, err)
	}
	s, err := b.connect(ctx)
	if err != nil {
		return drivers.Destination{}, err
	}
	stream, err := s.findStream(ctx, address)
	if err != nil {
		return drivers.Destination{}, err
	}
	return drivers.Destination{
		DedupWindow: stream.Config.Duplicates,
		MaxBytes:    s.maxBytes(stream.StreamInfo),
		FansOut:     stream.Config.Retention != jetstream.WorkQueuePolicy,
		Drops:       stream.drops(address),
	}, nil
}

// target is a stream that messages are sent to.
type target struct {
	*jetstream.StreamInfo
	// filters are those of all consumers of an interest stream, or nil if unknown.
	filters []string
}

// drops says why the stream would confirm a message and not keep it, if that is known.
func (t *target) drops(subject string) string {
	switch {
	case t.Config.Retention != jetstream.InterestPolicy:
		return ""
	case t.State.Consumers == 0:
		return fmt.Sprintf("stream %s has interest retention and no consumer, so it would drop the message", t.Config.Name)
	case t.filters != nil && !renames(&t.Config, subject) && !matchesAny(t.filters, subject):
		return fmt.Sprintf("stream %s has interest retention and no consumer's filter matches the subject, so it would drop the message", t.Config.Name)
	}
	return ""
}

// refusal says why a confirmation from the stream would not prove that it has the message.
func (t *target) refusal(subject string) error {
	if t.Config.NoAck {
		return fmt.Errorf("stream %s has no_ack set, so it confirms nothing", t.Config.Name)
	}
	if reason := t.drops(subject); reason != "" {
		return errors.New(reason)
	}
	return nil
}

// findStream describes the stream that listens on a subject. If the user may not
// read it, the description is blank, which promises nothing.
func (s *session) findStream(ctx context.Context, subject string) (*target, error) {
	stream, err := s.describeStreamFor(ctx, subject)
	if errors.Is(err, errDenied) {
		return &target{StreamInfo: &jetstream.StreamInfo{}}, nil
	}
	if err == nil {
		s.streams.add(stream)
	}
	return stream, err
}

func (s *session) describeStreamFor(ctx context.Context, subject string) (*target, error) {
	name, err := s.streamName(ctx, subject)
	if err != nil {
		return nil, err
	}
	stream, err := s.streamInfo(ctx, name)
	if err != nil {
		return nil, err
	}
	t := &target{StreamInfo: stream}
	if stream.Config.Retention != jetstream.InterestPolicy {
		return t, nil
	}
	consumers, err := s.listConsumers(ctx, name)
	if err != nil && !errors.Is(err, errDenied) {
		return nil, err
	}
	// A cluster leaves out the consumers that it cannot reach.
	if len(consumers) >= stream.State.Consumers {
		for _, consumer := range consumers {
			t.filters = append(t.filters, filtersOf(&consumer.Config)...)
		}
	}
	return t, nil
}

func (s *session) maxBytes(stream *jetstream.StreamInfo) int {
	limit := int(s.conn.MaxPayload())
	if stream.Config.MaxMsgSize > 0 {
		return min(limit, int(stream.Config.MaxMsgSize))
	}
	return limit
}

// streamCacheAge is long enough to spare a replay two requests for each subject.
const streamCacheAge = time.Second

// streamCache holds the streams that were described a moment ago.
type streamCache struct {
	mu      sync.Mutex
	streams []*target
	expires time.Time
}

func (c *streamCache) add(stream *target) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := time.Now(); now.After(c.expires) {
		c.streams, c.expires = nil, now.Add(streamCacheAge)
	}
	c.streams = append(c.streams, stream)
}

// find returns the latest description of the stream for a subject, or nil.
func (c *streamCache) find(subject string) *target {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Now().After(c.expires) {
		return nil
	}
	for _, stream := range slices.Backward(c.streams) {
		if matchesAny(stream.Config.Subjects, subject) {
			return stream
		}
	}
	return nil
}
