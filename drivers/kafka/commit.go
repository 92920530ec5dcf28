package kafka

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/dlq-gateway/dlq/drivers"
)

// Ack has no effect on a delivery whose partition was handed to another member,
// which gets the record again. That is not an error: the gateway would open a new
// receiver, and so take partitions from the other in turn.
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

	// A commit that meets a rebalance is made up for when that ends.
	if err := r.commit(ctx, r.client); err != nil && !errors.Is(err, kerr.RebalanceInProgress) {
		return fmt.Errorf("commit offsets of topic %s: %w", r.topic.name, err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for l := range byLedger {
		if l.lost {
			return fmt.Errorf("commit offsets of topic %s: the group session was lost", r.topic.name)
		}
	}
	return nil
}

// commit sends the position of every ledger that has changed.
func (r *receiver) commit(ctx context.Context, client *kgo.Client) error {
	// A commit waits out a rebalance, which waits out a dead member's session.
	ctx, cancel := context.WithTimeout(ctx, callTimeout+r.broker.settings.SessionTimeout)
	defer cancel()
	if err := r.committing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.committing.Release(1)

	offsets, notes := map[int32]kgo.EpochOffset{}, map[int32]string{}
	var changed []*ledger
	r.mu.Lock()
	for partition, l := range r.ledgers {
		if l.dirty {
			offset, note := l.position()
			offsets[partition], notes[partition] = kgo.EpochOffset{Epoch: -1, Offset: offset}, note
			changed, l.dirty = append(changed, l), false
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
			if err = requestErr; err != nil {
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
func (r *receiver) onOffsets(_ context.Context, _ *kgo.Client, response *kmsg.OffsetFetchResponse) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, group := range response.Groups {
		for _, t := range group.Topics {
			for _, p := range t.Partitions {
				l := &ledger{next: p.Offset}
				if p.Metadata != nil {
					l.inherited = parseNote(*p.Metadata)
				}
				r.ledgers[p.Partition] = l
			}
		}
	}
	return nil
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

func (r *receiver) release(ctx context.Context, partitions []int32, lost bool) {
	if r.committing.Acquire(ctx, 1) == nil {
		defer r.committing.Release(1)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, partition := range partitions {
		if l := r.ledgers[partition]; l != nil {
			l.lost = lost
		}
		delete(r.ledgers, partition)
	}
}
