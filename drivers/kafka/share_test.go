package kafka_test

import (
	"slices"
	"strconv"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
)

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

func shareGroupPointers(f *fixture) {
	_, err := f.bed.Admin.DeleteTopic(f.ctx, f.topic)
	require.NoError(f, err)
	f.bed.CreateTopic(f, f.topic, 1, map[string]string{"message.timestamp.after.max.ms": "86400000"})
	tenant := []kgo.RecordHeader{{Key: "tenant", Value: []byte("acme")}}
	f.bed.Produce(f,
		&kgo.Record{Topic: f.topic, Value: []byte("expired")},
		&kgo.Record{Topic: f.topic, Value: []byte("order"), Headers: tenant},
		&kgo.Record{Topic: f.topic, Key: []byte("42"), Headers: tenant},
		&kgo.Record{Topic: f.topic, Value: []byte("from a later topic"), Timestamp: time.Now().Add(2 * time.Hour)},
	)
	f.bed.DeleteBefore(f, f.topic, 1)
	for _, name := range []string{"payroll", "refunds"} {
		f.bed.CreateTopic(f, name, 1, nil)
		f.bed.Produce(f, &kgo.Record{Topic: name, Value: []byte(name), Headers: tenant})
	}
	_, err = f.broker.DeadLetterQueue(drivers.Route{Source: "refunds/workers", DeadLetters: f.route.DeadLetters})
	require.NoError(f, err)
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
		f.bed.Produce(f, shareLetter(f.route.DeadLetters, c.topic, c.offset, c.copied))
		got := f.receive(receiver, 1)[0]
		assert.Equal(f, c.want, envelope.Body(got.Message), c.name)
		assert.Equal(f, c.isAbsent, got.Missing, c.name)
		assert.Equal(f, c.found, envelope.Find(got.Message, "tenant") != nil, c.name)
		origin := got.Message.GetOrigin()
		assert.Equal(f, []string{c.topic, "workers", strconv.Itoa(c.offset)}, []string{origin.GetAddress(), origin.GetConsumer(), origin.GetPosition()}, c.name)
		assert.Equal(f, dlqv1.Reason_REASON_DELIVERY_LIMIT, got.Failure.Reason, c.name)
		assert.Equal(f, 5, got.Failure.Attempts, c.name)
	}
}

// shareGroup makes the route's consumer a share group with a dead-letter topic.
func (f *fixture) shareGroup(copies bool) *kgo.Client {
	f.group = f.bed.Name("workers")
	// No usual name leads to this topic, so Discover has to ask the group.
	f.route = drivers.Route{Source: f.topic + "/" + f.group, DeadLetters: f.bed.Name("dlq.unusual")}
	f.bed.CreateTopic(f, f.route.DeadLetters, 1, map[string]string{"errors.deadletterqueue.group.enable": "true", "retention.ms": "-1"})
	f.bed.ConfigureGroup(f, f.group, map[string]string{
		"share.auto.offset.reset":                   "earliest",
		"errors.deadletterqueue.topic.name":         f.route.DeadLetters,
		"errors.deadletterqueue.copy.record.enable": strconv.FormatBool(copies),
	})
	return f.bed.Client(f, kgo.ShareGroup(f.group), kgo.ConsumeTopics(f.topic), kgo.FetchMaxWait(200*time.Millisecond))
}

func (f *fixture) requireShareRoundTrip(member *kgo.Client, answer kgo.AckStatus, deliveries int, want dlqv1.Reason) {
	headers := []kgo.RecordHeader{{Key: "tenant", Value: []byte("acme")}, {Key: "hop", Value: []byte("1")}, {Key: "hop", Value: []byte("1")}}
	f.bed.Produce(f, &kgo.Record{Topic: f.topic, Key: []byte("42"), Value: []byte("order"), Headers: headers})
	kafkabed.Settle(f, member, deliveries, answer)

	got := f.receive(f.open(f.broker.Drain), 1)[0]
	assert.False(f, got.Missing)
	assert.Equal(f, want, got.Failure.Reason)
	assert.Equal(f, deliveries, got.Failure.Attempts)
	assert.Equal(f, f.group, got.Message.GetOrigin().GetConsumer())

	require.Equal(f, confirmed, f.publish(f.topic, got.Message))
	replayed := kafkabed.Settle(f, member, 1, kgo.AckAccept)[0]
	assert.Equal(f, []string{"42", "order"}, []string{string(replayed.Key), string(replayed.Value)})
	assert.Equal(f, append(headers, kgo.RecordHeader{Key: "dlq-replay", Value: []byte("marker")}), replayed.Headers)
}

func shareGroupRejectsAndTheBrokerCopies(f *fixture) {
	f.requireShareRoundTrip(f.shareGroup(true), kgo.AckReject, 1, dlqv1.Reason_REASON_REJECTED)
}

func shareGroupGivesUpAndTheBrokerPoints(f *fixture) {
	f.requireShareRoundTrip(f.shareGroup(false), kgo.AckRelease, 5, dlqv1.Reason_REASON_DELIVERY_LIMIT)
}

func copiedHeadersAreNotDoubled(f *fixture) {
	tenant := kgo.RecordHeader{Key: "tenant", Value: []byte("acme")}
	f.bed.Produce(f, &kgo.Record{Topic: f.topic, Value: []byte("order"), Headers: []kgo.RecordHeader{tenant}})
	letter := shareLetter(f.route.DeadLetters, f.topic, 0, []byte("order"))
	letter.Headers = slices.Insert(letter.Headers, 0, tenant)
	f.bed.Produce(f, letter)
	require.Equal(f, confirmed, f.publish(f.topic, f.receive(f.open(f.broker.Drain), 1)[0].Message))
	assert.Equal(f, []kgo.RecordHeader{tenant, {Key: "dlq-replay", Value: []byte("marker")}}, f.bed.Read(f, f.topic, 0, 1, 1)[0].Headers)
}

func shareGroupNamesItsDeadLetters(f *fixture) {
	other := f.route.DeadLetters
	f.shareGroup(false)
	f.eventually("the share group", func() bool { return f.finding("group-not-seen") == nil })
	// The fixture's first group reads the topic too.
	const fansOut = "WARNING replay-fans-out"
	assert.Equal(f, []string{fansOut}, f.findings(f.route))
	assert.Equal(f, f.route.DeadLetters, f.discovered(f.route.Source)[f.route.Source].DeadLetters)
	assert.Equal(f, []string{fansOut, "DANGER share-dead-letters-elsewhere"}, f.findings(drivers.Route{Source: f.route.Source, DeadLetters: other}))

	f.recreate(f.route.DeadLetters, 1)
	assert.Contains(f, f.findings(f.route), "DANGER share-dead-letters-refused")
	f.bed.ConfigureGroup(f, f.group, map[string]string{"errors.deadletterqueue.topic.name": ""})
	f.eventually("the new setting", func() bool { return f.finding("share-dead-letters-off") != nil })
}
