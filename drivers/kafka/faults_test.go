package kafka_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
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
)

func TestOutcomeOfABrokerError(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault  kfake.Fault
		want   drivers.Status
		stored int64
	}{
		"a leader that moved":         {kfake.Fault{Err: kerr.NotLeaderForPartition}, drivers.Confirmed, 1},
		"a timeout after the write":   {kfake.Fault{Err: kerr.RequestTimedOut}, drivers.Confirmed, 1},
		"too few replicas":            {kfake.Fault{Err: kerr.NotEnoughReplicas, Count: -1}, drivers.Retryable, 0},
		"no permission":               {kfake.Fault{Err: kerr.TopicAuthorizationFailed}, drivers.Rejected, 0},
		"no key on a compacted topic": {kfake.Fault{Err: kerr.InvalidRecord}, drivers.Rejected, 0},
		"a format that is refused":    {kfake.Fault{Err: kerr.UnsupportedForMessageFormat}, drivers.Rejected, 0},
		"a codec that is refused":     {kfake.Fault{Err: kerr.UnsupportedCompressionType}, drivers.Rejected, 0},
		"a request that is refused":   {kfake.Fault{Err: kerr.InvalidRequest}, drivers.Rejected, 0},
		"acks that are refused":       {kfake.Fault{Err: kerr.InvalidRequiredAcks}, drivers.Rejected, 0},
		"a corrupt record":            {kfake.Fault{Err: kerr.CorruptMessage}, drivers.Rejected, 0},
		"throttling by Event Hubs":    {kfake.Fault{Err: kerr.PolicyViolation}, drivers.Retryable, 0},
		"an unexplained error":        {kfake.Fault{Err: kerr.UnknownServerError}, drivers.Unknown, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFakeFixture(t)
			c.fault.Keys = produce
			f.fake.Cluster.Fault(c.fault)
			assert.Equal(t, []drivers.Status{c.want}, f.publish(f.topic, text("a")))
			assert.Equal(t, c.stored, f.bed.End(t, f.topic))
		})
	}
}

func TestLostAnswerIsUnknownAndHoldsBackTheRest(t *testing.T) {
	f := newFakeFixture(t)
	restores := make(chan func(), 1)
	f.fake.Cluster.ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		f.fake.Cluster.DropControl()
		restores <- f.fake.Link.DropReplies()
		return nil, nil, false
	})
	ctx, cancel := context.WithCancel(f.ctx)
	result := make(chan []drivers.Outcome)
	go func() {
		result <- f.broker.Publish(ctx, f.topic, []drivers.Outgoing{{Message: incompressible(600_000)}, {Message: incompressible(600_000)}})
	}()
	f.bed.Read(t, f.topic, 0, 0, 1)
	cancel()
	outcomes := <-result
	assert.Equal(t, drivers.Unknown, outcomes[0].Status)
	assert.Equal(t, drivers.Retryable, outcomes[1].Status)

	(<-restores)()
	require.Equal(t, confirmed, f.publish(f.topic, text("later")))
	assert.EqualValues(t, 2, f.bed.End(t, f.topic))
}

func TestCommitThatMeetsARebalanceIsMadeUpFor(t *testing.T) {
	f := newFakeFixture(t)
	f.write(f.topic, "a")
	receiver := f.open(f.broker.Consume)
	got := f.receive(receiver, 1)
	f.fake.Cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetCommit}, Err: kerr.RebalanceInProgress})
	require.NoError(t, receiver.Ack(f.ctx, got))
	require.Zero(t, f.bed.Committed(t, f.group, f.topic))
	f.open(f.broker.Consume)
	require.Eventually(t, func() bool { return f.bed.Committed(t, f.group, f.topic) == 1 }, patience, 20*time.Millisecond)
}

// A killed gateway never leaves its group, which waits for its session to end.
func TestKilledMemberIsWaitedOutForTenSeconds(t *testing.T) {
	f := newFakeFixture(t)
	settings := maps.Clone(f.bed.Settings())
	delete(settings, "session_timeout")
	broker, err := kafka.Driver().Open(drivertest.Config(t, settings))
	require.NoError(t, err)
	defer broker.Close()
	joins := f.fake.Cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.JoinGroup}, Observe: true, Count: -1, When: func(r kmsg.Request) bool {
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

func TestUnreadableShareRecordIsNotTakenForMissing(t *testing.T) {
	f := newFakeFixture(t)
	f.write(f.topic, "order")
	f.bed.Produce(t, shareLetter(f.route.DeadLetters, f.topic, 0, nil))
	f.fake.Cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: f.topic, Err: kerr.TopicAuthorizationFailed})
	receiver := f.open(f.broker.Drain)
	_, err := receiver.Receive(f.ctx, 1)
	require.ErrorIs(t, err, kerr.TopicAuthorizationFailed)

	require.Equal(t, []drivers.Status{drivers.Confirmed}, f.publish(f.topic, f.receive(receiver, 1)[0].Message))
	replayed := f.bed.Read(t, f.topic, 0, 1, 1)[0]
	assert.Equal(t, "order", string(replayed.Value))
	assert.Equal(t, []kgo.RecordHeader{{Key: "dlq-replay", Value: []byte("marker")}}, replayed.Headers)
}

