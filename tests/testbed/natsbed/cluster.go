package natsbed

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

// Nodes is the size of a cluster, and the number of replicas of its queues.
const Nodes = 3

// nodeConfigVariable turns a copy of the test binary into a NATS server. A node must
// be a process to be killed, and this way there is nothing to download or build.
const nodeConfigVariable = "DLQ_NATSBED_NODE"

func init() {
	path := os.Getenv(nodeConfigVariable)
	if path == "" {
		return
	}
	options, err := server.ProcessConfigFile(path)
	if err != nil {
		server.PrintAndDie(err.Error())
	}
	node, err := server.NewServer(options)
	if err != nil {
		server.PrintAndDie(err.Error())
	}
	node.ConfigureLogger()
	node.Start()
	node.WaitForShutdown()
	os.Exit(0)
}

// Cluster is a bed of three server processes. Restart, Clients and
// SlowConsumers are for single servers only.
type Cluster struct {
	*Bed
	configs   []string
	processes []*testbed.Process
}

// NewCluster starts a cluster that stops with the test.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	c := &Cluster{Bed: &Bed{replicas: Nodes}, processes: make([]*testbed.Process, Nodes)}
	var addrs, routes []string
	for range Nodes {
		addrs = append(addrs, fmt.Sprintf("127.0.0.1:%d", testbed.FreePort(t)))
		routes = append(routes, fmt.Sprintf("127.0.0.1:%d", testbed.FreePort(t)))
	}
	for i := range Nodes {
		dir := t.TempDir()
		c.configs = append(c.configs, filepath.Join(dir, "nats.conf"))
		require.NoError(t, os.WriteFile(c.configs[i], fmt.Appendf(nil, `
server_name: %s
listen: %q
jetstream: {store_dir: %q}
cluster: {name: bed, listen: %q, no_advertise: true, routes: ["nats://%s"]}
`, nodeName(i), addrs[i], dir, routes[i], strings.Join(routes, `", "nats://`)), 0o600))
		c.Start(t, i)
	}
	for _, addr := range addrs {
		testbed.WaitForPort(t, addr)
	}
	c.connect(t, addrs...)
	// The cluster is ready once it can place a stream on every node.
	c.eventually(t, "the cluster did not form", func(ctx context.Context) bool {
		_, err := c.js.CreateStream(ctx, jetstream.StreamConfig{Name: "READY", Replicas: Nodes})
		return err == nil
	})
	require.NoError(t, c.js.DeleteStream(t.Context(), "READY"))
	return c
}

func nodeName(node int) string { return fmt.Sprint("node", node) }

// Start runs a node that is down, on its address and files. It does not wait.
func (c *Cluster) Start(t testing.TB, node int) {
	t.Helper()
	binary, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command(binary)
	cmd.Env = append(os.Environ(), nodeConfigVariable+"="+c.configs[node])
	c.processes[node] = testbed.StartProcess(t, cmd)
}

// Kill ends a node with SIGKILL.
func (c *Cluster) Kill(node int) { c.processes[node].Kill() }

// NodeURL reaches one node directly.
func (c *Cluster) NodeURL(node int) string { return c.urls[node] }

// Leader returns the node that leads a stream, or one of its consumers if named.
func (c *Cluster) Leader(t testing.TB, stream, consumer string) (node int) {
	t.Helper()
	c.eventually(t, "no leader was elected", func(ctx context.Context) bool {
		cluster, err := c.clusterOf(ctx, stream, consumer)
		if err != nil || cluster == nil {
			return false
		}
		_, err = fmt.Sscanf(cluster.Leader, "node%d", &node)
		return err == nil
	})
	return node
}

func (c *Cluster) clusterOf(ctx context.Context, stream, consumer string) (*jetstream.ClusterInfo, error) {
	if consumer == "" {
		found, err := c.js.Stream(ctx, stream)
		if err != nil {
			return nil, err
		}
		return found.CachedInfo().Cluster, nil
	}
	found, err := c.js.Consumer(ctx, stream, consumer)
	if err != nil {
		return nil, err
	}
	return found.CachedInfo().Cluster, nil
}

// AwaitReplicas waits until each of these streams has a leader and every replica is up to date.
func (c *Cluster) AwaitReplicas(t testing.TB, streams ...string) {
	t.Helper()
	for _, stream := range streams {
		c.eventually(t, "the replicas of "+stream+" did not catch up", func(ctx context.Context) bool {
			cluster, err := c.clusterOf(ctx, stream, "")
			return err == nil && cluster != nil && cluster.Leader != "" && len(cluster.Replicas) == Nodes-1 &&
				!slices.ContainsFunc(cluster.Replicas, func(peer *jetstream.PeerInfo) bool { return !peer.Current || peer.Offline })
		})
	}
}

// eventually gives each try a short time, because a cluster with no leader does not answer.
func (c *Cluster) eventually(t testing.TB, failure string, try func(context.Context) bool) {
	t.Helper()
	require.Eventually(t, func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		return try(ctx)
	}, testbed.StartTimeout, 50*time.Millisecond, failure)
}
