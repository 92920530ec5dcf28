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
		MaxBytes:    s.maxBytes(stream),
		FansOut:     stream.Config.Retention != jetstream.WorkQueuePolicy,
	}, nil
}

// findStream describes the stream that listens on a subject. If the user may not
// read it, the description is blank, which promises nothing.
func (s *session) findStream(ctx context.Context, subject string) (*jetstream.StreamInfo, error) {
	stream, err := s.describeStreamFor(ctx, subject)
	if errors.Is(err, errDenied) {
		return &jetstream.StreamInfo{}, nil
	}
	if err == nil {
		s.streams.add(stream)
	}
	return stream, err
}

func (s *session) describeStreamFor(ctx context.Context, subject string) (*jetstream.StreamInfo, error) {
	name, err := s.streamName(ctx, subject)
	if err != nil {
		return nil, err
	}
	return s.streamInfo(ctx, name)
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
	streams []*jetstream.StreamInfo
	expires time.Time
}

func (c *streamCache) add(stream *jetstream.StreamInfo) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := time.Now(); now.After(c.expires) {
		c.streams, c.expires = nil, now.Add(streamCacheAge)
	}
	c.streams = append(c.streams, stream)
}

// find returns the latest description of the stream for a subject, or nil.
func (c *streamCache) find(subject string) *jetstream.StreamInfo {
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
