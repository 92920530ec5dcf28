package kafka_test

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/drivers/kafka"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func TestCommitStopsAtTheFirstOpenRecord(t *testing.T) {
	f := newFixture(t)
	f.write(f.topic, "a", "b", "c", "d")
	first := f.open(f.broker.Consume)
	got := f.receive(first, 4)
	assert.Zero(t, f.bed.Committed(t, f.group, f.topic))
	require.NoError(t, first.Ack(f.ctx, []drivers.Delivery{got[3], got[0], got[2]}))
	assert.EqualValues(t, 1, f.bed.Committed(t, f.group, f.topic))
	require.NoError(t, first.Close())

	f.write(f.topic, "e")
	second := f.open(f.broker.Consume)
	again := f.receive(second, 2)
	assert.Equal(t, []string{"b", "e"}, bodies(again), "what was acknowledged past the gap stays away")
	assert.True(t, again[0].Redelivered)
	require.NoError(t, second.Ack(f.ctx, again))
	assert.EqualValues(t, 5, f.bed.Committed(t, f.group, f.topic))
}

func TestBatchIsBoundedByBytes(t *testing.T) {
	f := newFixture(t)
	const megabyte = 1 << 20
	f.write(f.route.DeadLetters, slices.Repeat([]string{strings.Repeat("x", megabyte)}, 20)...)
	receiver := f.open(f.broker.Drain)
	for left := 20; left > 0; {
		batch, err := receiver.Receive(f.ctx, 100)
		require.NoError(t, err)
		require.LessOrEqual(t, len(batch), drivers.BatchBytes/megabyte)
		left -= len(batch)
	}
}

func TestAbortedDeadLettersAreNotCaptured(t *testing.T) {
	f := newFixture(t)
	writer := f.bed.Client(t, kgo.TransactionalID("recoverer"), kgo.DefaultProduceTopic(f.route.DeadLetters))
	for _, end := range []kgo.TransactionEndTry{kgo.TryAbort, kgo.TryCommit} {
		require.NoError(t, writer.BeginTransaction())
		require.NoError(t, writer.ProduceSync(f.ctx, kgo.StringRecord("committed="+strconv.FormatBool(bool(end)))).FirstErr())
		require.NoError(t, writer.EndTransaction(f.ctx, end))
	}
	got := f.receive(f.open(f.broker.Drain), 1)
	assert.Equal(t, []string{"committed=true"}, bodies(got))
	assert.Nil(t, got[0].Message.GetOrigin(), "the dead-letter topic is not an origin")
}

func TestRebalanceMovesOpenRecordsToTheNewOwner(t *testing.T) {
	f := newFixture(t)
	f.recreate(f.topic, 2)
	f.bed.Produce(t, &kgo.Record{Topic: f.topic, Value: []byte("0")}, &kgo.Record{Topic: f.topic, Partition: 1, Value: []byte("1")})
	first := f.open(f.broker.Consume)
	held := f.receive(first, 2)

	second := f.open(f.broker.Consume)
	moved := f.receive(second, 1)[0]
	require.NoError(t, first.Ack(f.ctx, held), "the first member lives through the rebalance")
	partition := moved.Message.GetOrigin().GetPartition()
	offsets, err := f.bed.Admin.FetchOffsets(f.ctx, f.group)
	require.NoError(t, err)
	assert.EqualValues(t, 1, offsets[f.topic][1-partition].At)
	assert.LessOrEqual(t, offsets[f.topic][partition].At, int64(0), "only the owner of a partition commits it")

	require.NoError(t, second.Close())
	assert.Equal(t, moved.Identity, f.receive(first, 1)[0].Identity)
}

func TestCommitThatMeetsARebalanceIsMadeUpFor(t *testing.T) {
	f := newFixture(t)
	f.write(f.topic, "a")
	receiver := f.open(f.broker.Consume)
	got := f.receive(receiver, 1)
	f.bed.Cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetCommit}, Err: kerr.RebalanceInProgress})
	require.NoError(t, receiver.Ack(f.ctx, got))
	require.Zero(t, f.bed.Committed(t, f.group, f.topic))
	f.open(f.broker.Consume)
	require.Eventually(t, func() bool { return f.bed.Committed(t, f.group, f.topic) == 1 }, patience, 20*time.Millisecond)
}

