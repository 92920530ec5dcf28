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
	// leaders has the leading broker of each partition.
	leaders  map[int32]int32
	replicas int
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
	case err != nil:
		return topic{}, fmt.Errorf("topic %s: %w", name, err)
	case len(described.Partitions) == 0:
		return topic{}, fmt.Errorf("topic %s has no partitions yet", name)
	}
	t := topic{name: name, id: described.TopicID, leaders: map[int32]int32{}, replicas: len(described.Partitions[0].Replicas)}
	for _, partition := range described.Partitions {
		t.leaders[partition.Partition] = partition.Leader
	}
	return t, nil
}

// limits are the settings by which a topic refuses or removes records.
type limits struct {
	// retentionMillis and retentionBytes are negative when there is no such limit.
	retentionMillis, retentionBytes int64
	batchBytes                      int64
	compacts                        bool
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
	if policy != "compact" {
		l.retentionMillis, l.retentionBytes = number("retention.ms"), number("retention.bytes")
	}
	return l, err
}
