package nats

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
)

const (
	// pullExpiry is how often an idle route speaks to the server.
	pullExpiry = 30 * time.Second
	// pullLinger bounds the wait for the rest of a batch that has begun to arrive.
	pullLinger = 250 * time.Millisecond
	// deliveryOverhead covers the subjects that count towards a pull's bytes.
	deliveryOverhead = 16 << 10

	statusHeader       = "Status"
	statusNoResponders = "503"
	statusExpired      = "408"
	statusEmpty        = "404"
)

var (
	errReceiverClosed = errors.New("the receiver is closed")
	errOthersWaiting  = errors.New("earlier pulls have claimed every message")
)

// pullRequest with both NoWait and Expires waits for a first message, and ends
// as soon as no more are ready. Package jetstream cannot ask for that, and takes
// an empty message with a header named Status for one of the server's own.
type pullRequest struct {
	Batch    int           `json:"batch"`
	MaxBytes int           `json:"max_bytes"`
	Expires  time.Duration `json:"expires"`
	NoWait   bool          `json:"no_wait"`
}

// puller takes messages from a pull consumer, only while a caller waits for them.
type puller struct {
	session *session
	name    consumerName
	config  jetstream.ConsumerConfig
	// arrived is signalled when queue stops being empty, and on close.
	arrived chan struct{}

	mu sync.Mutex
	// queue also catches messages that were under way when their pull was abandoned.
	queue  []*nats.Msg
	closed bool
}

// next waits for a message and returns up to limit.
func (p *puller) next(ctx context.Context, limit int) ([]*nats.Msg, error) {
	request := p.request(limit)
	for ctx.Err() == nil {
		if batch, err := p.take(limit); len(batch) > 0 || err != nil {
			return batch, err
		}
		err := p.pull(ctx, request)
		if errors.Is(err, errOthersWaiting) {
			// The same request would be turned away at once. A plain one waits its turn.
			request.Batch, request.NoWait = 1, false
		} else if err != nil && ctx.Err() == nil {
			return nil, fmt.Errorf("consumer %s: %w", p.name, err)
		}
	}
	return nil, ctx.Err()
}

func (p *puller) take(limit int) ([]*nats.Msg, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errReceiverClosed
	}
	select {
	case <-p.arrived:
	default:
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
	if p.queue = append(p.queue, msg); len(p.queue) == 1 {
		p.signal()
	}
}

func (p *puller) signal() {
	select {
	case p.arrived <- struct{}{}:
	default:
	}
}

// close ends any pull and returns the messages that nobody took.
func (p *puller) close() []*nats.Msg {
	p.mu.Lock()
	defer p.mu.Unlock()
	left := p.queue
	p.queue, p.closed = nil, true
	p.signal()
	return left
}

func (p *puller) request(limit int) pullRequest {
	maxBytes := max(drivers.BatchBytes, int(p.session.conn.MaxPayload())+deliveryOverhead)
	return pullRequest{
		Batch:    min(limit, cmp.Or(p.config.MaxRequestBatch, limit)),
		MaxBytes: min(maxBytes, cmp.Or(p.config.MaxRequestMaxBytes, maxBytes)),
		Expires:  min(pullExpiry, cmp.Or(p.config.MaxRequestExpires, pullExpiry)),
		NoWait:   true,
	}
}

// pull makes one request, and returns when it is over or the queue is worth taking.
func (p *puller) pull(ctx context.Context, request pullRequest) error {
	conn, subject := p.session.conn, apiPrefix+"CONSUMER.MSG.NEXT."+p.name.tokens()
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	ctx, stop := p.session.watch(ctx, subject)
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, request.Expires+requestTimeout, errNoAnswer)
	defer cancel()

	ended := make(chan error, 1)
	subscription, err := conn.Subscribe(conn.NewInbox(), p.handler(request.Batch, ended))
	if err != nil {
		return err
	}
	// Draining withdraws the request and still hands over what is under way.
	finish := subscription.Drain
	defer func() { _ = finish() }()
	if err := subscription.SetPendingLimits(-1, -1); err != nil {
		return err
	}
	if err := conn.PublishRequest(subject, subscription.Subject, body); err != nil {
		return err
	}
	var linger <-chan time.Time
	for {
		select {
		case err := <-ended:
			finish = subscription.Unsubscribe
			return err
		case <-p.arrived:
			linger = time.After(pullLinger)
		case <-linger:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// handler queues the messages of one pull, and reports its end.
func (p *puller) handler(batch int, ended chan<- error) nats.MsgHandler {
	received := 0
	return func(msg *nats.Msg) {
		var err error
		if msg.Reply != "" {
			p.enqueue(msg)
			if received++; received < batch {
				return
			}
		} else if received == 0 {
			err = pullError(msg.Header)
		}
		select {
		case ended <- err:
		default:
		}
	}
}

// pullError explains the status that ended a pull with no messages.
func pullError(status nats.Header) error {
	switch code, description := status.Get(statusHeader), status.Get("Description"); {
	case description == "Requests Pending":
		return errOthersWaiting
	case code == statusExpired, code == statusEmpty:
		return nil
	case code == statusNoResponders:
		return errors.New("it does not answer, and may have been deleted")
	default:
		return fmt.Errorf("the server ended the pull: %s %s", code, description)
	}
}
