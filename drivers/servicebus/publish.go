package servicebus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/go-amqp"
	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	// maxBatch is the most messages that the broker takes in one transfer to a partitioned entity.
	maxBatch = 100
	// maxLanes is how many transfers of one call await an answer at once.
	maxLanes = 64
)

var errOutOfTime = errors.New("too little time was left to wait for the broker's answer")

// pending is a message on its way, with the place for its outcome.
type pending struct {
	drivers.Outgoing
	native  *azservicebus.AMQPAnnotatedMessage
	outcome *drivers.Outcome
}

func (p pending) key() string { return string(envelope.Key(p.Message)) }

func (b *broker) Publish(ctx context.Context, address string, messages []drivers.Outgoing) []drivers.Outcome {
	if len(messages) == 0 {
		return nil
	}
	address, err := parseAddress(address)
	if err != nil {
		return drivers.Outcomes(len(messages), drivers.Rejected, err)
	}
	s, err := b.acquire(ctx, address)
	if err != nil {
		unsent := notSent(err)
		return drivers.Outcomes(len(messages), unsent.Status, unsent.Err)
	}
	outcomes := make([]drivers.Outcome, len(messages))
	unsent := make([]pending, 0, len(messages))
	for i, message := range messages {
		native, err := toNative(message, message.Stamps(true))
		if err != nil {
			outcomes[i] = drivers.Outcome{Status: drivers.Rejected, Err: err}
			continue
		}
		unsent = append(unsent, pending{Outgoing: message, native: native, outcome: &outcomes[i]})
	}
	call := &publishCall{sender: s}
	call.sendAll(ctx, unsent)
	b.release(s, !call.linkSuspect)
	return outcomes
}

// toNative always sets an id. One that the gateway made up reads back as no id.
func toNative(message drivers.Outgoing, stamps []*dlqv1.Header) (*azservicebus.AMQPAnnotatedMessage, error) {
	native, err := wire.ToAMQP(message.Message, stamps...)
	if err != nil {
		return nil, err
	}
	if message.DedupID != "" || native.Properties.MessageID == nil {
		native.Properties.MessageID = cmp.Or(message.DedupID, envelope.DedupPrefix+uuid.NewString())
	}
	return native, nil
}

// publishCall is the state that the lanes of one Publish share.
type publishCall struct {
	*sender

	mu sync.Mutex
	// stopped is the outcome of every message that is not yet sent, once sending has stopped.
	stopped *drivers.Outcome
	// linkSuspect says that the next call should use a new connection.
	linkSuspect bool
	slowest     time.Duration
}

func (c *publishCall) sendAll(ctx context.Context, messages []pending) {
	var lanes errgroup.Group
	lanes.SetLimit(maxLanes)
	for _, lane := range c.lanes(messages) {
		lanes.Go(func() error {
			c.sendInOrder(ctx, lane)
			return nil
		})
	}
	_ = lanes.Wait() // The outcomes have the errors.
}

// lanes splits messages into runs that can go side by side. A transfer must stay
// within one partition, so each key has a lane if the entity may have several.
func (s *sender) lanes(messages []pending) (lanes [][]pending) {
	if s.unpartitioned {
		return [][]pending{messages}
	}
	laneOf := map[string]int{}
	for _, m := range messages {
		i, found := laneOf[m.key()]
		if !found || (m.key() == "" && s.partitionsByID.Load()) {
			i, lanes = len(lanes), append(lanes, nil)
			laneOf[m.key()] = i
		}
		lanes[i] = append(lanes[i], m)
	}
	return lanes
}

// sendInOrder sends one transfer at a time.
func (c *publishCall) sendInOrder(ctx context.Context, lane []pending) {
	for len(lane) > 1 {
		n := len(lane)
		outcome := c.attempt(ctx, func() (outcome drivers.Outcome) {
			n, outcome = c.sendBatch(ctx, lane)
			return outcome
		})
		switch {
		case outcome.Status != drivers.Rejected:
			for _, m := range lane[:n] {
				*m.outcome = outcome
			}
		case lane[0].key() == "" && !c.unpartitioned && spansPartitions(outcome.Err):
			c.partitionsByID.Store(true)
			c.sendAll(ctx, lane)
			return
		default:
			// A batch is refused whole, so each message needs its own answer.
			for single := range slices.Chunk(lane[:n], 1) {
				c.sendInOrder(ctx, single)
			}
		}
		lane = lane[n:]
	}
	if len(lane) == 1 {
		*lane[0].outcome = c.attempt(ctx, func() drivers.Outcome { return c.sendOne(ctx, lane[0]) })
	}
}

