// Package natsbed runs real NATS servers with JetStream: one inside the test
// binary, a hub with a leaf node, or a cluster of three processes.
package natsbed

import (
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	natsdriver "github.com/dlq-gateway/dlq/drivers/nats"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
)

const (
	// ackWait is short so that tests of a crash or a cut do not wait long.
	ackWait  = 3 * time.Second
	patience = time.Minute
)

// Bed is a server, a proxy in front of it, and a direct client.
type Bed struct {
	options *server.Options
	server  *server.Server
	// urls and proxies have an entry for each node.
	urls    []string
	proxies []*testbed.Proxy
	// replicas is for the streams of new queues.
	replicas int
	conn     *nats.Conn
	js       jetstream.JetStream
}

// New starts a server that stops with the test. If configure adds users, the
// bed's own client needs Options.NoAuthUser.
func New(t testing.TB, configure ...func(*server.Options)) *Bed {
	t.Helper()
	b := &Bed{options: &server.Options{
		Host: "127.0.0.1", Port: testbed.FreePort(t), JetStream: true, StoreDir: t.TempDir(), NoSigs: true, NoLog: true,
	}}
	for _, change := range configure {
		change(b.options)
	}
	b.start(t)
	t.Cleanup(b.stop)
	b.connect(t, b.server.Addr().String())
	return b
}

func (b *Bed) connect(t testing.TB, addrs ...string) {
	t.Helper()
	for _, addr := range addrs {
		b.urls, b.proxies = append(b.urls, "nats://"+addr), append(b.proxies, testbed.NewProxy(t, addr))
	}
	var err error
	b.conn, err = nats.Connect(b.URL(), nats.MaxReconnects(-1), nats.ReconnectWait(10*time.Millisecond), nats.Timeout(patience))
	require.NoError(t, err)
	t.Cleanup(b.conn.Close)
	b.js, err = jetstream.New(b.conn, jetstream.WithDefaultTimeout(patience))
	require.NoError(t, err)
}

func (b *Bed) start(t testing.TB) {
	t.Helper()
	// After a stop, a process that another test is starting can hold the old listener for a moment.
	for deadline := time.Now().Add(testbed.StartTimeout); ; b.stop() {
		var err error
		b.server, err = server.NewServer(b.options.Clone())
		require.NoError(t, err)
		b.server.Start()
		if b.server.ReadyForConnections(2 * time.Second) {
			return
		}
		require.True(t, time.Now().Before(deadline), "the NATS server did not start")
	}
}

func (b *Bed) stop() {
	b.server.Shutdown()
	b.server.WaitForShutdown()
}

// Restart stops the server and starts it on the same address and files.
func (b *Bed) Restart(t testing.TB) {
	t.Helper()
	before := b.conn.Stats().Reconnects
	b.stop()
	b.start(t)
	require.Eventually(t, func() bool { return b.conn.Stats().Reconnects > before && b.conn.IsConnected() }, patience, 10*time.Millisecond)
}

// URL reaches the server directly, so Cut does not affect it.
func (b *Bed) URL() string { return strings.Join(b.urls, ",") }

// JetStream is the bed's own client, which connects directly.
func (b *Bed) JetStream() jetstream.JetStream { return b.js }

// Clients counts the connections to the server, the bed's own included.
func (b *Bed) Clients() int { return b.server.NumClients() }

// SlowConsumers counts the connections that the server has cut for falling behind.
func (b *Bed) SlowConsumers() int64 { return b.server.NumSlowConsumers() }

// Proxy is the link that Settings points at. A cluster has one for each node, and this is the first.
func (b *Bed) Proxy() *testbed.Proxy { return b.proxies[0] }

// DropReplies discards what every node answers through its link, until restore is called.
func (b *Bed) DropReplies() (restore func()) { return b.breakLinks((*testbed.Proxy).DropReplies) }

func (b *Bed) breakLinks(breakLink func(*testbed.Proxy) func()) (restore func()) {
	var restores []func()
	for _, proxy := range b.proxies {
		restores = append(restores, breakLink(proxy))
	}
	return func() {
		for _, restore := range restores {
			restore()
		}
	}
}

// Driver implements drivertest.Harness.
func (b *Bed) Driver() drivers.Driver { return natsdriver.Driver() }

// Settings implements drivertest.Harness.
func (b *Bed) Settings() map[string]any {
	var urls []string
	for _, proxy := range b.proxies {
		urls = append(urls, "nats://"+proxy.Addr())
	}
	return map[string]any{"url": strings.Join(urls, ","), "ack_wait": ackWait.String()}
}

// Features implements drivertest.Harness.
func (b *Bed) Features() drivertest.Features {
	return drivertest.Features{
		Identity: true, Dedup: true, Reason: dlqv1.Reason_REASON_DELIVERY_LIMIT, Redelivery: ackWait,
		LargestBody: int(b.conn.MaxPayload()) - len("NATS/1.0\r\nNats-Msg-Id: big\r\n\r\n"),
	}
}

// Cut implements drivertest.Harness.
func (b *Bed) Cut() (restore func()) { return b.breakLinks((*testbed.Proxy).Cut) }

// NewQueue implements drivertest.Harness. The queue's failures are advisories,
// which are lost unless the gateway has begun to drain some route on this server.
func (b *Bed) NewQueue(t testing.TB) drivertest.Queue {
	t.Helper()
	return b.NewSource(t, Spec{})
}

// WithDeadLetterStreams returns the same server as a harness whose consumers
// write their own dead letters to a second stream.
func (b *Bed) WithDeadLetterStreams() drivertest.Harness { return streamHarness{b} }

type streamHarness struct{ *Bed }

func (h streamHarness) Features() drivertest.Features {
	features := h.Bed.Features()
	features.LargestBody -= drivers.Headroom // For the headers that describe the failure.
	return features
}

func (h streamHarness) NewQueue(t testing.TB) drivertest.Queue {
	t.Helper()
	return h.NewSource(t, Spec{DeadLetterStream: true})
}
