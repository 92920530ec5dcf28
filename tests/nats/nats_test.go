// Package nats_test runs the real gateway against NATS as it is deployed: clusters,
// leaf nodes, account limits and large messages.
package nats_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

const (
	route          = routebed.Route
	advisoryStream = "DLQ_GATEWAY_ADVISORIES"
	// captureStopped is what the gateway logs when a drain fails.
	captureStopped = "capture is not running"
)

func TestMain(m *testing.M) { routebed.Main(m) }

func config(bed *natsbed.Bed, q *natsbed.Queue, routeKeys string) string {
	return fmt.Sprintf("store: sqlite:dlq.db\nbrokers: {main: {driver: nats, url: %q}}\nroutes: {%s: {broker: main, source: %s, %s}}\n",
		bed.URL(), route, q.Route().Source, routeKeys)
}

func serve(t *testing.T, bed *natsbed.Bed, q *natsbed.Queue) *gatewaybed.Gateway {
	t.Helper()
	gateway := gatewaybed.Start(t, gatewaybed.Options{Config: config(bed, q, "")})
	gateway.AwaitHealth(t, route, dlqv1.HealthState_HEALTH_STATE_OK)
	return gateway
}

// awaitAdvisories waits until the advisory stream has been given n advisories in all.
func awaitAdvisories(t *testing.T, bed *natsbed.Bed, n uint64) {
	t.Helper()
	require.Eventually(t, func() bool {
		stream, err := bed.JetStream().Stream(t.Context(), advisoryStream)
		return err == nil && stream.CachedInfo().State.LastSeq >= n
	}, gatewaybed.Patience, 20*time.Millisecond, "no stream has recorded %d advisories", n)
}

func workQueue(c *jetstream.StreamConfig) { c.Name, c.Retention = "ORDERS", jetstream.WorkQueuePolicy }

func TestAReplicatedStreamIsCapturedWithNoError(t *testing.T) {
	t.Parallel()
	const count = 5000
	cluster := natsbed.NewCluster(t)
	q := cluster.NewSource(t, natsbed.Spec{})
	gateway := serve(t, cluster.Bed, q)
	gateway.Stop()
	q.SendMany(t, count)
	q.Terminate(t, count)
	awaitAdvisories(t, cluster.Bed, count)

	gateway.Restart()
	gateway.AwaitCounts(t, route, &dlqv1.Counts{Received: count, Dead: count})
	assert.NotContains(t, gateway.Output(), captureStopped)
}

func TestReceiveOnAReplicatedStreamShowsEveryMessage(t *testing.T) {
	t.Parallel()
	const count = 500
	cluster := natsbed.NewCluster(t)
	q := cluster.NewSource(t, natsbed.Spec{Consumer: func(c *jetstream.ConsumerConfig) { c.MaxDeliver = 1 }})
	gateway := serve(t, cluster.Bed, q)
	q.SendMany(t, count)

	seen := map[string]bool{}
	gatewaybed.Await(t, "every message to be received", func() int {
		response, err := gateway.Messages.Receive(t.Context(), &dlqv1.ReceiveRequest{Route: route, Max: 50, Wait: durationpb.New(time.Second)})
		require.NoError(t, err)
		for _, delivery := range response.GetDeliveries() {
			seen[delivery.GetMessage().GetText()] = true
		}
		return len(seen)
	}, func(n int) bool { return n == count })
	assert.Zero(t, gateway.Counts(t, route).GetReceived())
}

func TestAWorkQueueIsLeftEmptyWhenItsLeaderIsKilled(t *testing.T) {
	testbed.Full(t)
	t.Parallel()
	const count = 3000
	cluster := natsbed.NewCluster(t)
	q := cluster.NewSource(t, natsbed.Spec{Stream: workQueue, Consumer: func(c *jetstream.ConsumerConfig) { c.MaxDeliver = 1 }})
	gateway := serve(t, cluster.Bed, q)
	gateway.Stop()
	q.SendMany(t, count)
	q.Fail(t, count)
	awaitAdvisories(t, cluster.Bed, count)
	leader := cluster.Leader(t, "ORDERS", "")

	gateway.Restart()
	gatewaybed.Await(t, "capture to begin", func() int64 { return gateway.Counts(t, route).GetDead() }, func(dead int64) bool { return dead > 0 })
	cluster.Kill(leader)
	cluster.Leader(t, "ORDERS", "")

	gatewaybed.Await(t, "the work queue to be empty", func() uint64 {
		info, err := q.Stream.Info(t.Context())
		require.NoError(t, err)
		return info.State.Msgs
	}, func(left uint64) bool { return left == 0 })
	gateway.AwaitCounts(t, route, &dlqv1.Counts{Received: count, Dead: count})
	for _, letter := range gateway.AllLetters(t, route, nil) {
		require.NotEmpty(t, letter.GetMessage().GetText())
	}
}

