package kafkabed

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

const (
	clusterID = "ZGxxLWdhdGV3YXktYmVkMQ"
	// startedLine is what a broker logs once it takes requests.
	startedLine = "Kafka Server started"
)

// logging keeps warnings, and the line that says that the broker has started.
var logging = []string{
	"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
	"-Dorg.slf4j.simpleLogger.showDateTime=true",
	"-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
}

// Node is one broker.
type Node struct {
	// ID is the node's id, and its index in Bed.Nodes.
	ID int32
	// Addr goes around Link.
	Addr string
	// SecureAddr is the listener that Options.SecureProtocol adds.
	SecureAddr string
	// Link carries the driver's connections to this broker.
	Link *testbed.Proxy

	// owner is the test that started the cluster. A restarted broker lives as long.
	owner              testing.TB
	dir, classPath     string
	linked, controller string
	process            atomic.Pointer[testbed.Process]
}

func newNode(t testing.TB, id int32, classPath string) *Node {
	t.Helper()
	address := func() string { return fmt.Sprint("127.0.0.1:", testbed.FreePort(t)) }
	n := &Node{
		ID: id, Addr: address(), SecureAddr: address(),
		owner: t, dir: t.TempDir(), classPath: classPath, linked: address(), controller: address(),
	}
	n.Link = testbed.NewProxy(t, n.linked)
	return n
}

func (n *Node) propertiesFile() string { return filepath.Join(n.dir, "server.properties") }

// format writes the node's settings and prepares its disk. Version 2 of share groups
// gives them dead-letter topics.
func (n *Node) format(t testing.TB, properties map[string]string) {
	t.Helper()
	var text strings.Builder
	for key, value := range properties {
		fmt.Fprintf(&text, "%s=%s\n", key, value)
	}
	require.NoError(t, os.WriteFile(n.propertiesFile(), []byte(text.String()), 0o600))
	output, err := testbed.Java(t, n.classPath, append(logging, "kafka.tools.StorageTool", "format",
		"--config", n.propertiesFile(), "--cluster-id", clusterID, "--feature", "share.version=2")...).CombinedOutput()
	if err != nil {
		testbed.Unavailable(t, "kafka", fmt.Errorf("format its storage: %w\n%s", err, output))
	}
}

func (n *Node) launch() {
	cmd := testbed.Java(n.owner, n.classPath, append(logging, "-Xmx512m", "-Xmn128m", "-Djava.io.tmpdir="+n.dir, "kafka.Kafka", n.propertiesFile())...)
	n.process.Store(testbed.StartProcess(n.owner, cmd))
}

func (n *Node) awaitStart(t testing.TB) {
	t.Helper()
	require.Eventually(t, func() bool {
		return !n.Running() || strings.Contains(n.Process().Output(), startedLine)
	}, 2*testbed.StartTimeout, 50*time.Millisecond, "broker %d does not start", n.ID)
	require.True(t, n.Running(), "broker %d ended:\n%s", n.ID, n.Process().Output())
}

// Process returns the broker's latest JVM, for tests that send it signals.
func (n *Node) Process() *testbed.Process { return n.process.Load() }

// Running says whether the broker's JVM is alive.
func (n *Node) Running() bool {
	select {
	case <-n.Process().Done():
		return false
	default:
		return true
	}
}

// Kill ends the broker with SIGKILL. It is safe to call twice.
func (n *Node) Kill() { n.Process().Kill() }

// Restart kills the broker if it is running, starts it on the same disk and ports, and
// waits until it takes requests. Most of the cluster's other nodes must be running.
func (n *Node) Restart(t testing.TB) {
	t.Helper()
	n.Kill()
	n.launch()
	n.awaitStart(t)
}

// awaitTopic waits until this broker knows a new topic. Kafka confirms a topic before that.
func (n *Node) awaitTopic(t testing.TB, client *kgo.Client, name string, id [16]byte) {
	t.Helper()
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &name}}
	require.Eventually(t, func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		response, err := request.RequestWith(ctx, client.Broker(int(n.ID)))
		return !n.Running() || err == nil && response.Topics[0].TopicID == id
	}, patience, 20*time.Millisecond, "broker %d does not learn of topic %s", n.ID, name)
}
