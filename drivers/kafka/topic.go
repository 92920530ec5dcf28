package kafka

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/dlq-gateway/dlq/drivers"
)

// topic is a snapshot of a topic's layout.
type topic struct {
	name string
	// id is zero on clusters older than Kafka 2.8.
	id [16]byte
	// leaders has the leader of each partition.
	leaders  map[int32]leader
	replicas int
}

// leader is the broker that leads a partition. Its epoch grows at each election.
type leader struct{ broker, epoch int32 }

// countLeaders returns how many brokers lead some partition.
func (t topic) countLeaders() int {
	brokers := map[int32]bool{}
	for _, l := range t.leaders {
		brokers[l.broker] = true
	}
	return len(brokers)
}

// describe always asks the cluster, so it also tells whether that is in reach.
func (b *broker) describe(ctx context.Context, name string) (topic, error) {
	if err := checkTopicName(name); err != nil {
		return topic{}, fmt.Errorf("%w: %w", drivers.ErrNotFound, err)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &name}}
	response, err := request.RequestWith(ctx, b.client)
	if err != nil {
		return topic{}, fmt.Errorf("topic %s: %w", name, err)
	}
	if len(response.Topics) != 1 {
		return topic{}, fmt.Errorf("topic %s: the cluster described %d topics", name, len(response.Topics))
	}
	described := response.Topics[0]
	switch err := kerr.ErrorForCode(described.ErrorCode); {
	case errors.Is(err, kerr.UnknownTopicOrPartition):
		return topic{}, fmt.Errorf("topic %s: %w", name, drivers.ErrNotFound)
	case errors.Is(err, kerr.TopicAuthorizationFailed):
		return topic{}, fmt.Errorf("topic %s is misspelled, or this user may not describe it: %w", name, err)
	case err != nil:
		return topic{}, fmt.Errorf("topic %s: %w", name, err)
	case len(described.Partitions) == 0:
		return topic{}, fmt.Errorf("topic %s has no partitions yet", name)
	}
	t := topic{name: name, id: described.TopicID, leaders: map[int32]leader{}, replicas: len(described.Partitions[0].Replicas)}
	for _, partition := range described.Partitions {
		t.leaders[partition.Partition] = leader{partition.Leader, partition.LeaderEpoch}
	}
	return t, nil
}

// limits are the settings by which a topic refuses or removes records.
type limits struct {
	// retentionMillis and retentionBytes are negative when there is no such limit.
	retentionMillis, retentionBytes int64
	batchBytes                      int64
	compacts                        bool
	// refusesShareGroups says that share groups may not write their dead letters here.
	refusesShareGroups bool
}

func (b *broker) limits(ctx context.Context, name string) (limits, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	described, err := b.admin.DescribeTopicConfigs(ctx, name)
	if err != nil {
		return limits{}, err
	}
	resource, err := described.On(name, nil)
	if err := errors.Join(err, resource.Err); err != nil {
		return limits{}, err
	}
	values := map[string]string{}
	for _, config := range resource.Configs {
		values[config.Key] = config.MaybeValue()
	}
	number := func(key string) int64 {
		n, parseErr := strconv.ParseInt(values[key], 10, 64)
		if parseErr != nil {
			err = fmt.Errorf("the cluster does not tell %s", key)
		}
		return n
	}
	policy := values["cleanup.policy"]
	l := limits{retentionMillis: -1, retentionBytes: -1, batchBytes: number("max.message.bytes"), compacts: strings.Contains(policy, "compact")}
	l.refusesShareGroups = values["errors.deadletterqueue.group.enable"] == "false"
	if policy != "compact" {
		l.retentionMillis, l.retentionBytes = number("retention.ms"), number("retention.bytes")
	}
	return l, err
}