// A killed gateway never leaves its group, which waits for its session to end.
func TestKilledMemberIsWaitedOutForTenSeconds(t *testing.T) {
	f := newFixture(t)
	settings := maps.Clone(f.bed.Settings())
	delete(settings, "session_timeout")
	broker, err := kafka.Driver().Open(drivertest.Config(t, settings))
	require.NoError(t, err)
	defer broker.Close()
	joins := f.bed.Cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.JoinGroup}, Observe: true, Count: -1, When: func(r kmsg.Request) bool {
		return r.(*kmsg.JoinGroupRequest).SessionTimeoutMillis == 10_000
	}})
	f.write(f.route.DeadLetters, "a")
	killed := f.open(broker.Drain)
	held := f.receive(killed, 1)
	assert.Positive(t, joins.Hits())

	restore := f.bed.Cut()
	_, err = killed.Receive(f.ctx, 1)
	require.Error(t, err, "a waiting receiver notices the outage")
	require.NoError(t, f.ctx.Err())
	require.Error(t, killed.Ack(f.ctx, held))
	require.NoError(t, killed.Close())
	restore()
	assert.Equal(t, held[0].Identity, f.receive(f.open(broker.Drain), 1)[0].Identity)
}

func TestRecreatedTopicHasNewIdentities(t *testing.T) {
	f := newFixture(t)
	f.write(f.route.DeadLetters, "a")
	first := f.open(f.broker.Drain)
	before := f.receive(first, 1)[0]
	f.recreate(f.route.DeadLetters, 1)
	f.write(f.route.DeadLetters, "a")
	_, err := first.Receive(f.ctx, 1)
	require.Error(t, err)
	require.NoError(t, first.Close())
	assert.NotEqual(t, before.Identity, f.receive(f.open(f.broker.Drain), 1)[0].Identity)
}

func TestClusterWithoutTopicIDs(t *testing.T) {
	t.Parallel()
	cluster := kfake.MustCluster(kfake.NumBrokers(3), kfake.SeedTopics(3, "orders"), kfake.MaxVersions(kversion.V2_4_0()))
	t.Cleanup(cluster.Close)
	broker, err := kafka.Driver().Open(drivers.Config{URL: cluster.ListenAddrs()[0]})
	require.NoError(t, err)
	t.Cleanup(func() { _ = broker.Close() })
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	f := &fixture{T: t, ctx: ctx, broker: broker, route: drivers.Route{Source: "orders/billing"}}

	require.Equal(t, []drivers.Status{drivers.Confirmed, drivers.Confirmed}, f.publish("orders", text("a"), text("b")))
	first := f.open(broker.Consume)
	require.NoError(t, first.Ack(ctx, f.receive(first, 1)))
	require.NoError(t, first.Close())
	assert.Equal(t, []string{"b"}, bodies(f.receive(f.open(broker.Consume), 1)))
}

// shareLetter is what a broker writes for a record that a share group gave up on.
func shareLetter(deadLetters, topic string, offset int, copied []byte) *kgo.Record {
	return &kgo.Record{Topic: deadLetters, Value: copied, Headers: []kgo.RecordHeader{
		{Key: "__dlq.errors.topic", Value: []byte(topic)},
		{Key: "__dlq.errors.partition", Value: []byte("0")},
		{Key: "__dlq.errors.offset", Value: []byte(strconv.Itoa(offset))},
		{Key: "__dlq.errors.group", Value: []byte("workers")},
		{Key: "__dlq.errors.delivery.count", Value: []byte("5")},
		{Key: "__dlq.errors.message", Value: []byte("Offset delivery count exceeded the threshold.")},
	}}
}

