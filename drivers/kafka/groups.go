package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Kafka cannot say which groups read a topic, so every group has to be described.
// Only Check and Discover do that. Sends never wait for it.
const (
	// groupsPerCall keeps each call within callTimeout on a large cluster.
	groupsPerCall = 200
	scanTimeout   = 5 * time.Minute
	// A scan of more than fewGroups is used for scanKeptFor. A smaller one is made afresh.
	fewGroups   = 100
	scanKeptFor = 2 * time.Minute
)

// groups is what a scan found.
type groups struct {
	// readers has, for each topic, the groups with a member or an offset on it, in order of name.
	readers map[string][]string
	// active has the readers that have a member now.
	active map[source]bool
	// share lists the share groups.
	share []string
	// hidden says that this user may not see every group.
	hidden bool
	count  int
}

// groupScan is one pass over all groups. Callers that ask meanwhile share it.
type groupScan struct {
	done chan struct{}
	// These are set before done closes.
	groups    *groups
	err       error
	keepUntil time.Time
}

func (s *groupScan) expired() bool {
	select {
	case <-s.done:
		return !time.Now().Before(s.keepUntil)
	default:
		return false
	}
}

// groups waits for a recent scan. If the caller gives up, the scan goes on for the next one.
func (b *broker) groups(ctx context.Context) (*groups, error) {
	b.mu.Lock()
	if b.closed {
		b.mu.Unlock()
		return nil, kgo.ErrClientClosed
	}
	if b.scan == nil || b.scan.expired() {
		b.scan = b.startScan()
	}
	scan := b.scan
	b.mu.Unlock()
	select {
	case <-scan.done:
		return scan.groups, scan.err
	case <-ctx.Done():
		return nil, fmt.Errorf("still describing the cluster's groups: %w", ctx.Err())
	}
}

func (b *broker) startScan() *groupScan {
	scan := &groupScan{done: make(chan struct{})}
	b.scanning.Go(func() {
		defer close(scan.done)
		ctx, cancel := context.WithTimeout(b.life, scanTimeout)
		defer cancel()
		scan.groups, scan.err = b.scanGroups(ctx)
		if scan.err == nil && scan.groups.count > fewGroups {
			scan.keepUntil = time.Now().Add(scanKeptFor)
		}
	})
	return scan
}

func (b *broker) scanGroups(ctx context.Context) (*groups, error) {
	listing, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	listed, err := b.admin.ListGroups(listing)
	if err != nil {
		return nil, fmt.Errorf("list consumer groups: %w", err)
	}
	byType := map[string][]string{}
	for _, group := range listed.Sorted() {
		byType[group.GroupType] = append(byType[group.GroupType], group.Group)
	}
	g := &groups{
		readers: map[string][]string{}, active: map[source]bool{},
		share: byType["share"], hidden: b.hidesGroups(listing), count: len(listed),
	}
	classic := slices.Concat(byType["classic"], byType[""])
	for _, step := range []struct {
		names []string
		read  func(context.Context, *kadm.Client, []string) error
	}{
		{classic, g.addClassicMembers},
		{byType["consumer"], g.addConsumerMembers},
		{byType["share"], g.addShareGroups},
		{slices.Concat(classic, byType["consumer"], byType["streams"]), g.addCommitted},
	} {
		for names := range slices.Chunk(step.names, groupsPerCall) {
			call, cancel := context.WithTimeout(ctx, callTimeout)
			err := step.read(call, b.admin, names)
			cancel()
			if isDenied(err) {
				g.hidden = true
			} else if err != nil {
				return nil, fmt.Errorf("describe consumer groups: %w", err)
			}
		}
	}
	return g, nil
}

// hidesGroups is false on clusters that are too old to say what is allowed.
func (b *broker) hidesGroups(ctx context.Context) bool {
	request := kmsg.NewPtrDescribeClusterRequest()
	request.IncludeClusterAuthorizedOperations = true
	response, err := request.RequestWith(ctx, b.client)
	return err == nil && response.ClusterAuthorizedOperations&(1<<kmsg.ACLOperationDescribe) == 0
}

func (g *groups) addReader(group string, topics ...string) {
	for _, name := range topics {
		if i, found := slices.BinarySearch(g.readers[name], group); !found {
			g.readers[name] = slices.Insert(g.readers[name], i, group)
		}
	}
}

func (g *groups) addActiveReader(group string, topics []string) {
	g.addReader(group, topics...)
	for _, name := range topics {
		g.active[source{name, group}] = true
	}
}

func (g *groups) addClassicMembers(ctx context.Context, admin *kadm.Client, names []string) error {
	described, err := admin.DescribeGroups(ctx, names...)
	for name, group := range described {
		g.addActiveReader(name, group.JoinTopics())
	}
	return err
}

func (g *groups) addConsumerMembers(ctx context.Context, admin *kadm.Client, names []string) error {
	described, err := admin.DescribeConsumerGroups(ctx, names...)
	for name, group := range described {
		g.addActiveReader(name, group.SubscribedTopics())
	}
	return err
}

func (g *groups) addShareGroups(ctx context.Context, admin *kadm.Client, names []string) error {
	described, membersErr := admin.DescribeShareGroups(ctx, names...)
	for name, group := range described {
		g.addActiveReader(name, group.SubscribedTopics())
	}
	positions, offsetsErr := admin.DescribeShareGroupOffsets(ctx, names...)
	for name, group := range positions {
		for topic := range group.Offsets {
			g.addReader(name, topic)
		}
	}
	return errors.Join(membersErr, offsetsErr)
}

func (g *groups) addCommitted(ctx context.Context, admin *kadm.Client, names []string) error {
	fetched := admin.FetchManyOffsets(ctx, names...)
	for name, group := range fetched {
		g.addReader(name, group.Fetched.Partitions().Topics()...)
	}
	return fetched.Error()
}
