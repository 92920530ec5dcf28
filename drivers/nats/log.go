package nats

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

var _ drivers.LogReader = (*broker)(nil)

// ReadLog gets messages by their sequence, many at once. A consumer would be faster, but it
// needs another permission, and counts as a reader of the stream while it lasts.
func (b *broker) ReadLog(ctx context.Context, route drivers.Route, back int64, limit int) ([]*dlqv1.Message, bool, error) {
	s, src, err := b.readSource(ctx, route)
	if err != nil {
		return nil, false, err
	}
	stream := src.streamInfo
	// Any other kind of stream keeps only what has not been handled.
	if stream.Config.Retention != jetstream.LimitsPolicy || stream.State.Msgs == 0 {
		return nil, false, nil
	}
	if s.mayBreakLink(stream) {
		return nil, false, fmt.Errorf("%w: a large message could drop the leaf-node link", drivers.ErrUnknown)
	}
	oldest, last := int64(stream.State.FirstSeq), int64(src.lastHandled())
	first := max(last-back+1, oldest)
	count := int(min(last-first+1, int64(limit)))
	if count <= 0 {
		return nil, false, nil
	}
	depth, bytes := fetchWindow(count, int64(s.maxBytes(stream)), int64(stream.State.Bytes))
	release, err := s.reserve(ctx, bytes)
	if err != nil {
		return nil, false, err
	}
	defer release()

	messages := make([]*dlqv1.Message, count)
	group, ctx := errgroup.WithContext(ctx)
	var size, started atomic.Int64
	for range depth {
		group.Go(func() error {
			for i := started.Add(1) - 1; i < int64(count) && size.Load() < drivers.BatchBytes; i = started.Add(1) - 1 {
				stored, err := s.getMessage(ctx, src.stream, uint64(first+i))
				if err != nil {
					return err
				}
				if stored != nil && matchesAny(src.filters(), stored.Subject) {
					size.Add(int64(len(stored.Header) + len(stored.Data)))
					messages[i] = decodeStored(stored)
					messages[i].Origin = newOrigin(src.consumerName, incarnation(stream.Created), stored.Subject, uint64(first+i))
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, false, fmt.Errorf("read the source: %w", err)
	}
	return slices.DeleteFunc(messages, func(m *dlqv1.Message) bool { return m == nil }), first > oldest, nil
}

// lastHandled is the sequence up to which the consumer has settled everything. For one that
// has settled nothing, it is the end of the stream.
func (s *source) lastHandled() uint64 {
	last := s.consumerInfo.AckFloor.Stream
	if s.consumerInfo.NumAckPending == 0 {
		last = s.consumerInfo.Delivered.Stream
	}
	if last < s.streamInfo.State.FirstSeq {
		return s.streamInfo.State.LastSeq
	}
	return last
}
