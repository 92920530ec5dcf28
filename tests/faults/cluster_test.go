package faults

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

// clusterNodes is the size of every cluster.
const clusterNodes = 3

var clusters = map[string]func(*testing.T) broker{
	"nats": startNATSCluster, "rabbitmq": startRabbitMQCluster, "kafka": startKafkaCluster,
}

// clusterQuotas strike on either store. A full piece has 85 faults with its store's own.
var clusterQuotas = []quota{{killNode, 1, 2}, {killSourceLeader, 1, 3}, {killDeadLetterLeader, 1, 3}, {cutBroker, 1, 14}, {loseConfirms, 1, 19}}

var stores = map[string]struct {
	replicas int
	quotas   []quota
}{
	"sqlite": {0, []quota{{kill, 1, 28}, {freeze, 1, 4}, {fillDisk, 0, 7}, {killFull, 1, 5}}},
	"postgres": {3, []quota{
		{kill, 1, 18}, {freeze, 1, 6}, {restartPostgres, 0, 4}, {cutStore, 0, 6}, {loseCommits, 1, 6}, {killCutOff, 1, 4},
	}},
}

// TestCluster runs one piece: one broker's cluster, on one store, with one seed.
// With no broker named, it runs a short piece for each.
func TestCluster(t *testing.T) {
	name, store := os.Getenv("DLQ_FAULTS_BROKER"), cmp.Or(os.Getenv("DLQ_FAULTS_STORE"), "sqlite")
	require.Contains(t, stores, store, "DLQ_FAULTS_STORE")
	full, seed := readSettings(t)
	names := []string{name}
	if name == "" {
		testbed.Full(t)
		names, full = slices.Sorted(maps.Keys(clusters)), false
	}
	for _, name := range names {
		require.Contains(t, clusters, name, "DLQ_FAULTS_BROKER")
		t.Run(name+"/"+store, func(t *testing.T) {
			s := setup{replicas: stores[store].replicas, brokers: []func(*testing.T) broker{clusters[name]}}
			survive(t, s, slices.Concat(clusterQuotas, stores[store].quotas), full, seed)
		})
	}
}
