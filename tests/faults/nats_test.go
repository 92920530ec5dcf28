package faults

import (
	"cmp"
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

const (
	advisoryStream = "DLQ_GATEWAY_ADVISORIES"
	// natsTimeout ends a request that a restart has swallowed.
	natsTimeout = 5 * time.Second
)

type natsBroker struct {
	bed *natsbed.Bed
	// terminating is read-locked while a consumer terminates a message.
	terminating sync.RWMutex
	terminated  atomic.Uint64
}

func startNATS(t *testing.T) broker { return &natsBroker{bed: natsbed.New(t)} }

func (b *natsBroker) name() string        { return "nats" }
func (b *natsBroker) cut() func()         { return b.bed.Cut() }
func (b *natsBroker) dropReplies() func() { return b.bed.DropReplies() }

func (b *natsBroker) settings() map[string]any { return b.bed.Settings() }

func (b *natsBroker) restart(t *testing.T) {
	defer b.holdTerminations(t)()
	b.bed.Restart(t)
}

// holdTerminations lets the server store the advisories it owes. It publishes each
// once, so one that a shutdown overtakes is lost before any gateway can see it.
func (b *natsBroker) holdTerminations(t *testing.T) (resume func()) {
	b.terminating.Lock()
	var last uint64
	// Copies that a gateway relayed count too, so the sequence must also stand still.
	assert.Eventually(t, func() bool {
		state, ok := b.advisories(t.Context())
		still := state.LastSeq == last
		last = state.LastSeq
		return ok && still && last >= b.terminated.Load()
	}, patience, 10*poll, "NATS did not store an advisory for each terminated message")
	return b.terminating.Unlock
}

func (b *natsBroker) advisories(ctx context.Context) (jetstream.StreamState, bool) {
	stream, err := b.bed.JetStream().Stream(ctx, advisoryStream)
	if err != nil {
		return jetstream.StreamState{}, false
	}
	return stream.CachedInfo().State, true
}

func (b *natsBroker) newQueue(t *testing.T) queue {
	return &natsQueue{broker: b, source: b.bed.NewSource(t, natsbed.Spec{Consumer: func(c *jetstream.ConsumerConfig) {
		c.MaxDeliver, c.MaxAckPending, c.AckWait = -1, prefetch, natsTimeout
	}})}
}

type natsCluster struct {
	*natsBroker
	nodes *natsbed.Cluster
}

func startNATSCluster(t *testing.T) broker {
	nodes := natsbed.NewCluster(t)
	return natsCluster{&natsBroker{bed: nodes.Bed}, nodes}
}

func (c natsCluster) sourceLeader(t *testing.T, route drivers.Route) int {
	stream, _ := splitSource(route)
	return c.nodes.Leader(t, stream, "")
}

func (c natsCluster) deadLetterLeader(t *testing.T, _ drivers.Route) int {
	return c.nodes.Leader(t, advisoryStream, "")
}

// killNode lets consumers terminate messages during the election that follows. Only
// a gateway's relay keeps those advisories. Nothing outside a gateway shows when its
// relay has reconnected or sent its copies, so both get a fixed time.
func (c natsCluster) killNode(t *testing.T, node int) func() {
	const reconnectTime, relayTime = time.Second, 5 * time.Second
	resume := c.holdTerminations(t)
	led := c.nodes.Leader(t, advisoryStream, "") == node
	c.nodes.Kill(node)
	time.AfterFunc(reconnectTime, resume)
	return func() {
		c.nodes.Leader(t, advisoryStream, "")
		if led {
			time.Sleep(relayTime)
		}
		c.nodes.Start(t, node)
		c.nodes.AwaitReplicas(t, advisoryStream)
	}
}

type natsQueue struct {
	broker *natsBroker
	source *natsbed.Queue
	// inHand has the sequences that await the consumer. Queueing their redeliveries
	// too would bury a slow consumer in them.
	inHand sync.Map
}

func (q *natsQueue) route() drivers.Route { return q.source.Route() }

func (q *natsQueue) publish(ctx context.Context, messages []Content) []bool {
	ctx, cancel := context.WithTimeout(ctx, natsTimeout)
	defer cancel()
	confirmed := make([]bool, len(messages))
	var publishing sync.WaitGroup
	for i, m := range messages {
		publishing.Go(func() {
			_, err := q.broker.bed.JetStream().PublishMsg(ctx, &nats.Msg{Subject: q.source.Subject, Data: []byte(m.Body), Header: nats.Header{
				jetstream.MsgIDHeader: {m.ID}, keyHeader: {m.Key}, "Content-Type": {m.ContentType}, TraceHeader: {m.Trace},
			}})
			confirmed[i] = err == nil
		})
	}
	publishing.Wait()
	return confirmed
}

func (q *natsQueue) consume(ctx context.Context, deliver func(arrival)) {
	for ctx.Err() == nil {
		batch, err := q.source.Consumer.Fetch(prefetch, jetstream.FetchMaxWait(time.Second))
		if err != nil {
			return
		}
		for msg := range batch.Messages() {
			meta, err := msg.Metadata()
			if err != nil {
				continue
			}
			if _, held := q.inHand.LoadOrStore(meta.Sequence.Stream, true); !held {
				deliver(q.arrivalOf(msg, meta))
			}
		}
	}
}

func (q *natsQueue) arrivalOf(msg jetstream.Msg, meta *jetstream.MsgMetadata) arrival {
	header := msg.Headers()
	return arrival{
		Delivery: Delivery{Position: meta.Sequence.Stream, Content: Content{
			ID: cmp.Or(header.Get(idHeader), header.Get(jetstream.MsgIDHeader)), Key: header.Get(keyHeader),
			ContentType: header.Get("Content-Type"), Trace: header.Get(TraceHeader), Body: string(msg.Data()),
		}},
		marker: header.Get(markerHeader),
		origin: &dlqv1.Origin{
			Address: msg.Subject(), Stream: meta.Stream, Consumer: meta.Consumer, Position: strconv.FormatUint(meta.Sequence.Stream, 10),
		},
		ack: func() {
			defer q.inHand.Delete(meta.Sequence.Stream)
			_ = msg.Ack()
		},
		reject: func() {
			defer q.inHand.Delete(meta.Sequence.Stream)
			q.broker.terminating.RLock()
			defer q.broker.terminating.RUnlock()
			if _, err := q.broker.bed.JetStream().Conn().Request(msg.Reply(), []byte("+TERM"), natsTimeout); err == nil {
				q.broker.terminated.Add(1)
			}
		},
	}
}

func (q *natsQueue) drained(ctx context.Context) bool {
	info := q.source.Consumer.CachedInfo()
	consumer, err := q.broker.bed.JetStream().Consumer(ctx, info.Stream, info.Name)
	if err != nil {
		return false
	}
	info = consumer.CachedInfo()
	if info.NumPending > 0 || info.NumAckPending > 0 {
		return false
	}
	// After a leader change, acknowledged advisories can stay in their work queue for minutes.
	advisories, err := q.broker.bed.JetStream().Stream(ctx, advisoryStream)
	if err != nil {
		return false
	}
	durables, waiting := advisories.ListConsumers(ctx), false
	for durable := range durables.Info() {
		waiting = waiting || durable.NumPending > 0 || durable.NumAckPending > 0
	}
	return durables.Err() == nil && !waiting
}
