package rabbitmqbed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

// node is one server process, with data and ports that outlive it.
type node struct {
	owner                             testing.TB
	script                            string
	environment                       []string
	amqpPort, tlsPort, managementPort int
	proxy                             *testbed.Proxy
	server                            *testbed.Process
}

// site is what the nodes of a bed share.
type site struct {
	prefix     string
	epmdPort   string
	pki        testbed.PKI
	size       int
	erlangArgs []string
}

func nodeName(i int) string { return fmt.Sprintf("rabbit%d@localhost", i) }

func (s site) newNode(t testing.TB, i int) *node {
	t.Helper()
	home := t.TempDir()
	n := &node{
		owner: t, script: filepath.Join(s.prefix, "lib", "rabbitmq", "sbin", "rabbitmq-server"),
		amqpPort: testbed.FreePort(t), tlsPort: testbed.FreePort(t), managementPort: testbed.FreePort(t),
	}
	write := func(name, content string) string {
		path := filepath.Join(home, name)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	write(".erlang.cookie", "testbed"+s.epmdPort)
	n.environment = []string{
		"PATH=" + filepath.Join(s.prefix, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + home, "LANG=C.UTF-8", "ERL_CRASH_DUMP_SECONDS=0", "ERL_EPMD_PORT=" + s.epmdPort,
		"RABBITMQ_NODENAME=" + nodeName(i), "RABBITMQ_DIST_PORT=" + strconv.Itoa(testbed.FreePort(t)),
		"RABBITMQ_MNESIA_BASE=" + filepath.Join(home, "data"), "RABBITMQ_LOG_BASE=" + filepath.Join(home, "log"),
		"RABBITMQ_CONFIG_FILE=" + write("rabbitmq.conf", s.configuration(n)),
		"RABBITMQ_ENABLED_PLUGINS_FILE=" + write("plugins", "[rabbitmq_management,rabbitmq_shovel,rabbitmq_shovel_management].\n"),
		// The helper processes that look for peers must stay on loopback too.
		"ERL_AFLAGS=-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
		"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=" + strings.Join(s.erlangArgs, " "),
	}
	n.proxy = testbed.NewProxy(t, n.address())
	return n
}

func (s site) configuration(n *node) string {
	text := fmt.Sprintf(`listeners.tcp.1 = 127.0.0.1:%d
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
`, n.amqpPort, n.tlsPort, s.pki.CA, s.pki.ServerCert, s.pki.ServerKey, n.managementPort, maxMessageSize)
	if s.size == 1 {
		return text
	}
	text += "cluster_formation.peer_discovery_backend = classic_config\n"
	for i := range s.size {
		text += fmt.Sprintf("cluster_formation.classic_config.nodes.%d = %s\n", i+1, nodeName(i))
	}
	return text
}

func (n *node) address() string { return fmt.Sprintf("127.0.0.1:%d", n.amqpPort) }

func (n *node) url() string { return "amqp://guest:guest@" + n.address() + "/" }

func (n *node) managementURL() string {
	return fmt.Sprintf("http://guest:guest@127.0.0.1:%d", n.managementPort)
}

func (n *node) launch() {
	command := exec.Command(n.script)
	command.Env = n.environment
	n.server = testbed.StartProcess(n.owner, command)
}

func (n *node) awaitStart(t testing.TB) error {
	t.Helper()
	for deadline := time.After(patience); !strings.Contains(n.server.Output(), "completed with"); {
		select {
		case <-n.server.Done():
			return fmt.Errorf("it ended while starting:\n%s", n.server.Output())
		case <-deadline:
			return fmt.Errorf("it did not start:\n%s", n.server.Output())
		case <-time.After(50 * time.Millisecond):
		}
	}
	testbed.WaitForPort(t, n.address())
	return nil
}
