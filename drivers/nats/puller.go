package nats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/internal/timing"
)

const (
	// pullExpiry is how often an idle route speaks to the server.
	pullExpiry = 30 * time.Second
	// idlePullBytes bounds a pull that may wait long, and so cannot hold a part of
	// the connection's byte budget. A busy pull takes a whole batch, and waits briefly.
	idlePullBytes  = 64 << 10
	busyPullExpiry = 100 * time.Millisecond
	// heartbeat is how often a replicated consumer shows that its leader has our pull.
	heartbeat = 1500 * time.Millisecond
	// leaderPause spaces the pulls during an election.
	leaderPause = 100 * time.Millisecond
	// deliveryOverhead covers the subjects that count towards a pull's bytes.
	deliveryOverhead = 16 << 10
)

var errReceiverClosed = errors.New("the receiver is closed")

// puller takes messages from a pull consumer, only while a caller waits for them.
type puller struct {
	session    *session
	name       consumerName
	config     jetstream.ConsumerConfig
	replicated bool
	linger     time.Duration
	// onIdle, if set, runs after each pull that waited in vain. Its error ends the wait.
	onIdle func(context.Context) error
	// busy says that the last pull needed more than idlePullBytes. Only next uses it.
	busy    bool
	closing chan struct{}

	mu sync.Mutex
	// queue also catches messages that were under way when their pull was given up.
	queue  []*nats.Msg
	closed bool
}

func newPuller(s *session, consumer *jetstream.ConsumerInfo) *puller {
	p := &puller{
		session: s, name: consumerName{consumer.Stream, consumer.Name}, config: consumer.Config,
		replicated: consumer.Cluster != nil && (consumer.Cluster.RaftGroup != "" || len(consumer.Cluster.Replicas) > 0),
		linger:     pullLinger, closing: make(chan struct{}),
	}
	if p.replicated {
		p.linger = max(pullLinger, min(replicatedLinger, p.LockPeriod()/4))
	}
	return p
}

func (p *puller) LockPeriod() time.Duration {
	return slices.Min(append([]time.Duration{p.config.AckWait}, p.config.BackOff...))
}

// next waits for a message and returns up to limit. Messages that have come are
// returned whatever ended their pull, because each has spent a delivery.
func (p *puller) next(ctx context.Context, limit int) ([]*nats.Msg, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var pullErr error
	for {
		if batch, err := p.take(limit); len(batch) > 0 || err != nil {
			return batch, err
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if pullErr != nil {
			return nil, pullErr
		}
		pullErr = p.fill(ctx, limit)
	}
}

// fill pulls once. It returns nil if it queued messages or another pull is worth trying.
func (p *puller) fill(ctx context.Context, limit int) error {
	request, wasBusy := p.request(limit), p.busy
	release := func() {}
	if wasBusy {
		var err error
		release, err = p.session.reserve(ctx, int64(request.MaxBytes))
		if err != nil {
			return err
		}
	}
	state, err := p.pull(ctx, request)
	release()
	if errors.Is(err, errOthersWaiting) {
		// The same request would be turned away at once. A plain one waits its turn.
		p.busy = false
		request = p.request(1)
		request.NoWait, wasBusy = false, false
		state, err = p.pull(ctx, request)
	}
	p.busy = state.full || state.bytes > idlePullBytes/2
	switch {
	case state.received > 0, state.full && !wasBusy:
		return nil
	case err == nil && !wasBusy && p.onIdle != nil:
		return p.onIdle(ctx)
	case errors.Is(err, errNoLeader) && p.replicated:
		// This waits for a leader, and fails if the consumer is gone.
		_, err = p.session.consumerInfo(ctx, p.name)
		timing.Sleep(ctx, leaderPause)
		return err
	case err != nil:
		return fmt.Errorf("consumer %s: %w", p.name, err)
	}
	return nil
}

func (p *puller) request(limit int) pullRequest {
	maxBytes, expires := idlePullBytes, pullExpiry
	if p.busy {
		maxBytes, expires = max(drivers.BatchBytes, int(p.session.conn.MaxPayload())+deliveryOverhead), busyPullExpiry
	}
	request := pullRequest{
		Batch:    min(limit, cmp.Or(p.config.MaxRequestBatch, limit)),
		MaxBytes: min(maxBytes, cmp.Or(p.config.MaxRequestMaxBytes, maxBytes)),
		Expires:  min(expires, cmp.Or(p.config.MaxRequestExpires, expires)),
		NoWait:   true,
	}
	if p.replicated && request.Expires > 2*heartbeat {
		request.Heartbeat = heartbeat
	}
	return request
}

func (p *puller) take(limit int) ([]*nats.Msg, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errReceiverClosed
	}
	n := min(limit, len(p.queue))
	batch := p.queue[:n:n]
	p.queue = slices.Clone(p.queue[n:])
	return batch, nil
}

// putBack makes messages that were taken the next to be taken again.
func (p *puller) putBack(messages []*nats.Msg) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queue = slices.Concat(messages, p.queue)
}

func (p *puller) enqueue(msg *nats.Msg) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		_ = msg.Respond(nakBody) // Otherwise it comes back when its lock runs out.
		return
	}
	p.queue = append(p.queue, msg)
}

// close ends any pull and returns the messages that nobody took.
func (p *puller) close() []*nats.Msg {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		close(p.closing)
	}
	left := p.queue
	p.queue, p.closed = nil, true
	return left
}
