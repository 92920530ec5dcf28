package brokers_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.yaml.in/yaml/v3"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
)

// kafkaScenarios are those that only Kafka has.
var kafkaScenarios = []struct {
	name string
	run  func(*testing.T, *kafkabed.Bed)
}{
	{"no offset passes an unsettled record", testKafkaOffsets},
	{"a reader with no group gets no retry unasked", testKafkaSharedTopic},
	{"a live topic is flagged and not proposed", testKafkaLiveDeadLetters},
	{"dead letters deleted before capture are a danger", testKafkaDeletedDeadLetters},
	{"health counts the backlog and tells a mistyped topic", testKafkaHealth},
	{"a replay leaves the newer value of a compacted topic", testKafkaCompacted},
	{"a share group's replay fails again as the same letter", testKafkaShareGroup},
}

// findings returns the severity of each finding of the route "orders", by code.
func (g gateway) findings(t *testing.T) map[string]dlqv1.Severity {
	t.Helper()
	response, err := g.Routes.CheckRoute(t.Context(), &dlqv1.CheckRouteRequest{Route: orders})
	require.NoError(t, err)
	found := map[string]dlqv1.Severity{}
	for _, finding := range response.GetFindings() {
		found[finding.GetCode()] = finding.GetSeverity()
	}
	return found
}

// discoverKafka returns what `dlq discover` prints.
func discoverKafka(t *testing.T, bed *kafkabed.Bed) string {
	t.Helper()
	config, err := yaml.Marshal(keys{"brokers": keys{"main": brokerKeys(bed)}})
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "dlq.yaml")
	require.NoError(t, os.WriteFile(path, config, 0o600))
	output, err := exec.CommandContext(t.Context(), gatewaybed.Binary(t), "discover", "--config", path).Output()
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(output, &keys{}))
	return string(output)
}

func testKafkaSharedTopic(t *testing.T, bed *kafkabed.Bed) {
	retry := keys{"delayed": "20ms"}
	g, q := serveQueue(t, bed, keys{"retry": retry})
	verdict := g.report(t, order(1), timeout)
	require.Equal(t, dlqv1.Action_ACTION_DEAD_LETTERED, verdict.GetAction())
	assert.Contains(t, g.Letter(t, verdict.GetLetterId()).GetStateDetail(), "fan_out: allow")
	assert.Contains(t, g.findings(t), "fan-out-assumed")
	assert.Regexp(t, "source: "+q.Route().Source+" #.*fan_out: allow", discoverKafka(t, bed))
	g.Stop()

	g = serve(t, keys{"main": brokerKeys(bed)}, keys{orders: routeKeys(q, keys{"retry": retry, "fan_out": "allow"})})
	assert.NotContains(t, g.findings(t), "fan-out-assumed")
	g.report(t, order(2), timeout)
	// This reads with no group, as MirrorMaker does.
	assert.Equal(t, bodyOf(order(2)), string(bed.Read(t, entityOf(q), 0, 0, 1)[0].Value))
}

func testKafkaLiveDeadLetters(t *testing.T, bed *kafkabed.Bed) {
	g, q := serveQueue(t, bed, nil)
	live := q.Route().DeadLetters
	bed.Produce(t, &kgo.Record{Topic: live, Value: []byte("work")})
	worker := bed.Client(t, kgo.ConsumerGroup(bed.Name("worker")), kgo.ConsumeTopics(live))
	require.NoError(t, worker.PollFetches(t.Context()).Err())

	assert.Contains(t, g.findings(t), "dead-letters-have-consumers")
	proposals := discoverKafka(t, bed)
	assert.Contains(t, proposals, "source: "+q.Route().Source)
	assert.NotRegexp(t, "(?m)^ *dead_letters: "+live+"$", proposals)
}

func testKafkaDeletedDeadLetters(t *testing.T, bed *kafkabed.Bed) {
	g, q := serveQueue(t, bed, nil)
	failNatively(t, q, order(1))
	dead := q.Route().DeadLetters
	gatewaybed.Await(t, "a commit", func() int64 { return bed.Committed(t, "dlq-gateway."+dead, dead) }, func(offset int64) bool { return offset == 1 })
	assert.NotContains(t, g.findings(t), "dead-letters-lost")
	g.Stop()

	failNatively(t, q, order(2))
	failNatively(t, q, order(3))
	bed.DeleteBefore(t, dead, 2)
	g.Restart()
	requireFaithful(t, []*dlqv1.Message{order(1), order(3)}, messagesOf(g.awaitDead(t, orders, 2)))
	assert.Equal(t, dlqv1.Severity_SEVERITY_DANGER, g.findings(t)["dead-letters-lost"])
}

