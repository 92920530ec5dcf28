// Package rabbitmqbed runs real RabbitMQ for tests, as one node or three, with the
// management and shovel plugins.
package rabbitmqbed

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/drivers/rabbitmq"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
)

const (
	// maxMessageSize is far below the default of 16 MiB, to keep tests of it quick.
	maxMessageSize = 256 << 10
	// registryDelay outlasts the timer on which the node saves its list of quorum
	// queues, which gives no signal. A queue missing from it never recovers.
	registryDelay = 3 * time.Second
	patience      = 3 * time.Minute
)

// Bed is one node or a cluster. Its user is guest, with the password guest.
type Bed struct {
	// PKI signed the certificate of TLSURL and trusts its own client certificate.
	PKI testbed.PKI

	nodes []*node
	down  []atomic.Bool

	mutex        sync.Mutex
	connection   *amqp.Connection
	connected    *node
	lastDeclared time.Time
}

// New starts a node that lasts until the test ends. erlangArgs reach settings
// that rabbitmq.conf has no key for.
func New(t testing.TB, erlangArgs ...string) *Bed {
	t.Helper()
	return start(t, 1, erlangArgs)
}

func start(t testing.TB, size int, erlangArgs []string) *Bed {
	t.Helper()
	s := site{
		prefix: testbed.Conda(t, "rabbitmq", "rabbitmq-server=4.2"), epmdPort: strconv.Itoa(testbed.FreePort(t)),
		pki: testbed.Certificates(t), size: size, erlangArgs: erlangArgs,
	}
	testbed.StartProcess(t, exec.Command(filepath.Join(s.prefix, "bin", "epmd"), "-address", "127.0.0.1", "-port", s.epmdPort))
	testbed.WaitForPort(t, "127.0.0.1:"+s.epmdPort)
	b := &Bed{PKI: s.pki, down: make([]atomic.Bool, size)}
	for i := range size {
		b.nodes = append(b.nodes, s.newNode(t, i))
		b.nodes[i].launch()
	}
	for _, n := range b.nodes {
		if err := n.awaitStart(t); err != nil {
			testbed.Unavailable(t, "RabbitMQ", err)
		}
	}
	return b
}

// running returns the first node that is up, or else the first.
func (b *Bed) running() *node {
	for i, n := range b.nodes {
		if !b.down[i].Load() {
			return n
		}
	}
	return b.nodes[0]
}

// URL reaches a running node directly, past the link that Cut breaks. On a cluster,
// ask again after a Kill.
func (b *Bed) URL() string { return b.running().url() }

// TLSURL reaches a running node directly, and needs a client certificate.
func (b *Bed) TLSURL() string {
	return fmt.Sprintf("amqps://guest:guest@127.0.0.1:%d/", b.running().tlsPort)
}

// ManagementURL is the root of a running node's management plugin, with credentials.
func (b *Bed) ManagementURL() string { return b.running().managementURL() }

// Channel opens a channel on the bed's own connection. The caller closes it.
func (b *Bed) Channel(t testing.TB) *amqp.Channel {
	t.Helper()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.connection == nil || b.connection.IsClosed() {
		b.connected = b.running()
		connection, err := amqp.Dial(b.connected.url())
		require.NoError(t, err)
		b.connection = connection
	}
	channel, err := b.connection.Channel()
	require.NoError(t, err)
	return channel
}

// Driver implements drivertest.Harness.
func (b *Bed) Driver() drivers.Driver { return rabbitmq.Driver() }

// Settings implements drivertest.Harness. They name every node, in order.
func (b *Bed) Settings() map[string]any {
	var urls, management []string
	for _, n := range b.nodes {
		urls, management = append(urls, "amqp://guest:guest@"+n.proxy.Addr()+"/"), append(management, n.managementURL())
	}
	return map[string]any{"url": strings.Join(urls, ","), "management": strings.Join(management, ",")}
}

// Features implements drivertest.Harness.
func (b *Bed) Features() drivertest.Features {
	return drivertest.Features{Reason: dlqv1.Reason_REASON_REJECTED, LargestBody: maxMessageSize, Redelivery: 5 * time.Second}
}

// Cut implements drivertest.Harness.
func (b *Bed) Cut() (restore func()) { return b.breakLinks((*testbed.Proxy).Cut) }

// DropReplies lets the driver's messages arrive and loses their confirmations.
func (b *Bed) DropReplies() (restore func()) { return b.breakLinks((*testbed.Proxy).DropReplies) }

func (b *Bed) breakLinks(breakOne func(*testbed.Proxy) (restore func())) (restore func()) {
	var restores []func()
	for _, n := range b.nodes {
		restores = append(restores, breakOne(n.proxy))
	}
	return func() {
		for _, restore := range restores {
			restore()
		}
	}
}

// SetLatency adds to every AMQP round trip of the driver.
func (b *Bed) SetLatency(roundTrip time.Duration) {
	for _, n := range b.nodes {
		n.proxy.SetLatency(roundTrip)
	}
}
