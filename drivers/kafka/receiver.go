package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/semaphore"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/drivers"
)

const (
	// idleCheck is how often a waiting receiver checks its topic. The client does not
	// report a topic that is gone, or a cluster that is out of reach.
	idleCheck = 2 * time.Second
	// leaveTimeout bounds Close while the cluster is away.
	leaveTimeout = 3 * time.Second
)

// receiver is one member of a consumer group, reading one topic.
type receiver struct {
	broker *broker
	source source
	topic  topic
	// drains says that the topic holds dead letters, and that the group is the gateway's own.
	drains       bool
	client       *kgo.Client
	decompressor *boundedDecompressor
	abort        context.CancelFunc
	closing      sync.Once
	// waiting is fetched and not yet delivered. Only Receive touches it.
	waiting []fetched

	// committing keeps commits in order, and stops a partition from leaving during one.
	committing *semaphore.Weighted
	// noteLimit is the longest note that the cluster is thought to take. committing guards it.
	noteLimit int

	mu      sync.Mutex
	ledgers map[int32]*ledger
}

// fetched is a record with the ledger of the assignment under which it was read.
type fetched struct {
	record *kgo.Record
	ledger *ledger
}

// handle is a delivery's handle. It does not keep the payload alive.
type handle struct {
	offset int64
	ledger *ledger
}

func (b *broker) join(ctx context.Context, src source, drains bool) (drivers.Receiver, error) {
	t, err := b.describe(ctx, src.topic)
	if err != nil {
		return nil, err
	}
	life, abort := context.WithCancel(context.Background())
	r := &receiver{
		broker: b, source: src, topic: t, drains: drains, abort: abort, decompressor: b.newDecompressor(decompressedBytes),
		committing: semaphore.NewWeighted(1), noteLimit: 2 * maxNote, ledgers: map[int32]*ledger{},
	}
	r.client, err = b.newClient(
		kgo.WithContext(life),
		kgo.ConsumerGroup(src.group),
		kgo.ConsumeTopics(src.topic),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(),
		// The client holds one fetch from each broker.
		kgo.FetchMaxBytes(int32(fetchBytes/t.countLeaders())),
		kgo.WithDecompressor(r.decompressor),
		// A member can join only if it shares an assignor with all the others. librdkafka's
		// defaults are range and roundrobin.
		kgo.Balancers(kgo.CooperativeStickyBalancer(), kgo.RangeBalancer(), kgo.RoundRobinBalancer(), kgo.StickyBalancer()),
		kgo.SessionTimeout(b.settings.SessionTimeout),
		kgo.HeartbeatInterval(b.settings.SessionTimeout/10),
		kgo.DisableAutoCommit(),
		kgo.BlockRebalanceOnPoll(),
		kgo.OnOffsetsFetched(r.onOffsets),
		kgo.OnPartitionsAssigned(r.onAssigned),
		kgo.OnPartitionsRevoked(r.onRevoked),
		kgo.OnPartitionsLost(r.onLost),
	)
	if err != nil {
		abort()
		return nil, err
	}
	return r, nil
}

func (r *receiver) Receive(ctx context.Context, limit int) ([]drivers.Delivery, error) {
	r.dropRevoked()
	for len(r.waiting) == 0 {
		if err := r.poll(ctx, limit); err != nil {
			return nil, orEnded(ctx, err)
		}
		r.dropRevoked()
	}
	decode := r.source.decode
	if r.drains {
		decode = newDeadLetterReader(r.broker).decode
	}
	deliveries := make([]drivers.Delivery, 0, min(limit, len(r.waiting)))
	for bytes := 0; len(deliveries) < cap(deliveries) && bytes < drivers.BatchBytes; {
		next := r.waiting[len(deliveries)]
		delivery, err := decode(ctx, next.record)
		if err != nil {
			if len(deliveries) == 0 {
				return nil, orEnded(ctx, err)
			}
			break
		}
		delivery.Identity = identity(r.topic.id, next.record)
		delivery.Redelivered = next.record.Offset < next.ledger.backlogEnd
		delivery.Handle = handle{next.record.Offset, next.ledger}
		deliveries = append(deliveries, delivery)
		bytes += proto.Size(delivery.Message)
	}
	r.waiting = slices.Delete(r.waiting, 0, len(deliveries))
	return deliveries, nil
}

// orEnded prefers the context's own error.
func orEnded(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (r *receiver) dropRevoked() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = slices.DeleteFunc(r.waiting, func(f fetched) bool { return r.ledgers[f.record.Partition] != f.ledger })
}

// poll waits up to idleCheck for records.
func (r *receiver) poll(ctx context.Context, limit int) error {
	wait, cancel := context.WithTimeout(ctx, idleCheck)
	defer cancel()
	fetches := r.client.PollRecords(wait, limit)
	r.enter(fetches)
	r.client.AllowRebalance()
	r.decompressor.held.Store(r.client.BufferedFetchBytes())

	err := firstError(fetches)
	if err != nil {
		// A missing topic explains an error best, and a timeout is an error only then.
		if topicErr := r.checkTopic(ctx); topicErr != nil {
			return topicErr
		}
		if !errors.Is(err, wait.Err()) {
			return fmt.Errorf("read topic %s: %w", r.topic.name, err)
		}
	}
	if len(r.waiting) == 0 && r.hasOnlySkips() {
		_ = r.commit(ctx, r.client) // On failure the ledgers stay dirty for the next commit.
	}
	return nil
}

func firstError(fetches kgo.Fetches) error {
	for _, failure := range fetches.Errors() {
		if !errors.Is(failure.Err, errEnoughDecompressed) {
			return failure.Err
		}
	}
	return nil
}

// checkTopic fails if the topic is gone or replaced, or the cluster is out of reach.
func (r *receiver) checkTopic(ctx context.Context) error {
	now, err := r.broker.describe(ctx, r.topic.name)
	if err == nil && now.id != r.topic.id {
		return fmt.Errorf("topic %s was deleted and created again", r.topic.name)
	}
	return err
}

// hasOnlySkips says that some ledger has moved and no Ack will come to commit it.
func (r *receiver) hasOnlySkips() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, l := range r.ledgers {
		if l.dirty && len(l.open) == 0 {
			return true
		}
	}
	return false
}

// enter writes polled records in their ledgers. No partition moves meanwhile.
func (r *receiver) enter(fetches kgo.Fetches) {
	r.mu.Lock()
	defer r.mu.Unlock()
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		l := r.ledgers[p.Partition]
		if l == nil || len(p.Records) == 0 {
			return
		}
		if l.backlogEnd == 0 {
			l.backlogEnd = p.HighWatermark
		}
		if r.drains {
			l.skipDeleted(min(p.LogStartOffset, p.Records[0].Offset), time.Now())
		}
		for _, record := range p.Records {
			if record.Attrs.IsControl() {
				l.skipMarker(record.Offset)
			} else if l.read(record.Offset) {
				r.waiting = append(r.waiting, fetched{record, l})
			}
		}
	})
}

// Extend has nothing to renew: heartbeats keep a partition for as long as it takes.
func (r *receiver) Extend(context.Context, []drivers.Delivery) error { return nil }

func (r *receiver) LockPeriod() time.Duration { return 0 }

func (r *receiver) Close() error {
	r.closing.Do(func() {
		defer r.abort()
		defer time.AfterFunc(leaveTimeout, r.abort).Stop()
		r.client.CloseAllowingRebalance()
	})
	return nil
}
