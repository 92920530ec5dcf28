package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/dlq-gateway/dlq/drivers"
)

var (
	_ drivers.BacklogCounter = (*broker)(nil)
	_ drivers.Recorder       = (*broker)(nil)
)

// Backlog is the lag of the group that drains the route's dead letters.
func (b *broker) Backlog(ctx context.Context, route drivers.Route) (int64, error) {
	if route.DeadLetters == "" {
		return 0, nil
	}
	backlog, err := b.backlog(ctx, route.DeadLetters)
	if isDenied(err) {
		return 0, fmt.Errorf("%w: %w", drivers.ErrUnknown, err)
	}
	return backlog, err
}

// backlog counts offsets, so it includes unread transaction markers and aborted records.
func (b *broker) backlog(ctx context.Context, deadLetters string) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	t, err := b.describe(ctx, deadLetters)
	if err != nil {
		return 0, err
	}
	ledgers, err := b.committedLedgers(ctx, t)
	if err != nil {
		return 0, err
	}
	ends, err := b.admin.ListEndOffsets(ctx, t.name)
	if err := cmp.Or(err, ends.Error()); err != nil {
		return 0, fmt.Errorf("list the offsets of topic %s: %w", t.name, err)
	}
	var backlog int64
	for partition, l := range ledgers {
		backlog += span{l.next, ends[t.name][partition].Offset}.countOutside(l.inherited)
	}
	return backlog, nil
}

// Record cannot stop retention. It keeps the group's offsets alive while capture is not
// running, so that Check can count what retention deletes. It passes no dead letter.
func (b *broker) Record(ctx context.Context, route drivers.Route) error {
	if route.DeadLetters == "" {
		return nil
	}
	err := b.renewOffsets(ctx, route.DeadLetters)
	// Kafka refuses the commit while the group has a member, which then does this work.
	// A missing permission is a finding of Check.
	if isDenied(err) || isAny(err, kerr.UnknownMemberID, kerr.IllegalGeneration, kerr.RebalanceInProgress) {
		return nil
	}
	return err
}

func (b *broker) renewOffsets(ctx context.Context, deadLetters string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	t, err := b.describe(ctx, deadLetters)
	if err != nil {
		return err
	}
	ledgers, err := b.committedLedgers(ctx, t)
	if err != nil {
		return err
	}
	var offsets kadm.Offsets
	for partition, l := range ledgers {
		offset, note := l.position()
		offsets.Add(kadm.Offset{Topic: t.name, Partition: partition, At: offset, LeaderEpoch: -1, Metadata: fitNote(note, l.loss, portableNote)})
	}
	if err := b.admin.CommitAllOffsets(ctx, b.drainGroup(t.name), offsets); err != nil {
		return fmt.Errorf("commit offsets of topic %s: %w", t.name, err)
	}
	// If the topic was replaced meanwhile, these offsets would skip records of the new one.
	now, err := b.describe(ctx, t.name)
	if err == nil && now.id != t.id {
		_, err = b.admin.DeleteOffsets(ctx, b.drainGroup(t.name), offsets.TopicsSet())
	}
	return err
}

func isDenied(err error) bool {
	_, denied := errors.AsType[*kadm.AuthError](err)
	return denied || isAny(err, kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.ClusterAuthorizationFailed)
}

// committedLedgers returns the ledgers that a new drain of a topic would start with.
func (b *broker) committedLedgers(ctx context.Context, t topic) (map[int32]*ledger, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	// The starts are read before the commits. In the other order, a record that was
	// captured and then deleted between the two calls would look lost.
	starts, err := b.admin.ListStartOffsets(ctx, t.name)
	if err := cmp.Or(err, starts.Error()); err != nil {
		return nil, fmt.Errorf("list the offsets of topic %s: %w", t.name, err)
	}
	group := b.drainGroup(t.name)
	commits, err := b.admin.FetchOffsets(ctx, group)
	if err := cmp.Or(err, commits.Error()); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, fmt.Errorf("read the offsets of group %s: %w", group, err)
	}

	ledgers := map[int32]*ledger{}
	now := time.Now()
	for partition, start := range starts[t.name] {
		l := &ledger{next: -1}
		if commit, ok := commits.Lookup(t.name, partition); ok {
			l = newLedger(commit.At, commit.Metadata, now)
		}
		l.skipDeleted(start.Offset, now)
		ledgers[partition] = l
	}
	return ledgers, nil
}
