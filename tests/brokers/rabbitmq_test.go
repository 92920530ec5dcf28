package brokers_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/types/known/durationpb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
)

func testRabbitMQ(t *testing.T, bed *rabbitmqbed.Bed) {
	t.Run("a replay keeps its routing key", func(t *testing.T) { testRoutingKey(t, bed) })
	t.Run("letters of the first release keep their routing key", func(t *testing.T) { testStoredRoutingKey(t, bed) })
	t.Run("a letter that would vanish is skipped", func(t *testing.T) { testNoWayBack(t, bed) })
	t.Run("a live queue is not taken for dead letters", func(t *testing.T) { testLiveQueue(t, bed) })
	t.Run("a report and a dead letter merge only on proof", func(t *testing.T) { testReportThenDeadLetter(t, bed) })
	t.Run("few large messages are prefetched", func(t *testing.T) { testPrefetchBytes(t, bed) })
}

// topicQueue is a source whose messages and dead letters are both routed by key.
// The queue NAME.audit gets every message of the exchange NAME.events.
type topicQueue struct {
	bed  *rabbitmqbed.Bed
	name string
}

func newTopicQueue(t *testing.T, bed *rabbitmqbed.Bed, name string) topicQueue {
	bed.Declare(t, name, amqp.Table{"x-queue-type": "quorum", "x-dead-letter-exchange": name + ".dlx"})
	bed.Declare(t, name+".dlq", amqp.Table{"x-queue-type": "quorum", "x-delivery-limit": -1})
	bed.Declare(t, name+".audit", nil)
	bed.Bind(t, name, name+".events", "topic", "order.*")
	bed.Bind(t, name+".audit", name+".events", "topic", "#")
	bed.Bind(t, name+".dlq", name+".dlx", "topic", "order.*")
	return topicQueue{bed: bed, name: name}
}

func (q topicQueue) routes() keys {
	return keys{orders: keys{"source": q.name, "dead_letters": q.name + ".dlq", "retention": keys{"dead": "forever"}}}
}

// fail makes two dead letters. The broker dead-letters one, and Spring AMQP republishes
// the other. Each has its routing key as its body.
func (q topicQueue) fail(t *testing.T) {
	q.bed.PublishTo(t, q.name+".events", "order.cancelled", amqp.Publishing{Body: []byte("order.cancelled")})
	q.bed.Settle(t, q.name, 1, rabbitmqbed.Reject)
	q.bed.Publish(t, q.name+".dlq", amqp.Publishing{Body: []byte("order.paid"), Headers: amqp.Table{
		"x-original-exchange": q.name + ".events", "x-original-routingKey": "order.paid", "x-exception-message": "no such order",
	}})
}

// requireReplays replays the letters of fail, rejects them, and replays them again.
func (q topicQueue) requireReplays(t *testing.T, g gateway) {
	audited := q.bed.Depth(t, q.name+".audit")
	for _, settle := range []func(amqp.Delivery) error{rabbitmqbed.Reject, rabbitmqbed.Acknowledge} {
		g.awaitDead(t, orders, 2)
		require.EqualValues(t, 2, g.replayAll(t, orders).GetCounts().GetSent())
		for _, got := range q.bed.Settle(t, q.name, 2, settle) {
			require.Equal(t, string(got.Body), got.RoutingKey)
			assert.Equal(t, q.name+".events", got.Headers["dlq-origin-exchange"])
			assert.Equal(t, amqp.Persistent, got.DeliveryMode)
		}
	}
	assert.Zero(t, q.bed.Depth(t, q.name))
	assert.Equal(t, audited, q.bed.Depth(t, q.name+".audit"), "another queue got a copy")
}

func testRoutingKey(t *testing.T, bed *rabbitmqbed.Bed) {
	for name, url := range map[string]string{"keyed": bed.URL(), "least": bed.User(t, "least", "", "^$", `^amq\.default$`, `\.dlq$`)} {
		q := newTopicQueue(t, bed, name)
		q.fail(t)
		q.requireReplays(t, serve(t, keys{"main": keys{"driver": "rabbitmq", "url": url}}, q.routes()))
	}
}

// releaseStore was written by release c4231d4, with DLQ_TEST_BINARY set to it, by
// running this test while the file was absent.
const releaseStore = "testdata/rabbitmq-v1.db.gz"

