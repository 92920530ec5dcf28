package nats

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/internal/timing"
)

const (
	// fetchBytes bounds the answers that one route's requests for originals can cause at once.
	fetchBytes = 36 << 20
	// pipelineDepth is how many requests with small answers are under way at once.
	pipelineDepth = 128
	// largeDepth is the most for answers that could be large. It bounds how far they overfill a batch.
	largeDepth = 20
)

// advisoryReceiver hands out the messages that a source's advisories point at.
type advisoryReceiver struct {
	*receiver
	source consumerName
	// domain is the JetStream domain of the source.
	domain string
}

func (r advisoryReceiver) Receive(ctx context.Context, limit int) ([]drivers.Delivery, error) {
	for {
		messages, err := r.next(ctx, r.room(limit))
		if err != nil {
			return nil, err
		}
		own, advisories, err := r.dropForeign(ctx, messages)
		if err != nil {
			r.putBack(messages)
			return nil, err
		}
		if len(own) == 0 {
			continue
		}
		fetched, src, err := r.fetchOriginals(ctx, advisories)
		r.putBack(own[fetched:])
		if errors.Is(err, errLeaderChanged) || hasCode(err, codeUnavailable) {
			// The next try begins by waiting for a leader.
			timing.Sleep(ctx, leaderPause)
			continue
		}
		if err != nil {
			return nil, err
		}
		deliveries, err := r.deliver(own[:fetched])
		for i := range deliveries {
			if advisories[i] != nil {
				advisories[i].apply(&deliveries[i], src)
			}
		}
		return deliveries, err
	}
}

// dropForeign acknowledges the advisories of other domains, and returns the rest.
// Advisories cross leaf-node links, so each domain's stream gets its own copy. An
// entry that is no advisory has nil in its place.
func (r advisoryReceiver) dropForeign(ctx context.Context, messages []*nats.Msg) (own []*nats.Msg, advisories []*advisory, err error) {
	var foreign []string
	for _, msg := range messages {
		a := parseAdvisory(msg.Data, r.source)
		if a != nil && a.Domain != r.domain {
			foreign = append(foreign, msg.Reply)
			continue
		}
		own, advisories = append(own, msg), append(advisories, a)
	}
	return own, advisories, r.answer(ctx, foreign, ackBody)
}

// fetchOriginals fetches for as many leading advisories as fill a batch, and
// returns their number. It then reads the source, so that no original can be from
// a later incarnation than the description. Parts that have been deleted are nil.
func (r advisoryReceiver) fetchOriginals(ctx context.Context, advisories []*advisory) (int, *source, error) {
	src, fetched := &source{consumerName: r.source}, len(advisories)
	stream, err := r.sourceStream(ctx)
	if err != nil {
		return 0, nil, err
	}
	if stream == nil {
		return fetched, src, nil
	}
	fetched, err = r.session.getOriginals(ctx, stream, advisories)
	if err != nil {
		return 0, nil, err
	}
	var reading errgroup.Group
	reading.Go(func() (err error) {
		src.streamInfo, err = r.sourceStream(ctx)
		return err
	})
	reading.Go(func() (err error) {
		src.consumerInfo, err = r.session.consumerInfo(ctx, r.source)
		return ignoreNotFound(err)
	})
	if err := reading.Wait(); err != nil {
		return 0, nil, err
	}
	return fetched, src, nil
}

// sourceStream returns nil for a stream that has been deleted.
func (r advisoryReceiver) sourceStream(ctx context.Context) (*jetstream.StreamInfo, error) {
	stream, err := r.session.streamInfo(ctx, r.source.stream)
	return stream, ignoreNotFound(err)
}

// fetchWindow says how many of a stream's messages may be requested at once, and
// how many bytes the answers can have. No size is known before the answer, so the
// bound is the largest message allowed, or the whole stream if that is small.
func fetchWindow(wanted int, largest, streamBytes int64) (depth int, bytes int64) {
	depth = min(wanted, pipelineDepth)
	if whole := encodedSize(streamBytes); whole <= fetchBytes {
		return depth, min(whole, int64(depth)*encodedSize(largest))
	}
	depth = min(wanted, largeDepth, max(1, int(fetchBytes/encodedSize(largest))))
	return depth, int64(depth) * encodedSize(largest)
}

func (s *session) getOriginals(ctx context.Context, stream *jetstream.StreamInfo, advisories []*advisory) (fetched int, err error) {
	depth, bytes := fetchWindow(len(advisories), int64(s.maxBytes(stream)), int64(stream.State.Bytes))
	if slices.ContainsFunc(advisories, func(a *advisory) bool { return s.unanswered.count(a) > 0 }) {
		depth = 1
	}
	release, err := s.reserve(ctx, bytes)
	if err != nil {
		return 0, err
	}
	defer release()
	ctx, stop := s.watchLeader(ctx, stream)
	defer stop()

	group, ctx := errgroup.WithContext(ctx)
	var size, started atomic.Int64
	for range depth {
		group.Go(func() (err error) {
			for size.Load() < drivers.BatchBytes {
				i := int(started.Add(1)) - 1
				if i >= len(advisories) {
					break
				}
				a := advisories[i]
				if a == nil || s.unanswered.count(a) >= maxUnanswered {
					continue
				}
				a.original, err = s.getMessage(ctx, a.Stream, a.Sequence)
				if s.mayBreakLink(stream) {
					s.unanswered.note(a, err)
				}
				if ignoreNotFound(err) != nil {
					return err
				}
				if a.original != nil {
					size.Add(int64(len(a.original.Header) + len(a.original.Data)))
				}
			}
			return nil
		})
	}
	err = group.Wait()
	return min(int(started.Load()), len(advisories)), err
}

// Ack first deletes exhausted originals, which a work queue would keep for ever.
// If that fails, the advisories come again and it is tried again. One that comes
// again after its original is deleted has the identity of the letter in the store.
func (r advisoryReceiver) Ack(ctx context.Context, deliveries []drivers.Delivery) error {
	err := r.deleteExhausted(ctx, deliveries)
	if err != nil && !errors.Is(err, errDenied) {
		return err
	}
	return errors.Join(err, r.receiver.Ack(ctx, deliveries))
}

func (r advisoryReceiver) deleteExhausted(ctx context.Context, deliveries []drivers.Delivery) error {
	var exhausted []*position
	for i := range deliveries {
		if original := deliveries[i].Handle.(*entry).exhausted; original != nil {
			exhausted = append(exhausted, original)
		}
	}
	if len(exhausted) == 0 {
		return nil
	}
	stream, err := r.sourceStream(ctx)
	if stream == nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(pipelineDepth)
	for _, original := range exhausted {
		if original.created.Equal(stream.Created) {
			group.Go(func() error { return r.session.deleteMessage(ctx, r.source.stream, original.sequence) })
		}
	}
	return group.Wait()
}
