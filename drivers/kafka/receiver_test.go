package kafka_test

import (
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/tests/testbed"
)

func commitStopsAtTheFirstOpenRecord(f *fixture) {
	f.write(f.topic, "a", "b", "c", "d")
	first := f.open(f.broker.Consume)
	got := f.receive(first, 4)
	assert.Zero(f, f.bed.Committed(f, f.group, f.topic))
	require.NoError(f, first.Ack(f.ctx, []drivers.Delivery{got[3], got[0], got[2]}))
	assert.EqualValues(f, 1, f.bed.Committed(f, f.group, f.topic))
	require.NoError(f, first.Close())

	f.write(f.topic, "e")
	second := f.open(f.broker.Consume)
	again := f.receive(second, 2)
	assert.Equal(f, []string{"b", "e"}, bodies(again), "what was acknowledged past the gap stays away")
	assert.True(f, again[0].Redelivered)
	require.NoError(f, second.Ack(f.ctx, again))
	assert.EqualValues(f, 5, f.bed.Committed(f, f.group, f.topic))
}

func batchIsBoundedByBytes(f *fixture) {
	const megabyte = 1 << 20
	f.write(f.route.DeadLetters, slices.Repeat([]string{strings.Repeat("x", megabyte)}, 20)...)
	receiver := f.open(f.broker.Drain)
	for left := 20; left > 0; {
		batch, err := receiver.Receive(f.ctx, 100)
		require.NoError(f, err)
		require.LessOrEqual(f, len(batch), drivers.BatchBytes/megabyte)
		left -= len(batch)
	}
}

func abortedDeadLettersAreNotCaptured(f *fixture) {
	writer := f.bed.Client(f, kgo.TransactionalID("recoverer"), kgo.DefaultProduceTopic(f.route.DeadLetters))
	for _, end := range []kgo.TransactionEndTry{kgo.TryAbort, kgo.TryCommit} {
		require.NoError(f, writer.BeginTransaction())
		require.NoError(f, writer.ProduceSync(f.ctx, kgo.StringRecord("committed="+strconv.FormatBool(bool(end)))).FirstErr())
		require.NoError(f, writer.EndTransaction(f.ctx, end))
	}
	got := f.receive(f.open(f.broker.Drain), 1)
	assert.Equal(f, []string{"committed=true"}, bodies(got))
	assert.Nil(f, got[0].Message.GetOrigin(), "the dead-letter topic is not an origin")
}

func rebalanceMovesOpenRecordsToTheNewOwner(f *fixture) {
	f.recreate(f.topic, 2)
	f.bed.Produce(f, &kgo.Record{Topic: f.topic, Value: []byte("0")}, &kgo.Record{Topic: f.topic, Partition: 1, Value: []byte("1")})
	first := f.open(f.broker.Consume)
	held := f.receive(first, 2)

	second := f.open(f.broker.Consume)
	moved := f.receive(second, 1)[0]
	require.NoError(f, first.Ack(f.ctx, held), "the first member lives through the rebalance")
	partition := moved.Message.GetOrigin().GetPartition()
	offsets, err := f.bed.Admin.FetchOffsets(f.ctx, f.group)
	require.NoError(f, err)
	assert.EqualValues(f, 1, offsets[f.topic][1-partition].At)
	assert.LessOrEqual(f, offsets[f.topic][partition].At, int64(0), "only the owner of a partition commits it")

	require.NoError(f, second.Close())
	assert.Equal(f, moved.Identity, f.receive(first, 1)[0].Identity)
}

func recreatedTopicHasNewIdentities(f *fixture) {
	f.write(f.route.DeadLetters, "a")
	first := f.open(f.broker.Drain)
	before := f.receive(first, 1)[0]
	f.recreate(f.route.DeadLetters, 1)
	f.write(f.route.DeadLetters, "a")
	_, err := first.Receive(f.ctx, 1)
	require.Error(f, err)
	require.NoError(f, first.Close())
	assert.NotEqual(f, before.Identity, f.receive(f.open(f.broker.Drain), 1)[0].Identity)
}

