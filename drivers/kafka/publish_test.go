package kafka_test

import (
	"crypto/rand"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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

func partitionOfAReplay(f *fixture) {
	require.Equal(f, confirmed, f.publish(f.topic, text("to the topic as it was")))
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
		require.Equal(f, confirmed, f.publish(f.topic, m))
		assert.Equal(f, []string{name}, values(f.bed.Read(f, f.topic, c.want, next[c.want], 1)))
		next[c.want]++
	}
}

func replayKeepsHeadersInOrderAndGetsANewTimestamp(f *fixture) {
	headers := []kgo.RecordHeader{
		{Key: "b", Value: []byte("1")}, {Key: "a"}, {Key: "b", Value: []byte{}},
		{Key: "Content-Type", Value: []byte("text/csv")}, {Key: "Content-Type", Value: []byte("text/plain")},
	}
	old := time.Now().AddDate(0, 0, -30)
	f.bed.Produce(f, &kgo.Record{Topic: f.route.DeadLetters, Key: []byte{}, Timestamp: old,
		Headers: slices.Concat([]kgo.RecordHeader{{Key: "dlq-replay", Value: []byte("earlier")}}, headers)})
	require.Equal(f, confirmed, f.publish(f.topic, f.receive(f.open(f.broker.Drain), 1)[0].Message))

	got := f.bed.Read(f, f.topic, 0, 0, 1)[0]
	assert.Equal(f, append(headers, kgo.RecordHeader{Key: "dlq-replay", Value: []byte("marker")}), got.Headers)
	assert.Equal(f, []byte{}, got.Key)
	assert.Nil(f, got.Value)
	assert.WithinDuration(f, time.Now(), got.Timestamp, time.Hour)
}

func sizeLimitOfTheTopic(f *fixture) {
	small := f.bed.Name("small")
	f.bed.CreateTopic(f, small, 1, map[string]string{"max.message.bytes": "2000"})
	destination, err := f.broker.Destination(f.ctx, small)
	require.NoError(f, err)
	messages := []*dlqv1.Message{
		incompressible(1500), incompressible(1500), incompressible(3000), text(strings.Repeat("compresses ", 500)), incompressible(destination.MaxBytes), text("last"),
	}
	var outgoing []drivers.Outgoing
	for _, m := range messages {
		outgoing = append(outgoing, drivers.Outgoing{Message: m, Marker: rand.Text() + rand.Text()})
	}
	var want []string
	for i, outcome := range f.broker.Publish(f.ctx, small, outgoing) {
		if i == 2 {
			assert.Equal(f, drivers.Rejected, outcome.Status)
			continue
		}
		require.NoError(f, outcome.Err, "message %d", i)
		want = append(want, string(envelope.Body(messages[i])))
	}
	got := f.bed.Read(f, small, 0, 0, len(want))
	assert.True(f, slices.Equal(want, values(got)), "the others arrive in order")
	assert.EqualValues(f, len(want), f.bed.End(f, small))
	assert.Len(f, got[0].Headers, 1)
	assert.Empty(f, got[3].Headers, "the marker gives way when it does not fit")
}

func requireKcat(f *fixture) {
	if _, err := exec.LookPath("kcat"); err != nil {
		testbed.Unavailable(f, "kcat", err)
	}
}

// kcat is built on librdkafka, and shares no code with the driver or the bed.
func kcatReadsAndWrites(f *fixture) {
	requireKcat(f)
	f.recreate(f.topic, 3)
	kcat := func(input string, arguments ...string) string {
		command := exec.CommandContext(f.ctx, "kcat", append([]string{"-b", f.bed.Bootstrap(), "-Z"}, arguments...)...)
		var complaints strings.Builder
		command.Stdin, command.Stderr = strings.NewReader(input), &complaints
		output, err := command.Output()
		require.NoError(f, err, complaints.String())
		return string(output)
	}
	kcat("42:héllo\n43:\n", "-P", "-t", f.route.DeadLetters, "-K:", "-H", "tag=a", "-H", "null", "-H", "tag=",
		"-H", "__connect.errors.topic="+f.topic, "-H", "__connect.errors.partition=2", "-H", "__connect.errors.offset=7")

	for _, delivery := range f.receive(f.open(f.broker.Drain), 2) {
		m := delivery.Message
		failure, ok := frameworks.Read(m)
		require.True(f, ok)
		m.Origin, m.Headers = failure.Origin, frameworks.Strip(m.Headers)
		require.Equal(f, confirmed, f.publish(f.topic, m))
	}
	assert.Equal(f, "42|héllo|6|tag=a,null=NULL,tag=,dlq-replay=marker\n43|NULL|-1|tag=a,null=NULL,tag=,dlq-replay=marker\n",
		kcat("", "-C", "-t", f.topic, "-p", "2", "-o", "0", "-c", "2", "-f", `%k|%s|%S|%h\n`))
}

func refusalsOfARealBroker(f *fixture) {
	compacted := f.bed.Name("compacted")
	f.bed.CreateTopic(f, compacted, 1, map[string]string{"cleanup.policy": "compact"})
	keyed := text("keyed")
	keyed.KeyValue = &dlqv1.Message_Key{Key: "42"}
	assert.Equal(f, []drivers.Status{drivers.Rejected, drivers.Confirmed}, f.publish(compacted, text("no key"), keyed))
	assert.Equal(f, []string{"keyed"}, values(f.bed.Read(f, compacted, 0, 0, 1)))

	// The broker would create the topic if the driver asked it to.
	absent := f.bed.Name("absent")
	assert.Equal(f, []drivers.Status{drivers.Rejected}, f.publish(absent, keyed))
	_, err := f.broker.Destination(f.ctx, absent)
	assert.ErrorIs(f, err, drivers.ErrNotFound)
}
