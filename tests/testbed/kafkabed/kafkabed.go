// Package kafkabed runs franz-go's in-process Kafka, kfake, for tests.
package kafkabed

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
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
	patience = time.Minute
)

// Bed is a cluster of one broker, which advertises the address of Link.
type Bed struct {
	// Cluster injects faults.
	Cluster *kfake.Cluster
	// Link carries every connection but the bed's own.
	Link *testbed.Proxy
	// Admin goes around Link.
	Admin *kadm.Client

	direct   string
	producer *kgo.Client
	names    atomic.Int64
}

var _ drivertest.Harness = (*Bed)(nil)

// advertising is a listener that gives another address as its own.
type advertising struct {
	net.Listener
	address net.Addr
}

func (a advertising) Addr() net.Addr { return a.address }

// New starts a cluster that ends with the test.
func New(t testing.TB) *Bed {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	b := &Bed{direct: listener.Addr().String()}
	b.Link = testbed.NewProxy(t, b.direct)
	address, err := net.ResolveTCPAddr("tcp", b.Link.Addr())
	require.NoError(t, err)
	b.Cluster, err = kfake.NewCluster(kfake.NumBrokers(1), kfake.ListenFn(func(string, string) (net.Listener, error) {
		return advertising{listener, address}, nil
	}))
	require.NoError(t, err)
	t.Cleanup(b.Cluster.Close)
	b.producer = b.Client(t, kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchMaxBytesFn(batchLimit), kgo.ProducerLinger(0))
	b.Admin = kadm.NewClient(b.producer)
	return b
}

func batchLimit(topic string) int32 {
	if strings.HasSuffix(topic, deadLetterSuffix) {
		return deadLetterBytes
	}
	return sourceBytes
}

// Client returns a client that goes around Link and closes with the test.
func (b *Bed) Client(t testing.TB, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(slices.Concat([]kgo.Opt{
		kgo.SeedBrokers(b.direct),
		kgo.DisableClientMetrics(),
		kgo.MetadataMinAge(10 * time.Millisecond),
		kgo.Dialer(func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, b.direct)
		}),
	}, options)...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

// Driver returns the Kafka driver.
func (b *Bed) Driver() drivers.Driver { return kafka.Driver() }

// Settings reach the cluster through Link.
func (b *Bed) Settings() map[string]any {
	return map[string]any{"url": "kafka://" + b.Link.Addr(), "session_timeout": sessionTimeout.String()}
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

// Cut breaks Link.
func (b *Bed) Cut() (restore func()) { return b.Link.Cut() }

// Name returns a name that nothing on this cluster has.
func (b *Bed) Name(stem string) string { return fmt.Sprintf("%s%d", stem, b.names.Add(1)) }

// CreateTopic creates a topic with these settings.
func (b *Bed) CreateTopic(t testing.TB, name string, partitions int32, settings map[string]string) {
	t.Helper()
	configs := map[string]*string{}
	for key, value := range settings {
		configs[key] = &value
	}
	_, err := b.Admin.CreateTopic(t.Context(), partitions, 1, configs, name)
	require.NoError(t, err)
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

// End returns the offset that the next record of partition 0 will have.
func (b *Bed) End(t testing.TB, topic string) int64 {
	t.Helper()
	offsets, err := b.Admin.ListEndOffsets(t.Context(), topic)
	require.NoError(t, err)
	require.NoError(t, offsets.Error())
	return offsets[topic][0].Offset
}