func TestHiddenSettingsGetTheCautiousAnswer(t *testing.T) {
	f := newFakeFixture(t)
	f.fake.Cluster.Fault(
		kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeConfigs}, Err: kerr.TopicAuthorizationFailed, Count: -1},
		kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetFetch}, Err: kerr.GroupAuthorizationFailed, Count: -1},
	)
	assert.Equal(t, []string{"UNKNOWN settings-unreadable", "UNKNOWN settings-unreadable", "UNKNOWN progress-unreadable", "UNKNOWN groups-unreadable"}, f.findings(f.route))
	destination, err := f.broker.Destination(f.ctx, f.topic)
	require.NoError(t, err)
	assert.True(t, destination.FansOut)
	_, err = f.broker.(drivers.BacklogCounter).Backlog(f.ctx, f.route)
	assert.ErrorIs(t, err, drivers.ErrUnknown)
}

func TestRefusalAfterALostAnswerIsUnknown(t *testing.T) {
	f := newFakeFixture(t)
	first := true
	f.fake.Cluster.ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		f.fake.Cluster.KeepControl()
		if first {
			first = false
			return nil, errors.New("hang up"), true
		}
		return nil, nil, false
	})
	f.fake.Cluster.Fault(kfake.Fault{Keys: produce, Err: kerr.TopicAuthorizationFailed, Count: -1})
	assert.Equal(t, []drivers.Status{drivers.Unknown}, f.publish(f.topic, text("a")))
}

// The old leader can have copied the record before it said that it no longer leads.
func TestTimeoutAcrossAnElectionIsUnknown(t *testing.T) {
	f := newFakeFixture(t)
	refusals := f.fake.Cluster.Fault(kfake.Fault{Keys: produce, Err: kerr.NotLeaderForPartition, Count: -1})
	statuses := make(chan []drivers.Status)
	go func() { statuses <- f.publish(f.topic, text("a")) }()
	f.eventually("the first try", func() bool { return refusals.Hits() > 0 })
	f.fake.Cluster.ShufflePartitionLeaders()
	assert.Equal(t, []drivers.Status{drivers.Unknown}, <-statuses)
}

func TestSendsAskNothingAboutGroups(t *testing.T) {
	f := newFakeFixture(t)
	asked := f.fake.Cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.ListGroups, kmsg.DescribeGroups, kmsg.OffsetFetch}, Observe: true, Count: -1})
	_, err := f.broker.Destination(f.ctx, f.topic)
	require.NoError(t, err)
	require.Equal(t, confirmed, f.publish(f.topic, text("a")))
	assert.Zero(t, asked.Hits())
}

func TestChecksOfALargeClusterShareOneScan(t *testing.T) {
	f := newFakeFixture(t)
	for i := range 450 {
		f.bed.Commit(t, fmt.Sprint("group", i), f.topic, 0)
	}
	lists := f.fake.Cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.ListGroups}, Observe: true, Count: -1})
	for range 3 {
		assert.Contains(t, f.finding("replay-fans-out").GetMessage(), "and 441 more")
	}
	assert.EqualValues(t, 1, lists.Hits())
}

func TestRunOfShareLettersNeedsFewFetches(t *testing.T) {
	f := newFakeFixture(t)
	const count = 200
	f.write(f.topic, slices.Repeat([]string{"order"}, count)...)
	f.bed.DeleteBefore(t, f.topic, count/2)
	var letters []*kgo.Record
	for offset := range count {
		letters = append(letters, shareLetter(f.route.DeadLetters, f.topic, offset, nil))
	}
	f.bed.Produce(t, letters...)
	fetches := f.fake.Cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: f.topic, Observe: true, Count: -1})
	for offset, delivery := range f.receive(f.open(f.broker.Drain), count) {
		assert.Equal(t, offset < count/2, delivery.Missing, "offset %d", offset)
	}
	assert.Positive(t, fetches.Hits())
	assert.Less(t, fetches.Hits(), 10)
}