func testKafkaHealth(t *testing.T, bed *kafkabed.Bed) {
	q := bed.NewQueue(t)
	q.Send(t, numbered(3)...)
	q.Fail(t, 3)
	g := launch(t, keys{"main": brokerKeys(bed)}, keys{
		orders:     routeKeys(q, keys{"capture": keys{"paused": true}}),
		"mistyped": routeKeys(bed.NewQueue(t), keys{"dead_letters": "absent"}),
	})
	gatewaybed.Await(t, "the backlog", func() int64 { return g.Route(t, orders).GetBacklog() }, func(backlog int64) bool { return backlog == 3 })
	g.AwaitHealth(t, "mistyped", dlqv1.HealthState_HEALTH_STATE_NOT_FOUND)

	dead := q.Route().DeadLetters
	gatewaybed.Await(t, "the paused route's offset", func() int {
		offsets, err := bed.Admin.FetchOffsets(t.Context(), "dlq-gateway."+dead)
		require.NoError(t, err)
		return len(offsets)
	}, func(topics int) bool { return topics > 0 })
	bed.DeleteBefore(t, dead, 1)
	// Health keeps the dangers of the last check, and the periodic one is minutes away.
	require.Equal(t, dlqv1.Severity_SEVERITY_DANGER, g.findings(t)["dead-letters-lost"])
	assert.Contains(t, each(g.Route(t, orders).GetHealth().GetDangers(), (*dlqv1.Finding).GetCode), "dead-letters-lost")
}

func testKafkaCompacted(t *testing.T, bed *kafkabed.Bed) {
	topic := bed.Name("prices")
	bed.CreateTopic(t, topic, 1, map[string]string{"cleanup.policy": "compact"})
	bed.Produce(t, &kgo.Record{Topic: topic, Key: []byte("42"), Value: []byte("newer")})
	g := serve(t, keys{"main": brokerKeys(bed)}, keys{orders: keys{"source": topic + "/billing", "fan_out": "allow", "retry": keys{"delayed": "20ms"}}})
	older := order(1)
	older.KeyValue = &dlqv1.Message_Key{Key: "42"}
	letter := g.AwaitState(t, g.report(t, older, timeout).GetLetterId(), dlqv1.State_STATE_DEAD)
	assert.Contains(t, letter.GetStateDetail(), "compacted")
	const superseded = dlqv1.Skip_SKIP_SUPERSEDED
	requireSame(t, []*dlqv1.SkipCount{{Cause: superseded, Count: 1}}, g.replayAll(t, orders).GetSkips())
	require.EqualValues(t, 1, bed.End(t, topic))

	g.RunReplay(t, &dlqv1.CreateReplayRequest{Route: orders, Filter: &dlqv1.Filter{All: true}, Force: []dlqv1.Skip{superseded}})
	assert.Equal(t, bodyOf(older), string(bed.Read(t, topic, 0, 1, 1)[0].Value))
}

func testKafkaShareGroup(t *testing.T, bed *kafkabed.Bed) {
	topic, group, dead := bed.Name("jobs"), bed.Name("workers"), bed.Name("dlq.jobs")
	bed.CreateTopic(t, topic, 1, nil)
	bed.CreateTopic(t, dead, 1, map[string]string{"errors.deadletterqueue.group.enable": "true"})
	bed.ConfigureGroup(t, group, map[string]string{
		"share.auto.offset.reset": "earliest", "errors.deadletterqueue.topic.name": dead, "errors.deadletterqueue.copy.record.enable": "true",
	})
	member := bed.Client(t, kgo.ShareGroup(group), kgo.ConsumeTopics(topic), kgo.FetchMaxWait(200*time.Millisecond))
	g := serve(t, keys{"main": brokerKeys(bed)}, keys{orders: keys{"source": topic + "/" + group, "dead_letters": dead}})
	bed.Produce(t, &kgo.Record{Topic: topic, Value: []byte("job"), Headers: []kgo.RecordHeader{{Key: "tenant", Value: []byte("acme")}}})
	kafkabed.Settle(t, member, 1, kgo.AckReject)
	letter := g.awaitDead(t, orders, 1)[0]
	assert.Equal(t, rejected, letter.GetReason())

	g.replayAll(t, orders)
	replayed := kafkabed.Settle(t, member, 1, kgo.AckReject)[0]
	assert.Equal(t, "job", string(replayed.Value))
	names := each(replayed.Headers, func(h kgo.RecordHeader) string { return h.Key })
	assert.Equal(t, []string{"tenant"}, slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "dlq-") }))
	g.awaitDead(t, orders, 1)
	assert.Equal(t, []string{"CAPTURED", "SENT", "CAPTURED"}, kinds(g.Letter(t, letter.GetId())))
}

func testKafkaOffsets(t *testing.T, bed *kafkabed.Bed) {
	g, q := serveQueue(t, bed, keys{"confirms": true})
	topic, group, _ := strings.Cut(q.Route().Source, "/")
	committed := func() int64 { return bed.Committed(t, group, topic) }
	g.publish(t, numbered(3)...)
	first, unsettled, last := g.receive(t), g.receive(t), g.receive(t)
	g.ack(t, last)
	g.ack(t, first)
	gatewaybed.Await(t, "a commit", committed, func(offset int64) bool { return offset > 0 })
	g.Kill()
	require.EqualValues(t, 1, committed())

	g.Restart()
	again := g.receive(t)
	requireSame(t, unsettled.GetMessage(), again.GetMessage())
	g.ack(t, again)
	gatewaybed.Await(t, "the last commit", committed, func(offset int64) bool { return offset == 3 })
	requireSame(t, &dlqv1.Counts{}, g.Counts(t, orders))
}