func TestShareGroupPointers(t *testing.T) {
	f := newFixture(t)
	tenant := []kgo.RecordHeader{{Key: "tenant", Value: []byte("acme")}}
	f.bed.Produce(t,
		&kgo.Record{Topic: f.topic, Value: []byte("expired")},
		&kgo.Record{Topic: f.topic, Value: []byte("order"), Headers: tenant},
		&kgo.Record{Topic: f.topic, Key: []byte("42"), Headers: tenant},
		&kgo.Record{Topic: f.topic, Value: []byte("from a later topic"), Timestamp: time.Now().Add(2 * time.Hour)},
	)
	require.NoError(t, f.bed.Cluster.DeleteRecords(f.topic, 0, 1))
	for _, name := range []string{"payroll", "refunds"} {
		f.bed.CreateTopic(t, name, 1, nil)
		f.bed.Produce(t, &kgo.Record{Topic: name, Value: []byte(name), Headers: tenant})
	}
	_, err := f.broker.DeadLetterQueue(drivers.Route{Source: "refunds/workers", DeadLetters: f.route.DeadLetters})
	require.NoError(t, err)
	receiver := f.open(f.broker.Drain)

	for _, c := range []struct {
		name, topic     string
		offset          int
		copied, want    []byte
		found, isAbsent bool
	}{
		{name: "a pointer", topic: f.topic, offset: 1, want: []byte("order"), found: true},
		{name: "a copy gains the headers", topic: f.topic, offset: 1, copied: []byte("order"), want: []byte("order"), found: true},
		{name: "a real tombstone", topic: f.topic, offset: 2, found: true},
		{name: "an expired record", topic: f.topic, offset: 0, isAbsent: true},
		{name: "a copy of an expired record", topic: f.topic, offset: 0, copied: []byte("expired"), want: []byte("expired")},
		{name: "past the end", topic: f.topic, offset: 4, isAbsent: true},
		{name: "a reused offset", topic: f.topic, offset: 3, isAbsent: true},
		{name: "a copy that differs", topic: f.topic, offset: 1, copied: []byte("other"), want: []byte("other")},
		{name: "another route's topic", topic: "refunds", want: []byte("refunds"), found: true},
		{name: "a topic that no route names", topic: "payroll", isAbsent: true},
	} {
		f.bed.Produce(t, shareLetter(f.route.DeadLetters, c.topic, c.offset, c.copied))
		got := f.receive(receiver, 1)[0]
		assert.Equal(t, c.want, envelope.Body(got.Message), c.name)
		assert.Equal(t, c.isAbsent, got.Missing, c.name)
		assert.Equal(t, c.found, envelope.Find(got.Message, "tenant") != nil, c.name)
		origin := got.Message.GetOrigin()
		assert.Equal(t, []string{c.topic, "workers", strconv.Itoa(c.offset)}, []string{origin.GetAddress(), origin.GetConsumer(), origin.GetPosition()}, c.name)
		assert.Equal(t, dlqv1.Reason_REASON_DELIVERY_LIMIT, got.Failure.Reason, c.name)
		assert.Equal(t, 5, got.Failure.Attempts, c.name)
	}
}

func TestUnreadableShareRecordIsNotTakenForMissing(t *testing.T) {
	f := newFixture(t)
	f.write(f.topic, "order")
	f.bed.Produce(t, shareLetter(f.route.DeadLetters, f.topic, 0, nil))
	f.bed.Cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: f.topic, Err: kerr.TopicAuthorizationFailed})
	receiver := f.open(f.broker.Drain)
	_, err := receiver.Receive(f.ctx, 1)
	require.ErrorIs(t, err, kerr.TopicAuthorizationFailed)

	require.Equal(t, []drivers.Status{drivers.Confirmed}, f.publish(f.topic, f.receive(receiver, 1)[0].Message))
	replayed := f.bed.Read(t, f.topic, 0, 1, 1)[0]
	assert.Equal(t, "order", string(replayed.Value))
	assert.Equal(t, []kgo.RecordHeader{{Key: "dlq-replay", Value: []byte("marker")}}, replayed.Headers)
}
