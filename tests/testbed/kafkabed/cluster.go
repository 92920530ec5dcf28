package kafkabed

import (
	"fmt"
	"maps"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

// Version is the release of Apache Kafka that the bed runs.
const Version = "4.4.0"

// ClassPath has the broker and the Java client. It downloads them if need be.
func ClassPath(t testing.TB) string {
	t.Helper()
	return testbed.Maven(t, "kafka", "org.apache.kafka:kafka_2.13:"+Version, "org.slf4j:slf4j-simple:1.7.36")
}

// Options change a cluster.
type Options struct {
	// Nodes is the number of brokers, by default one. Each is also a KRaft controller.
	Nodes int
	// Properties replace or add to each broker's settings.
	Properties map[string]string
	// SecureProtocol adds a listener named SECURE with this protocol, such as SASL_SSL.
	// Its settings go in Properties.
	SecureProtocol string
}

// New starts one broker, which ends with the test.
func New(t testing.TB) *Bed {
	t.Helper()
	return Start(t, Options{})
}

// NewCluster starts three brokers, which end with the test. Topics have three
// replicas, and a write needs two.
func NewCluster(t testing.TB) *Bed {
	t.Helper()
	return Start(t, Options{Nodes: 3})
}

// Start starts a cluster that ends with the test, and waits until it serves groups.
func Start(t testing.TB, options Options) *Bed {
	t.Helper()
	classPath := ClassPath(t)
	b := &Bed{}
	for id := range max(options.Nodes, 1) {
		node := newNode(t, int32(id), classPath)
		b.Nodes, b.links = append(b.Nodes, node), append(b.links, node.Link)
	}
	for _, node := range b.Nodes {
		node.format(t, b.properties(node, options))
	}
	for _, node := range b.Nodes {
		node.launch()
	}
	for _, node := range b.Nodes {
		node.awaitStart(t)
	}
	b.connect(t, kgo.SeedBrokers(strings.Split(b.Bootstrap(), ",")...))
	// The first question about a group makes Kafka create its offsets topic.
	require.Eventually(t, func() bool {
		_, err := b.Admin.FetchOffsets(t.Context(), "warm-up")
		return err == nil
	}, patience, 100*time.Millisecond, "the cluster has no group coordinator")
	return b
}

// Bootstrap lists addresses that go around the links, as bootstrap.servers wants them.
func (b *Bed) Bootstrap() string {
	var addresses []string
	for _, node := range b.Nodes {
		addresses = append(addresses, node.Addr)
	}
	return strings.Join(addresses, ",")
}

// Leader waits until a partition has a leader that is running, and returns it.
func (b *Bed) Leader(t testing.TB, topic string, partition int32) *Node {
	t.Helper()
	var leader int32
	require.Eventually(t, func() bool {
		topics, err := b.Admin.ListTopics(t.Context(), topic)
		described, found := topics[topic].Partitions[partition]
		leader = described.Leader
		return err == nil && found && leader >= 0 && b.Nodes[leader].Running()
	}, patience, 100*time.Millisecond, "partition %d of %s has no leader", partition, topic)
	return b.Nodes[leader]
}

// AwaitInSync waits until every partition has all of its replicas in sync.
func (b *Bed) AwaitInSync(t testing.TB) {
	t.Helper()
	require.Eventually(t, func() bool {
		topics, err := b.Admin.ListTopicsWithInternal(t.Context())
		inSync := err == nil
		for _, topic := range topics {
			for _, partition := range topic.Partitions {
				inSync = inSync && len(partition.ISR) == len(partition.Replicas)
			}
		}
		return inSync
	}, patience, 200*time.Millisecond, "some replica stays out of sync")
}

// properties keep Kafka's defaults wherever a client could tell the difference. The
// rest saves CPU and waiting.
func (b *Bed) properties(node *Node, options Options) map[string]string {
	var voters []string
	for _, voter := range b.Nodes {
		voters = append(voters, fmt.Sprintf("%d@%s", voter.ID, voter.controller))
	}
	replicas, quorum := strconv.Itoa(len(b.Nodes)), strconv.Itoa(len(b.Nodes)/2+1)
	p := map[string]string{
		"process.roles":                  "broker,controller",
		"node.id":                        fmt.Sprint(node.ID),
		"log.dirs":                       filepath.Join(node.dir, "data"),
		"controller.quorum.voters":       strings.Join(voters, ","),
		"controller.listener.names":      "CONTROLLER",
		"inter.broker.listener.name":     "DIRECT",
		"listeners":                      fmt.Sprintf("DIRECT://%s,LINKED://%s,CONTROLLER://%s", node.Addr, node.linked, node.controller),
		"advertised.listeners":           fmt.Sprintf("DIRECT://%s,LINKED://%s", node.Addr, node.Link.Addr()),
		"listener.security.protocol.map": "DIRECT:PLAINTEXT,LINKED:PLAINTEXT,CONTROLLER:PLAINTEXT",

		"default.replication.factor":                       replicas,
		"min.insync.replicas":                              quorum,
		"offsets.topic.replication.factor":                 replicas,
		"offsets.topic.num.partitions":                     "1",
		"transaction.state.log.replication.factor":         replicas,
		"transaction.state.log.min.isr":                    quorum,
		"transaction.state.log.num.partitions":             "1",
		"share.coordinator.state.topic.replication.factor": replicas,
		"share.coordinator.state.topic.min.isr":            quorum,
		"share.coordinator.state.topic.num.partitions":     "1",

		"group.initial.rebalance.delay.ms": "0",
		"broker.heartbeat.interval.ms":     "1000",
		"broker.session.timeout.ms":        "6000",
		"log.cleaner.dedupe.buffer.size":   "2097152",
		"log.index.size.max.bytes":         "65536",
		"num.network.threads":              "1",
		"num.io.threads":                   "4",
	}
	if len(b.Nodes) == 1 {
		// A busy machine must not make the only broker look dead.
		p["broker.session.timeout.ms"] = "120000"
	}
	if options.SecureProtocol != "" {
		p["listeners"] += ",SECURE://" + node.SecureAddr
		p["advertised.listeners"] += ",SECURE://" + node.SecureAddr
		p["listener.security.protocol.map"] += ",SECURE:" + options.SecureProtocol
	}
	maps.Copy(p, options.Properties)
	return p
}