func spansPartitions(err error) bool {
	return conditionOf(err) == amqp.ErrCondNotAllowed && strings.Contains(err.Error(), "partitioning and duplicate detection")
}

// attempt makes one transfer, unless sending has stopped. Sending stops when a
// transfer fails for a cause that is not its content, so that nothing overtakes it.
// It also stops shortly before the deadline, which would leave a transfer in doubt.
func (c *publishCall) attempt(ctx context.Context, send func() drivers.Outcome) drivers.Outcome {
	c.mu.Lock()
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < 3*c.slowest {
		c.stop(drivers.Retryable, errOutOfTime)
	}
	stopped := c.stopped
	c.mu.Unlock()
	if stopped != nil {
		return *stopped
	}

	start := time.Now()
	outcome := send()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.slowest = max(c.slowest, time.Since(start))
	switch {
	case outcome.Status == drivers.Rejected && errors.Is(outcome.Err, drivers.ErrNotFound):
		c.stop(drivers.Rejected, outcome.Err)
		c.linkSuspect = true
	case outcome.Status == drivers.Unknown || outcome.Status == drivers.Retryable:
		c.stop(drivers.Retryable, outcome.Err)
		c.linkSuspect = c.linkSuspect || !isOverloaded(outcome)
	}
	return outcome
}

// stop needs the mutex. The first cause stays.
func (c *publishCall) stop(status drivers.Status, cause error) {
	if c.stopped == nil {
		c.stopped = &drivers.Outcome{Status: status, Err: fmt.Errorf("not sent: %w", cause)}
	}
}

// isOverloaded says that the broker is busy or full. A new connection would not help.
func isOverloaded(outcome drivers.Outcome) bool {
	condition := conditionOf(outcome.Err)
	return outcome.Status == drivers.Retryable && !linkClosed(outcome.Err) &&
		(condition == conditionBusy || condition == amqp.ErrCondResourceLimitExceeded)
}

func (s *sender) sendOne(ctx context.Context, p pending) drivers.Outcome {
	send := func(native *azservicebus.AMQPAnnotatedMessage) drivers.Outcome {
		t, watched := watch(native)
		return t.run(ctx, s.conn, func(ctx context.Context) error { return s.link.SendAMQPAnnotatedMessage(ctx, watched, nil) })
	}
	outcome := send(p.native)
	if p.Marker != "" && outcome.Status == drivers.Rejected && conditionOf(outcome.Err) == amqp.ErrCondMessageSizeExceeded {
		// A message at the size limit has no room for stamps.
		if bare, err := toNative(p.Outgoing, nil); err == nil {
			return send(bare)
		}
	}
	return outcome
}

// sendBatch sends as many of the first messages as one transfer holds. They all share the outcome.
func (s *sender) sendBatch(ctx context.Context, lane []pending) (int, drivers.Outcome) {
	var batch *azservicebus.MessageBatch
	if err := s.conn.do(ctx, func(ctx context.Context) (err error) {
		batch, err = s.link.NewMessageBatch(ctx, nil)
		return err
	}); err != nil {
		return 1, notSent(err)
	}
	t, first := watch(lane[0].native)
	if err := batch.AddAMQPAnnotatedMessage(first, nil); err != nil {
		return 1, drivers.Outcome{Status: drivers.Rejected, Err: err}
	}
	n := 1
	for n < len(lane) && (s.unpartitioned || n < maxBatch) && batch.AddAMQPAnnotatedMessage(lane[n].native, nil) == nil {
		n++
	}
	return n, t.run(ctx, s.conn, func(ctx context.Context) error { return s.link.SendMessageBatch(ctx, batch, nil) })
}
