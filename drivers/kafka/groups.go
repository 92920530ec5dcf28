package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var errGroupsHidden = errors.New("without Describe on the cluster, some consumer groups may be hidden")

// readership lists the groups that read each topic, in order of name.
type readership map[string][]string

func (r readership) add(group string, topics []string) {
	for _, name := range topics {
		if i, found := slices.BinarySearch(r[name], group); !found {
			r[name] = slices.Insert(r[name], i, group)
		}
	}
}

// readers finds the groups that have a member or a committed offset on each topic.
// With errGroupsHidden it still returns those that it can see.
func (b *broker) readers(ctx context.Context) (readership, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	listed, err := b.admin.ListGroups(ctx)
	if err != nil {
		return nil, fmt.Errorf("list consumer groups: %w", err)
	}
	byType := map[string][]string{}
	for name, group := range listed {
		byType[group.GroupType] = append(byType[group.GroupType], name)
	}
	r := readership{}
	classic := slices.Concat(byType["classic"], byType[""])
	for _, step := range []struct {
		groups []string
		read   func(context.Context, *kadm.Client, []string) error
	}{
		{classic, r.addClassicMembers},
		{byType["consumer"], r.addConsumerMembers},
		{byType["share"], r.addShareGroups},
		{slices.Concat(classic, byType["consumer"], byType["streams"]), r.addCommitted},
	} {
		if len(step.groups) == 0 {
			continue
		}
		if err := step.read(ctx, b.admin, step.groups); err != nil {
			return nil, fmt.Errorf("describe consumer groups: %w", err)
		}
	}
	if b.hidesGroups(ctx) {
		return r, errGroupsHidden
	}
	return r, nil
}

// hidesGroups is false on clusters that are too old to say what is allowed.
func (b *broker) hidesGroups(ctx context.Context) bool {
	request := kmsg.NewPtrDescribeClusterRequest()
	request.IncludeClusterAuthorizedOperations = true
	response, err := request.RequestWith(ctx, b.client)
	return err == nil && response.ClusterAuthorizedOperations&(1<<kmsg.ACLOperationDescribe) == 0
}

func (r readership) addClassicMembers(ctx context.Context, admin *kadm.Client, groups []string) error {
	described, err := admin.DescribeGroups(ctx, groups...)
	for name, group := range described {
		r.add(name, group.JoinTopics())
	}
	return err
}

func (r readership) addConsumerMembers(ctx context.Context, admin *kadm.Client, groups []string) error {
	described, err := admin.DescribeConsumerGroups(ctx, groups...)
	for name, group := range described {
		r.add(name, group.SubscribedTopics())
	}
	return err
}

func (r readership) addShareGroups(ctx context.Context, admin *kadm.Client, groups []string) error {
	described, membersErr := admin.DescribeShareGroups(ctx, groups...)
	for name, group := range described {
		r.add(name, group.SubscribedTopics())
	}
	positions, offsetsErr := admin.DescribeShareGroupOffsets(ctx, groups...)
	for name, group := range positions {
		for topic := range group.Offsets {
			r.add(name, []string{topic})
		}
	}
	return errors.Join(membersErr, offsetsErr)
}

func (r readership) addCommitted(ctx context.Context, admin *kadm.Client, groups []string) error {
	fetched := admin.FetchManyOffsets(ctx, groups...)
	for name, group := range fetched {
		r.add(name, group.Fetched.Partitions().Topics())
	}
	return fetched.Error()
}
