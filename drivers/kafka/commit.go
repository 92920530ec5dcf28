package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/dlq-gateway/dlq/drivers"
)

// startOffsetsTimeout bounds how long a partition without a leader can delay a rebalance.
const startOffsetsTimeout = 3 * time.Second

// Ack does nothing for a delivery whose partition has moved. The new owner gets the
// record again. An error here would make the gateway open a new receiver, and that
// would move the partitions once more.
func (r *receiver) Ack(ctx context.Context, deliveries []drivers.Delivery) error {
	byLedger := map[*ledger]map[int64]bool{}
	for _, delivery := range deliveries {
		h := delivery.Handle.(handle)
		if byLedger[h.ledger] == nil {
			byLedger[h.ledger] = map[int64]bool{}
		}
		byLedger[h.ledger][h.offset] = true
	}
	r.mu.Lock()
	for l, offsets := range byLedger {
		l.acknowledge(offsets)
	}
	r.mu.Unlock()

	// Kafka refuses commits during a rebalance. onAssigned commits when it ends.
	if err := r.commit(ctx, r.client); err != nil && !errors.Is(err, kerr.RebalanceInProgress) {
		return fmt.Errorf("commit offsets of topic %s: %w", r.topic.name, err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for l := range byLedger {
		if l.sessionLost {
			return fmt.Errorf("commit offsets of topic %s: the group session was lost", r.topic.name)
		}
	}
	return nil
}

// commit sends the position of every ledger that has changed.
func (r *receiver) commit(ctx context.Context, client *kgo.Client) error {
	// A commit waits for a rebalance, and that can wait for a dead member's session to end.
	ctx, cancel := context.WithTimeout(ctx, callTimeout+r.broker.settings.SessionTimeout)
	defer cancel()
	if err := r.committing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.committing.Release(1)

	err := r.commitDirty(ctx, client)
	// Some clusters allow less metadata than Kafka's default. Event Hubs allows 1 KiB.
	for errors.Is(err, kerr.OffsetMetadataTooLarge) && r.noteLimit > 0 {
		r.noteLimit /= 2
		err = r.commitDirty(ctx, client)
	}
	return err
}

// commitDirty leaves the ledgers dirty if it fails. The caller holds r.committing.
func (r *receiver) commitDirty(ctx context.Context, client *kgo.Client) error {
	offsets, notes := map[int32]kgo.EpochOffset{}, map[int32]string{}
	var changed []*ledger
	r.mu.Lock()
	for partition, l := range r.ledgers {
		if l.dirty {
			offset, note := l.position()
			offsets[partition] = kgo.EpochOffset{Epoch: -1, Offset: offset}
			notes[partition] = fitNote(note, l.loss, r.noteLimit)
			changed = append(changed, l)
			l.dirty = false
		}
	}
	r.mu.Unlock()
	if len(changed) == 0 {
		return nil
	}

	err := sendCommit(ctx, client, r.topic.name, offsets, notes)
	if err != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, l := range changed {
			l.dirty = true
		}
	}
	return err
}

func sendCommit(ctx context.Context, client *kgo.Client, topic string, offsets map[int32]kgo.EpochOffset, notes map[int32]string) (err error) {
	ctx = kgo.PreCommitFnContext(ctx, func(request *kmsg.OffsetCommitRequest) error {
		for _, t := range request.Topics {
			for i, p := range t.Partitions {
				t.Partitions[i].Metadata = new(notes[p.Partition])
			}
		}
		return nil
	})
	client.CommitOffsetsSync(ctx, map[string]map[int32]kgo.EpochOffset{topic: offsets},
		func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, response *kmsg.OffsetCommitResponse, requestErr error) {
			if requestErr != nil {
				err = requestErr
				return
			}
			for _, t := range response.Topics {
				for _, p := range t.Partitions {
					if p.ErrorCode != 0 {
						err = kerr.ErrorForCode(p.ErrorCode)
					}
				}
			}
		})
	return err
}

// onOffsets opens a ledger for each new partition, before any of it is fetched.
func (r *receiver) onOffsets(ctx context.Context, _ *kgo.Client, response *kmsg.OffsetFetchResponse) error {
	starts := r.startOffsets(ctx)
	now := time.Now()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, group := range response.Groups {
		for _, t := range group.Topics {
			for _, p := range t.Partitions {
				var note string
				if p.Metadata != nil {
					note = *p.Metadata
				}
				l := newLedger(p.Offset, note, now)
				if start, ok := starts.Lookup(r.topic.name, p.Partition); ok && start.Err == nil && p.ErrorCode == 0 {
					l.skipDeleted(start.Offset, now)
				}
				r.ledgers[p.Partition] = l
			}
		}
	}
	return nil
}

// startOffsets returns where each partition of a dead-letter topic begins. It leaves out
// what it cannot learn now, because the first fetch tells the same.
func (r *receiver) startOffsets(ctx context.Context) kadm.ListedOffsets {
	if !r.drains {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, startOffsetsTimeout)
	defer cancel()
	starts, _ := r.broker.admin.ListStartOffsets(ctx, r.topic.name)
	return starts
}

func (r *receiver) onAssigned(ctx context.Context, client *kgo.Client, _ map[string][]int32) {
	_ = r.commit(ctx, client) // On failure the ledgers stay dirty for the next commit.
}

func (r *receiver) onRevoked(ctx context.Context, client *kgo.Client, partitions map[string][]int32) {
	_ = r.commit(ctx, client) // On failure the next owner gets the records again.
	r.release(ctx, partitions[r.topic.name], false)
}

func (r *receiver) onLost(ctx context.Context, _ *kgo.Client, partitions map[string][]int32) {
	r.release(ctx, partitions[r.topic.name], true)
}

func (r *receiver) release(ctx context.Context, partitions []int32, sessionLost bool) {
	if r.committing.Acquire(ctx, 1) == nil {
		defer r.committing.Release(1)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, partition := range partitions {
		if l := r.ledgers[partition]; l != nil {
			l.sessionLost = sessionLost
		}
		delete(r.ledgers, partition)
	}
}
