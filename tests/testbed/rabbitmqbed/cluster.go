package rabbitmqbed

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// clusterSize is the least number of nodes that can lose one.
const clusterSize = 3

// NewCluster starts three nodes that last until the test ends. A quorum queue has
// a member on each. It is heavy, so call testbed.Full first.
func NewCluster(t testing.TB, erlangArgs ...string) *Bed {
	t.Helper()
	// One scheduler each, and no busy waiting, since the nodes share a small machine.
	b := start(t, clusterSize, append([]string{"+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none"}, erlangArgs...))
	var members []struct{ Name string }
	b.get(t, "nodes", &members)
	require.Len(t, members, clusterSize, "the nodes did not form one cluster")
	return b
}

// Nodes is the number of nodes. They are numbered from 0.
func (b *Bed) Nodes() int { return len(b.nodes) }

// Kill ends a node as a crash would. The bed's own clients move to another.
func (b *Bed) Kill(node int) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	time.Sleep(time.Until(b.lastDeclared.Add(registryDelay)))
	b.down[node].Store(true)
	b.nodes[node].server.Kill()
	if b.connection != nil && b.connected == b.nodes[node] {
		b.connection = nil
	}
}

// Start brings a killed node back, on the same data and ports.
func (b *Bed) Start(t testing.TB, node int) {
	t.Helper()
	b.nodes[node].launch()
	require.NoError(t, b.nodes[node].awaitStart(t), "start RabbitMQ node %d", node)
	b.down[node].Store(false)
}

// Restart kills the first node, which may be the only one, and starts it again.
func (b *Bed) Restart(t testing.TB) {
	t.Helper()
	b.Kill(0)
	b.Start(t, 0)
}

// Leader returns the node that leads a quorum queue, or holds a classic one.
func (b *Bed) Leader(t testing.TB, queue string) int {
	t.Helper()
	var details struct{ Node string }
	b.get(t, "queues/%2F/"+url.PathEscape(queue)+"?disable_stats=true", &details)
	for i := range b.nodes {
		if details.Node == nodeName(i) {
			return i
		}
	}
	t.Fatalf("queue %s is on the unknown node %q", queue, details.Node)
	return 0
}
