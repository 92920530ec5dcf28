// Package rabbitmqbed runs a real RabbitMQ node for tests, with the management
// and shovel plugins.
package rabbitmqbed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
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

// Bed is one node. Its user is guest, with the password guest.
type Bed struct {
	// PKI signed the certificate of TLSURL and trusts its own client certificate.
	PKI testbed.PKI

	owner                             testing.TB
	script                            string
	environment                       []string
	amqpPort, tlsPort, managementPort int
	proxy                             *testbed.Proxy
	server                            *testbed.Process

	mutex        sync.Mutex
	connection   *amqp.Connection
	lastDeclared time.Time
}

// New starts a node that lasts until the test ends. erlangArgs reach settings
// that rabbitmq.conf has no key for.
func New(t testing.TB, erlangArgs ...string) *Bed {
	t.Helper()
	prefix, home := testbed.Conda(t, "rabbitmq", "rabbitmq-server=4.2"), t.TempDir()
	b := &Bed{
		PKI: testbed.Certificates(t), owner: t, script: filepath.Join(prefix, "lib", "rabbitmq", "sbin", "rabbitmq-server"),
		amqpPort: testbed.FreePort(t), tlsPort: testbed.FreePort(t), managementPort: testbed.FreePort(t),
	}
	write := func(name, content string) string {
		path := filepath.Join(home, name)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	epmdPort := strconv.Itoa(testbed.FreePort(t))
	b.environment = []string{
		"PATH=" + filepath.Join(prefix, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + home, "LANG=C.UTF-8", "ERL_CRASH_DUMP_SECONDS=0", "ERL_EPMD_PORT=" + epmdPort,
		"RABBITMQ_NODENAME=rabbit@localhost", "RABBITMQ_DIST_PORT=" + strconv.Itoa(testbed.FreePort(t)),
		"RABBITMQ_MNESIA_BASE=" + filepath.Join(home, "data"), "RABBITMQ_LOG_BASE=" + filepath.Join(home, "log"),
		"RABBITMQ_CONFIG_FILE=" + write("rabbitmq.conf", b.configuration()),
		"RABBITMQ_ENABLED_PLUGINS_FILE=" + write("plugins", "[rabbitmq_management,rabbitmq_shovel,rabbitmq_shovel_management].\n"),
		"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} " + strings.Join(erlangArgs, " "),
	}
	testbed.StartProcess(t, exec.Command(filepath.Join(prefix, "bin", "epmd"), "-address", "127.0.0.1", "-port", epmdPort))
	testbed.WaitForPort(t, "127.0.0.1:"+epmdPort)
	if err := b.start(t); err != nil {
		testbed.Unavailable(t, "RabbitMQ", err)
	}
	b.proxy = testbed.NewProxy(t, fmt.Sprintf("127.0.0.1:%d", b.amqpPort))
	return b
}

func (b *Bed) configuration() string {
	return fmt.Sprintf(`listeners.tcp.1 = 127.0.0.1:%d
listeners.ssl.1 = 127.0.0.1:%d
ssl_options.cacertfile = %s
ssl_options.certfile = %s
ssl_options.keyfile = %s
ssl_options.verify = verify_peer
ssl_options.fail_if_no_peer_cert = true
management.tcp.ip = 127.0.0.1
management.tcp.port = %d
max_message_size = %d
log.console = true
log.console.level = error
log.console.use_colors = off
log.file = false
`, b.amqpPort, b.tlsPort, b.PKI.CA, b.PKI.ServerCert, b.PKI.ServerKey, b.managementPort, maxMessageSize)
}

func (b *Bed) start(t testing.TB) error {
	t.Helper()
	command := exec.Command(b.script)
	command.Env = b.environment
	b.server = testbed.StartProcess(b.owner, command)
	for deadline := time.After(patience); !strings.Contains(b.server.Output(), "completed with"); {
		select {
		case <-b.server.Done():
			return fmt.Errorf("it ended while starting:\n%s", b.server.Output())
		case <-deadline:
			return fmt.Errorf("it did not start:\n%s", b.server.Output())
		case <-time.After(50 * time.Millisecond):
		}
	}
	testbed.WaitForPort(t, fmt.Sprintf("127.0.0.1:%d", b.amqpPort))
	return nil
}

// Restart kills the node, as a crash would, and starts it on the same data and ports.
func (b *Bed) Restart(t testing.TB) {
	t.Helper()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	time.Sleep(time.Until(b.lastDeclared.Add(registryDelay)))
	b.server.Kill()
	b.connection = nil
	require.NoError(t, b.start(t), "restart RabbitMQ")
}

// URL reaches the node directly, past the link that Cut breaks.
func (b *Bed) URL() string { return fmt.Sprintf("amqp://guest:guest@127.0.0.1:%d/", b.amqpPort) }

// TLSURL reaches the node directly, and needs a client certificate.
func (b *Bed) TLSURL() string { return fmt.Sprintf("amqps://guest:guest@127.0.0.1:%d/", b.tlsPort) }

// ManagementURL is the root of the management plugin, with credentials.
func (b *Bed) ManagementURL() string {
	return fmt.Sprintf("http://guest:guest@127.0.0.1:%d", b.managementPort)
}

// Channel opens a channel on the bed's own connection. The caller closes it.
func (b *Bed) Channel(t testing.TB) *amqp.Channel {
	t.Helper()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.connection == nil || b.connection.IsClosed() {
		connection, err := amqp.Dial(b.URL())
		require.NoError(t, err)
		b.connection = connection
	}
	channel, err := b.connection.Channel()
	require.NoError(t, err)
	return channel
}

// Driver implements drivertest.Harness.
func (b *Bed) Driver() drivers.Driver { return rabbitmq.Driver() }

// Settings implements drivertest.Harness.
func (b *Bed) Settings() map[string]any {
	return map[string]any{"url": "amqp://guest:guest@" + b.proxy.Addr() + "/", "management": b.ManagementURL()}
}

// Features implements drivertest.Harness.
func (b *Bed) Features() drivertest.Features {
	return drivertest.Features{Reason: dlqv1.Reason_REASON_REJECTED, LargestBody: maxMessageSize, Redelivery: 5 * time.Second}
}

// Cut implements drivertest.Harness.
func (b *Bed) Cut() (restore func()) { return b.proxy.Cut() }

// DropReplies lets the driver's messages arrive and loses their confirmations.
func (b *Bed) DropReplies() (restore func()) { return b.proxy.DropReplies() }
