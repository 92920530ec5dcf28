package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

var _ drivers.LogReader = (*broker)(nil)

// logReaders is how many partitions ReadLog fetches from at once.
const logReaders = 8

// dated is a message with the time of its record.
type dated struct {
	message *dlqv1.Message
	time    time.Time
}

// ReadLog fetches without joining a group, and commits nothing. Each partition has a part
// in the result as large as its part in the topic, or one that is quiet would seem healthier.
func (b *broker) ReadLog(ctx context.Context, route drivers.Route, back int64, limit int) ([]*dlqv1.Message, bool, error) {
	src, err := parseRoute(route)
	if err != nil {
		return nil, false, err
	}
	t, err := b.describe(ctx, src.topic)
	if err != nil {
		return nil, false, err
	}
	handled, err := b.handledSpans(ctx, src)
	if err != nil {
		return nil, false, err
	}
	var total int64
	for _, s := range handled {
		total += s.end - s.start
	}
	partitions := slices.Sorted(maps.Keys(handled))
	read := make([][]dated, len(partitions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(logReaders)
	for i, partition := range partitions {
		whole := handled[partition]
		share := func(n int64) int64 { return int64(float64(n)*float64(whole.end-whole.start)/float64(total)) + 1 }
		from := max(whole.end-share(back), whole.start)
		wanted := span{from, min(from+share(int64(limit)), whole.end)}
		group.Go(func() (err error) {
			read[i], err = b.readSpan(ctx, src, t, partition, wanted, int(share(drivers.BatchBytes)))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, false, fmt.Errorf("read topic %s: %w", t.name, err)
	}
	all := slices.Concat(read...)
	slices.SortStableFunc(all, func(a, b dated) int { return a.time.Compare(b.time) })
	messages := make([]*dlqv1.Message, min(len(all), limit))
	for i := range messages {
		messages[i] = all[i].message
	}
	return messages, back < total, nil
}

// handledSpans returns the offsets that the group has passed, in each partition that has
// some. Where the group has passed none, it returns them all.
func (b *broker) handledSpans(ctx context.Context, src source) (map[int32]span, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	starts, startErr := b.admin.ListStartOffsets(ctx, src.topic)
	ends, endErr := b.admin.ListCommittedOffsets(ctx, src.topic)
	if err := cmp.Or(startErr, starts.Error(), endErr, ends.Error()); err != nil {
		return nil, fmt.Errorf("list the offsets of topic %s: %w", src.topic, err)
	}
	commits, err := b.admin.FetchOffsets(ctx, src.group)
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) && !isDenied(err) {
		return nil, fmt.Errorf("read the offsets of group %s: %w", src.group, err)
	}
	spans := map[int32]span{}
	for partition, start := range starts[src.topic] {
		end := ends[src.topic][partition].Offset
		if commit, ok := commits.Lookup(src.topic, partition); ok && commit.Err == nil && commit.At > start.Offset {
			end = min(end, commit.At)
		}
		if end > start.Offset {
			spans[partition] = span{start.Offset, end}
		}
	}
	return spans, nil
}

func (b *broker) readSpan(ctx context.Context, src source, t topic, partition int32, wanted span, room int) (read []dated, err error) {
	for wanted.start < wanted.end && room > 0 {
		fetched, err := b.fetch(ctx, t, partition, wanted.start, int32(min(room, fetchBytes/logReaders)))
		if err != nil || len(fetched.Records) == 0 {
			return read, err
		}
		for _, record := range fetched.Records {
			if record.Offset < wanted.end && room > 0 {
				delivery, err := src.decode(ctx, record)
				if err != nil {
					return nil, err
				}
				read, room = append(read, dated{delivery.Message, record.Timestamp}), room-size(record)
			}
			wanted.start = record.Offset + 1
		}
	}
	return read, nil
}
