// Package kafkabed runs Apache Kafka for tests, as one broker or three. It also runs
// franz-go's kfake, for faults that a real broker cannot be made to have.
package kafkabed

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/drivers/kafka"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
)

const (
	// sessionTimeout is the least that Kafka allows by default.
	sessionTimeout = 6 * time.Second
	// patience is how long the bed waits for records on a loaded machine.
	patience = 2 * time.Minute
)

// Bed is a running cluster. The driver reaches each broker through a link that tests
// can break. The bed's own clients go around the links.
type Bed struct {
	// Nodes are the brokers, by node id. A Fake has none.
	Nodes []*Node
	// Admin goes around the links.
	Admin *kadm.Client

	links    []*testbed.Proxy
	direct   []kgo.Opt
	producer *kgo.Client
	names    atomic.Int64
}

var _ drivertest.Harness = (*Bed)(nil)

// connect opens the bed's own clients with these options.
func (b *Bed) connect(t testing.TB, direct ...kgo.Opt) {
	t.Helper()
	b.direct = direct
	b.producer = b.Client(t, kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchMaxBytesFn(batchLimit),
		kgo.ProducerLinger(0), kgo.UnknownTopicRetries(-1))
	b.Admin = kadm.NewClient(b.producer)
	b.Admin.SetTimeoutMillis(int32(patience.Milliseconds()))
}

func batchLimit(topic string) int32 {
	if strings.HasSuffix(topic, deadLetterSuffix) {
		return deadLetterBytes
	}
	return sourceBytes
}

// Client returns a client that goes around the links and closes with the test.
func (b *Bed) Client(t testing.TB, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(slices.Concat(b.direct, []kgo.Opt{
		kgo.DisableClientMetrics(),
		kgo.MetadataMinAge(50 * time.Millisecond),
		kgo.RetryTimeout(patience),
		kgo.RequestRetries(1000),
		kgo.RetryBackoffFn(func(int) time.Duration { return 200 * time.Millisecond }),
	}, options)...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

// Driver returns the Kafka driver.
func (b *Bed) Driver() drivers.Driver { return kafka.Driver() }

// Settings reach the cluster through the links.
func (b *Bed) Settings() map[string]any {
	var seeds []string
	for _, link := range b.links {
		seeds = append(seeds, "kafka://"+link.Addr())
	}
	return map[string]any{"url": strings.Join(seeds, ","), "session_timeout": sessionTimeout.String()}
}

// Features describes Kafka with Spring's dead-letter recoverer.
func (b *Bed) Features() drivertest.Features {
	return drivertest.Features{
		Identity:    true,
		Reason:      dlqv1.Reason_REASON_HANDLER_ERROR,
		LargestBody: sourceBytes - 192,
		Redelivery:  2 * sessionTimeout,
	}
}

// Cut breaks every link.
func (b *Bed) Cut() (restore func()) {
	var restores []func()
	for _, link := range b.links {
		restores = append(restores, link.Cut())
	}
	return func() {
		for _, restoreLink := range restores {
			restoreLink()
		}
	}
}

// SetLatency adds to the time of every round trip over the links.
func (b *Bed) SetLatency(roundTrip time.Duration) {
	for _, link := range b.links {
		link.SetLatency(roundTrip)
	}
}

// Name returns a name that nothing on this cluster has.
func (b *Bed) Name(stem string) string { return fmt.Sprintf("%s%d", stem, b.names.Add(1)) }

// CreateTopic creates a topic with a replica on every broker, and waits until it is served.
func (b *Bed) CreateTopic(t testing.TB, name string, partitions int32, settings map[string]string) {
	t.Helper()
	configs := map[string]*string{}
	for key, value := range settings {
		configs[key] = &value
	}
	created, err := b.Admin.CreateTopic(t.Context(), partitions, int16(len(b.links)), configs, name)
	require.NoError(t, err)
	for _, node := range b.Nodes {
		node.awaitTopic(t, b.producer, name, created.ID)
	}
	b.producer.PurgeTopicsFromClient(name) // It may know an earlier topic of this name.
}

// Produce writes records to the topics and partitions that they name.
func (b *Bed) Produce(t testing.TB, records ...*kgo.Record) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	require.NoError(t, b.producer.ProduceSync(ctx, records...).FirstErr())
}

// Read waits for n records of a partition, from an offset.
func (b *Bed) Read(t testing.TB, topic string, partition int32, offset int64, n int) []*kgo.Record {
	t.Helper()
	client := b.Client(t, kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{topic: {partition: kgo.NewOffset().At(offset)}}))
	defer client.Close()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var records []*kgo.Record
	for len(records) < n {
		fetches := client.PollRecords(ctx, n-len(records))
		require.NoError(t, fetches.Err(), "after %d of %d records", len(records), n)
		records = append(records, fetches.Records()...)
	}
	return records
}

// Commit sets a group's offset on partition 0. The group must have no members.
func (b *Bed) Commit(t testing.TB, group, topic string, offset int64) {
	t.Helper()
	require.NoError(t, b.commit(t.Context(), group, topic, offset))
}

func (b *Bed) commit(ctx context.Context, group, topic string, offset int64) error {
	var offsets kadm.Offsets
	offsets.AddOffset(topic, 0, offset, -1)
	return b.Admin.CommitAllOffsets(ctx, group, offsets)
}

// Committed returns a group's offset on partition 0, or 0 if it has none.
func (b *Bed) Committed(t testing.TB, group, topic string) int64 {
	t.Helper()
	offsets, err := b.Admin.FetchOffsets(t.Context(), group)
	require.NoError(t, err)
	committed, _ := offsets.Lookup(topic, 0)
	return max(committed.At, 0)
}

// DeleteBefore deletes the records of partition 0 before an offset, as retention would.
func (b *Bed) DeleteBefore(t testing.TB, topic string, offset int64) {
	t.Helper()
	var offsets kadm.Offsets
	offsets.AddOffset(topic, 0, offset, -1)
	deleted, err := b.Admin.DeleteRecords(t.Context(), offsets)
	require.NoError(t, err)
	require.NoError(t, deleted.Error())
}

// End returns the offset that the next record of partition 0 will have.
func (b *Bed) End(t testing.TB, topic string) int64 {
	t.Helper()
	offsets, err := b.Admin.ListEndOffsets(t.Context(), topic)
	require.NoError(t, err)
	require.NoError(t, offsets.Error())
	return offsets[topic][0].Offset
}
