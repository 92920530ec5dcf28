package nats

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/internal/timing"
)

// A stream or consumer with no leader ignores requests, and a new leader knows
// nothing of those sent to the old one. This file keeps callers from waiting out
// a timeout for an answer that will never come.

// askInterval is how long a cluster gets to answer before it is asked again.
const askInterval = 750 * time.Millisecond

var errLeaderChanged = errors.New("the stream's leader changed")

// ask is call for a small request that is safe to repeat. On a cluster it repeats
// the request until a leader answers, and takes the first answer.
func ask[T any](ctx context.Context, s *session, subject string, request func(context.Context) (T, error)) (T, error) {
	if !s.clustered {
		return call(ctx, s, subject, request)
	}
	type answer struct {
		result T
		err    error
	}
	return call(ctx, s, subject, func(ctx context.Context) (T, error) {
		answers := make(chan answer)
		try := func() {
			result, err := request(ctx)
			select {
			case answers <- answer{result, err}:
			case <-ctx.Done():
			}
		}
		again := time.NewTicker(askInterval)
		defer again.Stop()
		go try()
		for {
			select {
			case a := <-answers:
				if !errors.Is(a.err, nats.ErrNoResponders) && !hasCode(a.err, codeUnavailable) {
					return a.result, a.err
				}
			case <-again.C:
				go try()
			case <-ctx.Done():
				var none T
				return none, ctx.Err()
			}
		}
	})
}

// leaderOf names a stream's leader and its time in office. It is empty when the
// stream has one replica.
func leaderOf(stream *jetstream.StreamInfo) string {
	if stream.Cluster == nil || stream.Config.Replicas <= 1 {
		return ""
	}
	if stream.Cluster.LeaderSince == nil { // Older servers do not tell.
		return stream.Cluster.Leader
	}
	return stream.Cluster.Leader + " since " + stream.Cluster.LeaderSince.UTC().String()
}

// watchLeader returns a context that ends with errLeaderChanged once the stream has
// another leader. It sends nothing if stop is called within askInterval.
func (s *session) watchLeader(ctx context.Context, stream *jetstream.StreamInfo) (_ context.Context, stop func()) {
	ctx, end := context.WithCancelCause(ctx)
	if stream.Config.Replicas > 1 {
		go func() {
			for timing.Sleep(ctx, askInterval) {
				now, err := s.streamInfo(ctx, stream.Config.Name)
				if err == nil && leaderOf(now) != leaderOf(stream) {
					// The new leader may still answer what was sent after its election.
					timing.Sleep(ctx, askInterval)
					end(errLeaderChanged)
				}
			}
		}()
	}
	return ctx, func() { end(nil) }
}
