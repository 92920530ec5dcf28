package nats

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// confirmTimeout bounds the wait for a batch's confirmations once it is written.
const confirmTimeout = 30 * time.Second

func (b *broker) Publish(ctx context.Context, address string, messages []drivers.Outgoing) []drivers.Outcome {
	if err := checkAddress(address); err != nil {
		return drivers.Outcomes(len(messages), drivers.Rejected, err)
	}
	s, err := b.connect(ctx)
	if err != nil {
		return drivers.Outcomes(len(messages), drivers.Retryable, err)
	}
	stream := s.streams.find(address)
	if stream == nil || stream.refusal(address) != nil {
		stream, err = s.findStream(ctx, address)
	}
	if errors.Is(err, drivers.ErrNotFound) {
		return drivers.Outcomes(len(messages), drivers.Rejected, err)
	}
	if err != nil {
		return drivers.Outcomes(len(messages), drivers.Retryable, err)
	}
	if err := stream.refusal(address); err != nil {
		return drivers.Outcomes(len(messages), drivers.Rejected, err)
	}
	return s.publish(ctx, address, stream.StreamInfo, messages)
}

func (s *session) publish(ctx context.Context, address string, stream *jetstream.StreamInfo, messages []drivers.Outgoing) []drivers.Outcome {
	p := &publication{
		address: address, stream: stream, inbox: s.conn.NewInbox() + ".",
		outcomes: make([]drivers.Outcome, len(messages)), open: len(messages), done: make(chan struct{}),
	}
	return p.run(ctx, s, messages)
}

// publication is one batch in flight. It collects confirmations itself, because
// the client's asynchronous publisher retries, and cannot abandon a batch.
type publication struct {
	address string
	stream  *jetstream.StreamInfo
	// inbox, followed by a message's index, is where that message is answered.
	inbox string
	done  chan struct{}

	mu       sync.Mutex
	outcomes []drivers.Outcome
	open     int
}

func (p *publication) run(ctx context.Context, s *session, messages []drivers.Outgoing) []drivers.Outcome {
	if len(messages) == 0 {
		return nil
	}
	ctx, stop := s.watch(ctx, p.address)
	defer stop()
	answers, err := s.conn.Subscribe(p.inbox+"*", p.onAnswer)
	if err != nil {
		return drivers.Outcomes(len(messages), drivers.Retryable, err)
	}
	defer answers.Unsubscribe() //nolint:errcheck // It fails only on a closed connection.

	p.send(ctx, s, messages)
	ctx, stopWatching := s.watchLeader(ctx, p.stream)
	defer stopWatching()
	ctx, cancel := context.WithTimeoutCause(ctx, confirmTimeout, errNoAnswer)
	defer cancel()
	select {
	case <-p.done:
	case <-ctx.Done():
		unanswered := drivers.Outcome{Status: drivers.Unknown, Err: context.Cause(ctx)}
		if errors.Is(unanswered.Err, errDenied) {
			unanswered.Status = drivers.Rejected
		}
		for i := range messages {
			p.settle(i, unanswered)
		}
	}
	return p.outcomes
}

func (p *publication) send(ctx context.Context, s *session, messages []drivers.Outgoing) {
	limit, block := s.maxBytes(p.stream), headerBlock{header: nats.Header{}}
	msg := &nats.Msg{Subject: p.address, Header: block.header}
	for i, out := range messages {
		if ctx.Err() != nil && !errors.Is(context.Cause(ctx), errDenied) {
			p.settle(i, drivers.Outcome{Status: drivers.Retryable, Err: context.Cause(ctx)})
			continue
		}
		msg.Reply, msg.Data = p.inbox+strconv.Itoa(i), envelope.Body(out.Message)
		if err := block.encode(out, limit-len(msg.Data)); err != nil {
			p.settle(i, drivers.Outcome{Status: drivers.Rejected, Err: err})
		} else if err := s.conn.PublishMsg(msg); err != nil {
			p.settle(i, drivers.Outcome{Status: statusOf(err), Err: err})
		}
	}
}

func (p *publication) onAnswer(answer *nats.Msg) {
	i, err := strconv.Atoi(answer.Subject[len(p.inbox):])
	if err != nil || i < 0 || i >= len(p.outcomes) {
		return
	}
	if len(answer.Data) == 0 && answer.Header.Get(statusHeader) == statusNoResponders {
		p.settle(i, drivers.Outcome{Status: drivers.Retryable, Err: jetstream.ErrNoStreamResponse})
		return
	}
	var ack struct {
		apiResponse
		jetstream.PubAck
	}
	switch err := json.Unmarshal(answer.Data, &ack); {
	case err != nil, ack.Stream == "":
		// A plain subscriber can answer too. Only the stream's answer counts.
	case p.stream.Config.Name != "" && p.isForeign(&ack.PubAck, ack.Error != nil):
		// Our own stream will answer too.
	case ack.Error != nil:
		p.settle(i, drivers.Outcome{Status: statusOf(ack.Error), Err: ack.Error})
	default:
		p.settle(i, drivers.Outcome{Status: drivers.Confirmed, Duplicate: ack.Duplicate, Origin: p.origin(&ack.PubAck)})
	}
}

// isForeign says whether an answer is from a stream across a leaf-node link that
// listens on the same subject. A refusal does not name its domain.
func (p *publication) isForeign(ack *jetstream.PubAck, refused bool) bool {
	return ack.Stream != p.stream.Config.Name || !refused && ack.Domain != p.stream.Domain
}

// origin is set where terminating a message removes it, leaving only its position.
func (p *publication) origin(ack *jetstream.PubAck) *dlqv1.Origin {
	if p.stream.Config.Retention == jetstream.LimitsPolicy {
		return nil
	}
	return newOrigin(consumerName{stream: ack.Stream}, incarnation(p.stream.Created), p.address, ack.Sequence)
}

// settle keeps the first outcome of each message.
func (p *publication) settle(i int, outcome drivers.Outcome) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.outcomes[i] != (drivers.Outcome{}) {
		return
	}
	p.outcomes[i] = outcome
	p.open--
	if p.open == 0 {
		close(p.done)
	}
}

// statusOf says what an error from the client or the stream proves.
func statusOf(err error) drivers.Status {
	refusal, fromStream := errors.AsType[*jetstream.APIError](err)
	switch {
	case errors.Is(err, nats.ErrMaxPayload), errors.Is(err, nats.ErrBadHeaderMsg):
		return drivers.Rejected
	case errors.Is(err, nats.ErrConnectionClosed):
		return drivers.Retryable
	case !fromStream, refusal.ErrorCode == codeDuplicatePending:
		return drivers.Unknown
	case refusal.Code == http.StatusTooManyRequests,
		slices.Contains([]jetstream.ErrorCode{codeAccountLimits, codeNoResources, codeStoreFailed}, refusal.ErrorCode):
		return drivers.Retryable
	case refusal.Code < http.StatusInternalServerError:
		return drivers.Rejected
	}
	return drivers.Unknown
}
