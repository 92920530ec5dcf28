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

var _ drivers.BacklogCounter = (*broker)(nil)

// progress is how far capture has got on a dead-letter topic.
type progress struct {
	// waiting counts offsets, so it includes transaction markers and aborted records.
	waiting int64
	// losses has an entry for each partition that recently lost records.
	losses []loss
}

// Backlog is the lag of the group that drains the route's dead letters.
func (b *broker) Backlog(ctx context.Context, route drivers.Route) (int64, error) {
	if route.DeadLetters == "" {
		return 0, nil
	}
	t, err := b.describe(ctx, route.DeadLetters)
	var p progress
	if err == nil {
		p, err = b.progress(ctx, t)
	}
	if isDenied(err) {
		return 0, fmt.Errorf("%w: %w", drivers.ErrUnknown, err)
	}
	return p.waiting, err
}

func isDenied(err error) bool {
	_, denied := errors.AsType[*kadm.AuthError](err)
	return denied || isAny(err, kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.ClusterAuthorizationFailed)
}

func (b *broker) progress(ctx context.Context, t topic) (progress, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	// The starts are read before the commits. In the other order, a record that was
	// captured and then deleted between the two calls would look lost.
	starts, err := b.admin.ListStartOffsets(ctx, t.name)
	if err := cmp.Or(err, starts.Error()); err != nil {
		return progress{}, fmt.Errorf("list the offsets of topic %s: %w", t.name, err)
	}
	ends, err := b.admin.ListEndOffsets(ctx, t.name)
	if err := cmp.Or(err, ends.Error()); err != nil {
		return progress{}, fmt.Errorf("list the offsets of topic %s: %w", t.name, err)
	}
	group := b.drainGroup(t.name)
	commits, err := b.admin.FetchOffsets(ctx, group)
	if err := cmp.Or(err, commits.Error()); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return progress{}, fmt.Errorf("read the offsets of group %s: %w", group, err)
	}

	var p progress
	now := time.Now()
	for partition, start := range starts[t.name] {
		l := &ledger{next: -1}
		if commit, ok := commits.Lookup(t.name, partition); ok {
			l = newLedger(commit.At, commit.Metadata, now)
		}
		l.skipDeleted(start.Offset, now)
		p.waiting += span{l.next, ends[t.name][partition].Offset}.countOutside(l.inherited)
		if l.loss.records > 0 {
			p.losses = append(p.losses, l.loss)
		}
	}
	return p, nil
}
