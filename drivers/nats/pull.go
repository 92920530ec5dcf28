package nats

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// pullLinger is how long a batch that has begun to arrive may pause before the
	// rest is given up. A replicated consumer needs a quorum for each delivery.
	pullLinger       = 250 * time.Millisecond
	replicatedLinger = time.Second
	// withdrawTimeout bounds the wait for messages that are under way when a pull is given up.
	withdrawTimeout = 500 * time.Millisecond

	statusHeader       = "Status"
	statusHeartbeat    = "100"
	statusEmpty        = "404"
	statusExpired      = "408"
	statusNoResponders = "503"
)

// These are the reasons why a pull can end with no messages.
var (
	errOthersWaiting = errors.New("earlier pulls have claimed every message")
	errTooLarge      = errors.New("the next message is larger than the consumer's max_bytes for one pull")
	errNoLeader      = errors.New("it does not answer, and may have been deleted")
)

// pullRequest with both NoWait and Expires waits for a first message, and ends
// as soon as no more are ready. Package jetstream cannot ask for that, and takes
// an empty message with a header named Status for one of the server's own.
type pullRequest struct {
	Batch     int           `json:"batch"`
	MaxBytes  int           `json:"max_bytes"`
	Expires   time.Duration `json:"expires"`
	NoWait    bool          `json:"no_wait"`
	Heartbeat time.Duration `json:"idle_heartbeat,omitempty"`
}

// progress follows the answers to one pull. A cluster sends each message only once
// a quorum has recorded its delivery, so the status that ends a pull can arrive
// before its messages. The status says how many those are.
type progress struct {
	batch int
	// expected is how many messages the server has assigned. It is batch until a status says otherwise.
	expected int
	received int
	bytes    int
	// full says that the pull ended because its next message did not fit.
	full bool
	err  error
}

func (p *progress) done() bool { return p.received >= p.expected }

// add takes a message or a status.
func (p *progress) add(msg *nats.Msg) {
	if msg.Reply != "" {
		p.received++
		p.bytes += msg.Size()
		return
	}
	code, description := msg.Header.Get(statusHeader), msg.Header.Get("Description")
	switch {
	case code == statusHeartbeat:
		return
	case description == "Batch Completed":
		// Every message of the batch is assigned.
		return
	case description == "Requests Pending":
		p.err = errOthersWaiting
	case description == "Message Size Exceeds MaxBytes":
		p.err, p.full = errTooLarge, true
	case code == statusNoResponders, description == "Leadership Change", description == "Server Shutdown":
		p.err = errNoLeader
	case code != statusExpired && code != statusEmpty:
		p.err = fmt.Errorf("the server ended the pull: %s %s", code, description)
	}
	p.expected = p.received
	if unsent, err := strconv.Atoi(msg.Header.Get("Nats-Pending-Messages")); err == nil && !errors.Is(p.err, errNoLeader) {
		p.expected = p.batch - unsent
	}
}

// pull makes one request, and queues its messages. It returns when they have all
// come, when they stop coming, or when the context ends.
func (p *puller) pull(ctx context.Context, request pullRequest) (progress, error) {
	state := progress{batch: request.Batch, expected: request.Batch}
	conn, subject := p.session.conn, p.session.apiPrefix+"CONSUMER.MSG.NEXT."+p.name.tokens()
	body, err := json.Marshal(request)
	if err != nil {
		return state, err
	}
	ctx, stop := p.session.watch(ctx, subject)
	defer stop()

	answers, over := make(chan *nats.Msg), make(chan struct{})
	subscription, err := conn.Subscribe(conn.NewInbox(), func(msg *nats.Msg) {
		if msg.Reply != "" {
			p.enqueue(msg)
		}
		select {
		case answers <- msg:
		case <-over:
		}
	})
	if err != nil {
		return state, err
	}
	defer func() {
		close(over)
		if state.done() {
			_ = subscription.Unsubscribe() // It fails only on a closed connection.
		} else {
			withdraw(subscription)
		}
	}()
	if err := subscription.SetPendingLimits(-1, -1); err != nil {
		return state, err
	}
	if err := conn.PublishRequest(subject, subscription.Subject, body); err != nil {
		return state, err
	}

	firstWait := cmp.Or(request.Heartbeat*2, request.Expires+requestTimeout)
	silence := time.NewTimer(firstWait)
	defer silence.Stop()
	asked, givingUp := time.Now(), false
	ended := ctx.Done()
	for !state.done() {
		select {
		case msg := <-answers:
			if givingUp && msg.Reply == "" && msg.Header.Get(statusHeader) == statusHeartbeat {
				continue
			}
			state.add(msg)
			if state.received > 0 || givingUp {
				silence.Reset(p.linger)
			} else {
				silence.Reset(firstWait)
			}
		case <-silence.C:
			return state, cmp.Or(context.Cause(ctx), errNoLeader)
		case <-p.closing:
			return state, errReceiverClosed
		case <-ended:
			// A cluster may have assigned messages that are not here yet. If nobody
			// listens when they arrive, they spend a delivery unseen.
			grace := p.linger
			if state.received == 0 && state.expected == request.Batch {
				grace -= time.Since(asked)
			}
			if !p.replicated || grace <= 0 || conn.IsClosed() {
				return state, context.Cause(ctx)
			}
			ended, givingUp = nil, true
			silence.Reset(grace)
		}
	}
	return state, state.err
}

// withdraw ends a pull that is still open, and takes in what is already under way.
// The server takes back the deliveries that it then finds nobody listening for.
func withdraw(subscription *nats.Subscription) {
	closed := make(chan struct{})
	subscription.SetClosedHandler(func(string) { close(closed) })
	if subscription.Drain() != nil {
		return
	}
	select {
	case <-closed:
	case <-time.After(withdrawTimeout):
	}
}
