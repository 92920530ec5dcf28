package kafka_test

import (
	"context"
	"crypto/rand"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/frameworks"
	"github.com/dlq-gateway/dlq/tests/testbed"
)

var (
	confirmed = []drivers.Status{drivers.Confirmed}
	produce   = []kmsg.Key{kmsg.Produce}
)

func incompressible(n int) *dlqv1.Message {
	body := make([]byte, n)
	rand.Read(body)
	return &dlqv1.Message{Body: &dlqv1.Message_Data{Data: body}}
}

func TestPartitionOfAReplay(t *testing.T) {
	f := newFixture(t)
	require.Equal(t, confirmed, f.publish(f.topic, text("to the topic as it was")))
	f.recreate(f.topic, 4)
	// Java's murmur2 of "foobar" is -790332482, which selects partition 2 of 4.
	const hashed = 2
	next := map[int32]int64{}
	for name, c := range map[string]struct {
		origin *dlqv1.Origin
		want   int32
	}{
		"recorded":         {&dlqv1.Origin{Address: f.topic, Partition: new(int32(3))}, 3},
		"recorded as zero": {&dlqv1.Origin{Address: f.topic, Partition: new(int32(0))}, 0},
		"not recorded":     {&dlqv1.Origin{Address: f.topic}, hashed},
		"gone":             {&dlqv1.Origin{Address: f.topic, Partition: new(int32(9))}, hashed},
		"of another topic": {&dlqv1.Origin{Address: "other", Partition: new(int32(3))}, hashed},
	} {
		m := text(name)
		m.KeyValue, m.Origin = &dlqv1.Message_Key{Key: "foobar"}, c.origin
		require.Equal(t, confirmed, f.publish(f.topic, m))
		assert.Equal(t, []string{name}, values(f.bed.Read(t, f.topic, c.want, next[c.want], 1)))
		next[c.want]++
	}
}

func TestReplayKeepsHeadersInOrderAndGetsANewTimestamp(t *testing.T) {
	f := newFixture(t)
	headers := []kgo.RecordHeader{
		{Key: "b", Value: []byte("1")}, {Key: "a"}, {Key: "b", Value: []byte{}},
		{Key: "Content-Type", Value: []byte("text/csv")}, {Key: "Content-Type", Value: []byte("text/plain")},
	}
	old := time.Now().AddDate(0, 0, -30)
	f.bed.Produce(t, &kgo.Record{Topic: f.route.DeadLetters, Key: []byte{}, Timestamp: old,
		Headers: slices.Concat([]kgo.RecordHeader{{Key: "dlq-replay", Value: []byte("earlier")}}, headers)})
	require.Equal(t, confirmed, f.publish(f.topic, f.receive(f.open(f.broker.Drain), 1)[0].Message))

	got := f.bed.Read(t, f.topic, 0, 0, 1)[0]
	assert.Equal(t, append(headers, kgo.RecordHeader{Key: "dlq-replay", Value: []byte("marker")}), got.Headers)
	assert.Equal(t, []byte{}, got.Key)
	assert.Nil(t, got.Value)
	assert.WithinDuration(t, time.Now(), got.Timestamp, time.Hour)
}

func TestSizeLimitOfTheTopic(t *testing.T) {
	f := newFixture(t)
	f.bed.CreateTopic(t, "small", 1, map[string]string{"max.message.bytes": "2000"})
	destination, err := f.broker.Destination(f.ctx, "small")
	require.NoError(t, err)
	messages := []*dlqv1.Message{
		incompressible(1500), incompressible(1500), incompressible(3000), text(strings.Repeat("compresses ", 500)), incompressible(destination.MaxBytes), text("last"),
	}
	var outgoing []drivers.Outgoing
	for _, m := range messages {
		outgoing = append(outgoing, drivers.Outgoing{Message: m, Marker: rand.Text() + rand.Text()})
	}
	var want []string
	for i, outcome := range f.broker.Publish(f.ctx, "small", outgoing) {
		if i == 2 {
			assert.Equal(t, drivers.Rejected, outcome.Status)
			continue
		}
		require.NoError(t, outcome.Err, "message %d", i)
		want = append(want, string(envelope.Body(messages[i])))
	}
	got := f.bed.Read(t, "small", 0, 0, len(want))
	assert.True(t, slices.Equal(want, values(got)), "the others arrive in order")
	assert.EqualValues(t, len(want), f.bed.End(t, "small"))
	assert.Len(t, got[0].Headers, 1)
	assert.Empty(t, got[3].Headers, "the marker gives way when it does not fit")
}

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
		"an unexplained error":        {kfake.Fault{Err: kerr.UnknownServerError}, drivers.Unknown, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			c.fault.Keys = produce
			f.bed.Cluster.Fault(c.fault)
			assert.Equal(t, []drivers.Status{c.want}, f.publish(f.topic, text("a")))
			assert.Equal(t, c.stored, f.bed.End(t, f.topic))
		})
	}
}

func TestLostAnswerIsUnknownAndHoldsBackTheRest(t *testing.T) {
	f := newFixture(t)
	restores := make(chan func(), 1)
	f.bed.Cluster.ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		f.bed.Cluster.DropControl()
		restores <- f.bed.Link.DropReplies()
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

// kcat is built on librdkafka, and shares no code with the driver or the bed.
func TestAgainstKcat(t *testing.T) {
	if _, err := exec.LookPath("kcat"); err != nil {
		testbed.Unavailable(t, "kcat", err)
	}
	f := newFixture(t)
	f.recreate(f.topic, 3)
	kcat := func(input string, arguments ...string) string {
		command := exec.CommandContext(f.ctx, "kcat", append([]string{"-b", f.bed.Link.Addr(), "-Z"}, arguments...)...)
		var complaints strings.Builder
		command.Stdin, command.Stderr = strings.NewReader(input), &complaints
		output, err := command.Output()
		require.NoError(t, err, complaints.String())
		return string(output)
	}
	kcat("42:héllo\n43:\n", "-P", "-t", f.route.DeadLetters, "-K:", "-H", "tag=a", "-H", "null", "-H", "tag=",
		"-H", "__connect.errors.topic="+f.topic, "-H", "__connect.errors.partition=2", "-H", "__connect.errors.offset=7")

	for _, delivery := range f.receive(f.open(f.broker.Drain), 2) {
		m := delivery.Message
		failure, ok := frameworks.Read(m)
		require.True(t, ok)
		m.Origin, m.Headers = failure.Origin, frameworks.Strip(m.Headers)
		require.Equal(t, confirmed, f.publish(f.topic, m))
	}
	assert.Equal(t, "42|héllo|6|tag=a,null=NULL,tag=,dlq-replay=marker\n43|NULL|-1|tag=a,null=NULL,tag=,dlq-replay=marker\n",
		kcat("", "-C", "-t", f.topic, "-p", "2", "-o", "0", "-c", "2", "-f", `%k|%s|%S|%h\n`))
}