func compressedBacklogIsNotHeldInMemory(f *fixture) {
	const partitions, each, megabyte = 4, 75, 1 << 20
	f.recreate(f.route.DeadLetters, partitions)
	writer := f.bed.Client(f, kgo.ProducerBatchCompression(kgo.ZstdCompression()), kgo.ProducerBatchMaxBytes(2*megabyte),
		kgo.RecordPartitioner(kgo.ManualPartitioner()))
	zeros := make([]byte, megabyte)
	var records []*kgo.Record
	for i := range int32(partitions * each) {
		records = append(records, &kgo.Record{Topic: f.route.DeadLetters, Partition: i % partitions, Value: zeros})
	}
	require.NoError(f, writer.ProduceSync(f.ctx, records...).FirstErr())
	writer.Close()

	receiver := f.open(f.broker.Drain)
	identities := map[string]bool{}
	for len(identities) < len(records) {
		batch, err := receiver.Receive(f.ctx, 1000)
		require.NoError(f, err)
		for _, delivery := range batch {
			require.False(f, identities[string(delivery.Identity)], "a record came twice")
			identities[string(delivery.Identity)] = true
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		require.Less(f, memory.HeapAlloc, uint64(120*megabyte))
	}
}

func batchCountsHeaders(f *fixture) {
	trace := []kgo.RecordHeader{{Key: "trace", Value: make([]byte, 1<<20)}}
	for range 12 {
		f.bed.Produce(f, &kgo.Record{Topic: f.route.DeadLetters, Headers: trace})
	}
	batch, err := f.open(f.broker.Drain).Receive(f.ctx, 100)
	require.NoError(f, err)
	assert.LessOrEqual(f, len(batch), drivers.BatchBytes>>20)
}

// shareTopicWith starts another member of the route's group, and requires that the driver
// gets one of the two partitions. The other member must not commit.
func (f *fixture) shareTopicWith(start func()) {
	f.recreate(f.topic, 2)
	f.bed.Produce(f, &kgo.Record{Topic: f.topic, Value: []byte("0")}, &kgo.Record{Topic: f.topic, Partition: 1, Value: []byte("1")})
	start()
	f.eventually("the other member", func() bool {
		listed, err := f.bed.Admin.ListGroups(f.ctx, "Stable")
		return err == nil && slices.Contains(listed.Groups(), f.group)
	})
	receiver := f.open(f.broker.Consume)
	got := f.receive(receiver, 1)
	require.NoError(f, receiver.Ack(f.ctx, got))
	partition := got[0].Message.GetOrigin().GetPartition()
	f.eventually("the commit", func() bool {
		offsets, err := f.bed.Admin.FetchOffsets(f.ctx, f.group)
		return err == nil && offsets[f.topic][partition].At == 1
	})
}

func joinsLibrdkafkaOnItsDefaultAssignors(f *fixture) {
	requireKcat(f)
	f.shareTopicWith(func() {
		testbed.StartProcess(f, exec.Command("kcat", "-b", f.bed.Bootstrap(), "-X", "enable.auto.commit=false", "-G", f.group, f.topic))
	})
}

// The group changes from cooperative to eager rebalancing under the driver.
func librdkafkaJoinsAfterTheDriver(f *fixture) {
	requireKcat(f)
	f.recreate(f.topic, 2)
	f.bed.Produce(f, &kgo.Record{Topic: f.topic, Value: []byte("0")}, &kgo.Record{Topic: f.topic, Partition: 1, Value: []byte("1")})
	receiver := f.open(f.broker.Consume)
	f.receive(receiver, 2)

	kcat := testbed.StartProcess(f, exec.Command("kcat", "-b", f.bed.Bootstrap(), "-X", "enable.auto.commit=false",
		"-X", "auto.offset.reset=earliest", "-u", "-f", "got %s.", "-G", f.group, f.topic))
	kept := f.receive(receiver, 1)
	require.NoError(f, receiver.Ack(f.ctx, kept))
	moved := 1 - kept[0].Message.GetOrigin().GetPartition()
	f.eventually("kcat to get the other record", func() bool { return strings.Contains(kcat.Output(), fmt.Sprintf("got %d.", moved)) })
}

func joinsAGroupOnTheNewProtocol(f *fixture) {
	f.shareTopicWith(func() {
		f.bed.Client(f, kgo.ConsumerGroup(f.group), kgo.ConsumeTopics(f.topic), kgo.ServerSideBalancer(), kgo.DisableAutoCommit())
	})
}

func deletedTopicIsNotFound(f *fixture) {
	f.write(f.route.DeadLetters, "a")
	receiver := f.open(f.broker.Drain)
	f.receive(receiver, 1)
	_, err := f.bed.Admin.DeleteTopics(f.ctx, f.route.DeadLetters, f.topic)
	require.NoError(f, err)

	_, err = receiver.Receive(f.ctx, 1)
	assert.ErrorIs(f, err, drivers.ErrNotFound)
	_, err = f.broker.Drain(f.ctx, f.route)
	assert.ErrorIs(f, err, drivers.ErrNotFound)
	_, err = f.broker.Source(f.ctx, f.route)
	assert.ErrorIs(f, err, drivers.ErrNotFound)
	_, err = f.broker.(drivers.BacklogCounter).Backlog(f.ctx, f.route)
	assert.ErrorIs(f, err, drivers.ErrNotFound)
}

// This is why the driver refuses such a session_timeout.
func brokerRefusesASessionUnderSixSeconds(f *fixture) {
	member := f.bed.Client(f, kgo.ConsumerGroup(f.group), kgo.ConsumeTopics(f.topic), kgo.SessionTimeout(6*time.Second-time.Millisecond))
	assert.ErrorIs(f, member.PollFetches(f.ctx).Err(), kerr.InvalidSessionTimeout)
}