func TestALeafsFailureLeavesTheHubsMessageAlone(t *testing.T) {
	t.Parallel()
	hub, leaf := natsbed.NewHubAndLeaf(t, "hub", "edge")
	onHub, onLeaf := hub.NewSource(t, natsbed.Spec{Stream: workQueue}), leaf.NewSource(t, natsbed.Spec{Stream: workQueue})
	gateway := serve(t, hub, onHub)
	hub.AwaitLink(t, leaf)
	onHub.Send(t, routebed.Text("healthy", "healthy"))
	onLeaf.Send(t, routebed.Text("failed", "failed"))
	onLeaf.Fail(t, 1)

	awaitAdvisories(t, hub, 1)
	require.Eventually(t, func() bool {
		stream, err := hub.JetStream().Stream(t.Context(), advisoryStream)
		return err == nil && stream.CachedInfo().State.Msgs == 0
	}, gatewaybed.Patience, 20*time.Millisecond, "the gateway did not take the advisory")
	require.Zero(t, gateway.Counts(t, route).GetReceived())
	assert.Equal(t, "healthy", onHub.Take(t, 1)[0].GetText())
}

func TestOriginalsAreFoundInARestoredStream(t *testing.T) {
	t.Parallel()
	bed := natsbed.New(t)
	q := bed.NewSource(t, natsbed.Spec{Stream: workQueue})
	gateway := serve(t, bed, q)
	gateway.Stop()
	q.Send(t, routebed.Text("1", "order"))
	q.Fail(t, 1)
	bed.Backup(t, "ORDERS")()

	gateway.Restart()
	gateway.AwaitCounts(t, route, &dlqv1.Counts{Received: 1, Dead: 1})
	assert.Equal(t, "order", gateway.AllLetters(t, route, nil)[0].GetMessage().GetText())
}

func TestFailuresAreRecordedWhileCaptureIsStopped(t *testing.T) {
	t.Parallel()
	for name, stopped := range map[string]struct{ routeKeys, topKeys string }{
		"paused":    {routeKeys: "capture: {paused: true}"},
		"disk full": {topKeys: "min_free_disk: 1000000GiB\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bed := natsbed.New(t)
			q := bed.NewSource(t, natsbed.Spec{})
			gateway := gatewaybed.Start(t, gatewaybed.Options{Config: stopped.topKeys + config(bed, q, stopped.routeKeys)})
			awaitAdvisories(t, bed, 0)
			q.SendMany(t, 3)
			q.Fail(t, 3)
			assert.Zero(t, gateway.Counts(t, route).GetReceived())

			gateway.WriteFile("dlq.yaml", config(bed, q, ""))
			gateway.Restart()
			gateway.AwaitCounts(t, route, &dlqv1.Counts{Received: 3, Dead: 3})
		})
	}
}

func TestFailuresAreCapturedUnderAccountLimits(t *testing.T) {
	t.Parallel()
	const count = 200
	for name, limits := range map[string]string{
		"max_bytes_required":  "max_bytes_required: true",
		"small account":       "max_bytes_required: true, max_file: 20MB, disk_max_stream_bytes: 5MB",
		"low max_ack_pending": "max_ack_pending: 10",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "nats.conf")
			text := "no_auth_user: shop\naccounts: {SHOP: {users: [{user: shop}], jetstream: {" + limits + "}}}"
			require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
			bed := natsbed.New(t, func(o *server.Options) { require.NoError(t, o.ProcessConfigFile(path)) })
			q := bed.NewSource(t, natsbed.Spec{
				Stream:   func(c *jetstream.StreamConfig) { c.MaxBytes = 1 << 20 },
				Consumer: func(c *jetstream.ConsumerConfig) { c.MaxAckPending = 10 },
			})
			gateway := serve(t, bed, q)
			q.SendMany(t, count)
			for range count / 10 {
				q.Terminate(t, 10)
			}
			gateway.AwaitCounts(t, route, &dlqv1.Counts{Received: count, Dead: count})
		})
	}
}

func TestLargeOriginalsDoNotCutTheConnection(t *testing.T) {
	t.Parallel()
	const count = 16
	bed := natsbed.New(t, func(o *server.Options) { o.MaxPayload = 8 << 20 })
	q := bed.NewSource(t, natsbed.Spec{})
	gateway := serve(t, bed, q)
	gateway.Stop()
	for i := range count {
		q.Send(t, routebed.Text(fmt.Sprint(i), strings.Repeat("x", 7_500_000)))
		q.Terminate(t, 1)
	}
	awaitAdvisories(t, bed, count)

	// On a slow link the answers pile up in the server, however fast the gateway reads.
	bed.Proxy().SetLatency(200 * time.Millisecond)
	gateway.WriteFile("dlq.yaml", strings.Replace(config(bed, q, ""), bed.URL(), "nats://"+bed.Proxy().Addr(), 1))
	gateway.Restart()
	gatewaybed.Await(t, "every original to be captured", func() int64 {
		require.Zero(t, bed.SlowConsumers(), "the server cut the connection")
		return gateway.Counts(t, route).GetDead()
	}, func(dead int64) bool { return dead == count })
}

func TestAWorkQueueOfDeadLettersIsDrainedDespiteItsConsumer(t *testing.T) {
	t.Parallel()
	bed := natsbed.New(t)
	q, dead := bed.NewSource(t, natsbed.Spec{}), bed.NewSource(t, natsbed.Spec{Stream: workQueue})
	dead.SendMany(t, 3)
	gateway := gatewaybed.Start(t, gatewaybed.Options{Config: config(bed, q, "dead_letters: ORDERS")})
	gateway.AwaitCounts(t, route, &dlqv1.Counts{Received: 3, Dead: 3})
}
