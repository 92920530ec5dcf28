package kafka

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/kafka/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// sharePrefix starts the headers of a dead letter that the broker wrote for a share
// group. By default such a letter has nothing of its source record, only where it is.
const sharePrefix = "__dlq.errors."

// shareTopicSetting is the group setting that names a share group's dead-letter topic.
const shareTopicSetting = "errors.deadletterqueue.topic.name"

// clockSlack is how far ahead of the broker Kafka lets a producer's clock run by default.
const clockSlack = time.Hour

var shareReasons = map[string]dlqv1.Reason{
	"Offset rejected by client.":                    dlqv1.Reason_REASON_REJECTED,
	"Offset delivery count exceeded the threshold.": dlqv1.Reason_REASON_DELIVERY_LIMIT,
	"Acquisition lock timed out.":                   dlqv1.Reason_REASON_DELIVERY_LIMIT,
}

// pointer is where a share group's dead letter says that its record is.
type pointer struct {
	source
	partition int32
	offset    int64
}

func shareHeader(m *dlqv1.Message, name string) string {
	return envelope.Text(string(envelope.Value(envelope.Find(m, sharePrefix+name))), 1<<10)
}

func readPointer(m *dlqv1.Message) (pointer, bool) {
	name := shareHeader(m, "topic")
	if name == "" {
		return pointer{}, false
	}
	partition, partitionErr := strconv.ParseUint(shareHeader(m, "partition"), 10, 31)
	offset, offsetErr := strconv.ParseUint(shareHeader(m, "offset"), 10, 63)
	return pointer{source{name, shareHeader(m, "group")}, int32(partition), int64(offset)}, partitionErr == nil && offsetErr == nil
}

func shareFailure(m *dlqv1.Message, at time.Time) drivers.Failure {
	reason := shareHeader(m, "message")
	failure := drivers.Failure{Reason: shareReasons[reason], NativeReason: reason, LastTime: at}
	if count, err := strconv.ParseUint(shareHeader(m, "delivery.count"), 10, 31); err == nil {
		failure.Attempts = int(count)
	}
	return failure
}

// decode turns a record of a dead-letter topic into a delivery.
func (r *deadLetterReader) decode(ctx context.Context, letter *kgo.Record) (drivers.Delivery, error) {
	m := wire.Decode(letter)
	p, ok := readPointer(m)
	if !ok {
		return drivers.Delivery{Message: m}, nil
	}
	delivery := drivers.Delivery{Message: m, Failure: shareFailure(m, letter.Timestamp), Missing: !hasCopy(letter)}
	if r.broker.hasFeed(feed{p.topic, letter.Topic}) {
		original, err := r.follow(ctx, p)
		if err != nil {
			return drivers.Delivery{}, fmt.Errorf("read the record behind a share group's dead letter: %w", err)
		}
		if original != nil && couldBeBehind(original, letter) {
			delivery.Message, delivery.Missing = wire.Decode(original), false
			delivery.Message.Headers = append(delivery.Message.Headers, shareHeaders(m)...)
		}
	}
	delivery.Message.Origin = p.origin(p.partition, p.offset)
	return delivery, nil
}

// shareHeaders returns the headers that the broker added. The others are copies of the
// source record's.
func shareHeaders(m *dlqv1.Message) []*dlqv1.Header {
	return slices.DeleteFunc(slices.Clone(m.GetHeaders()), func(h *dlqv1.Header) bool {
		return !strings.HasPrefix(h.GetName(), sharePrefix)
	})
}

func hasCopy(letter *kgo.Record) bool {
	return letter.Key != nil || letter.Value != nil
}

// couldBeBehind guards against a topic that was created again and reuses the offset.
func couldBeBehind(original, letter *kgo.Record) bool {
	if hasCopy(letter) {
		return bytes.Equal(original.Key, letter.Key) && bytes.Equal(original.Value, letter.Value)
	}
	return original.Timestamp.Before(letter.Timestamp.Add(clockSlack))
}

// shareDeadLetters returns the dead-letter topic of each of these share groups. It is
// empty for a group that has none. A group whose settings are hidden is left out.
func (b *broker) shareDeadLetters(ctx context.Context, groups ...string) map[string]string {
	request := kmsg.NewPtrDescribeConfigsRequest()
	for _, group := range groups {
		request.Resources = append(request.Resources, kmsg.DescribeConfigsRequestResource{
			ResourceType: kmsg.ConfigResourceTypeGroupConfig, ResourceName: group,
		})
	}
	if len(groups) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	response, err := request.RequestWith(ctx, b.client)
	if err != nil {
		return nil
	}
	topics := map[string]string{}
	for _, resource := range response.Resources {
		if resource.ErrorCode != 0 {
			continue
		}
		topics[resource.ResourceName] = ""
		for _, config := range resource.Configs {
			if config.Name == shareTopicSetting && config.Value != nil {
				topics[resource.ResourceName] = *config.Value
			}
		}
	}
	return topics
}