func testStoredRoutingKey(t *testing.T, bed *rabbitmqbed.Bed) {
	q, dir := newTopicQueue(t, bed, "stored"), t.TempDir()
	config, err := yaml.Marshal(keys{
		"store": "sqlite:dlq.db", "brokers": keys{"main": brokerKeys(bed)}, "defaults": keys{"broker": "main"}, "routes": q.routes(),
	})
	require.NoError(t, err)
	start := func() gateway {
		return gateway{gatewaybed.Start(t, gatewaybed.Options{Config: string(config), Dir: dir})}
	}

	packed, err := os.ReadFile(releaseStore)
	if os.IsNotExist(err) && os.Getenv("DLQ_TEST_BINARY") != "" {
		g := start()
		q.fail(t)
		g.awaitDead(t, orders, 2)
		g.Stop()
		packed, err = exec.Command("gzip", "--best", "--no-name", "--stdout", filepath.Join(dir, "dlq.db")).Output()
		require.NoError(t, err)
		err = os.WriteFile(releaseStore, packed, 0o644)
	}
	require.NoError(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	database, err := io.ReadAll(reader)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "dlq.db"), database, 0o600))
	q.requireReplays(t, start())
}

func testNoWayBack(t *testing.T, bed *rabbitmqbed.Bed) {
	q := newTopicQueue(t, bed, "unbound")
	q.fail(t)
	gatewaybed.Await(t, "the dead letters", func() int { return bed.Depth(t, "unbound.dlq") }, func(n int) bool { return n == 2 })
	channel := bed.Channel(t)
	defer channel.Close()
	require.NoError(t, channel.QueueUnbind("unbound.dlq", "order.*", "unbound.dlx", nil))
	g := serve(t, keys{"main": brokerKeys(bed)}, q.routes())
	g.awaitDead(t, orders, 2)

	// Spring needs no dead-letter exchange, so its letter goes.
	requireSame(t, &dlqv1.ReplayCounts{Selected: 2, Sent: 1, Skipped: 1}, g.replayAll(t, orders).GetCounts())
	assert.Equal(t, "order.paid", string(bed.Settle(t, q.name, 1, rabbitmqbed.Acknowledge)[0].Body))
	assert.Zero(t, bed.Depth(t, q.name))

	g.RunReplay(t, &dlqv1.CreateReplayRequest{Route: orders, Filter: &dlqv1.Filter{All: true}, Force: []dlqv1.Skip{dlqv1.Skip_SKIP_NO_WAY_BACK}})
	assert.Equal(t, "order.cancelled", bed.Settle(t, q.name, 1, rabbitmqbed.Acknowledge)[0].RoutingKey)
}

func testLiveQueue(t *testing.T, bed *rabbitmqbed.Bed) {
	bed.Declare(t, "live", nil)
	bed.Declare(t, "live.delay", amqp.Table{"x-message-ttl": 5000, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "live"})
	g := launch(t, keys{"main": brokerKeys(bed)}, keys{orders: keys{"source": "live.delay", "dead_letters": "live", "capture": keys{"paused": true}}})
	proposed, err := exec.CommandContext(t.Context(), gatewaybed.Binary(t), "discover", "--config", filepath.Join(g.Dir, "dlq.yaml")).Output()
	require.NoError(t, err)
	assert.NotContains(t, string(proposed), "dead_letters: live\n")
	require.Contains(t, string(proposed), "source: live\n")

	channel := bed.Channel(t)
	defer channel.Close()
	_, err = channel.Consume("live", "", false, false, false, false, nil)
	require.NoError(t, err)
	gatewaybed.Await(t, "a danger", func() []*dlqv1.Finding {
		response, err := g.Routes.CheckRoute(t.Context(), &dlqv1.CheckRouteRequest{Route: orders})
		require.NoError(t, err)
		return response.GetFindings()
	}, func(findings []*dlqv1.Finding) bool {
		return slices.ContainsFunc(findings, func(f *dlqv1.Finding) bool {
			return f.GetCode() == "dead-letters-have-consumers" && f.GetSeverity() == dlqv1.Severity_SEVERITY_DANGER
		})
	})
}

func testPrefetchBytes(t *testing.T, bed *rabbitmqbed.Bed) {
	const total, mostHeld = 240, 160 // 60 and 40 MiB
	q := bed.NewQueueWith(t, nil, nil)
	messages := make([]amqp.Publishing, total)
	for i := range messages {
		messages[i] = amqp.Publishing{MessageId: fmt.Sprint(i), Body: make([]byte, bed.Features().LargestBody)}
	}
	bed.Publish(t, q.Route().Source, messages...)
	g := serve(t, keys{"main": brokerKeys(bed)}, keys{orders: routeKeys(q, nil)})

	// Nothing is acknowledged, so the leases end once the broker gives no more.
	for leased, more := 0, true; more; {
		response, err := g.Messages.Receive(t.Context(), &dlqv1.ReceiveRequest{Route: orders, Max: 10, Lease: durationpb.New(time.Hour)})
		require.NoError(t, err)
		leased += len(response.GetDeliveries())
		more = leased == 0 || len(response.GetDeliveries()) > 0
	}
	assert.GreaterOrEqual(t, bed.Depth(t, q.Route().Source), total-mostHeld)
}
