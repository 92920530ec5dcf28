package brokers_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/servicebusbed"
)

// The first release wrote these. Each has two dead letters of the queue "orders":
// order 1, which its consumer failed, and "ship it", from its transfer sub-queue.
const transferStore, transferExport = "testdata/transfer-v1.db.gz", "testdata/transfer-v1.jsonl"

func serveStoreIn(t *testing.T, bed *servicebusbed.Bed, dir string) gateway {
	config, err := yaml.Marshal(keys{
		"store": "sqlite:dlq.db", "lease": "2s", "brokers": keys{"main": brokerKeys(bed)},
		"routes": keys{orders: keys{"broker": "main", "source": "orders", "retention": keys{"dead": "forever"}}},
	})
	require.NoError(t, err)
	return gateway{gatewaybed.Start(t, gatewaybed.Options{Config: string(config), Dir: dir})}
}

func unpack(t *testing.T, from, to string) {
	packed, err := os.ReadFile(from)
	require.NoError(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	data, err := io.ReadAll(reader)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(to, data, 0o600))
}

func TestServiceBusTransferDeadLetterOfTheFirstReleaseNeedsADestination(t *testing.T) {
	for name, restore := range map[string]func(*testing.T, *servicebusbed.Bed) gateway{
		"store": func(t *testing.T, bed *servicebusbed.Bed) gateway {
			dir := t.TempDir()
			unpack(t, transferStore, filepath.Join(dir, "dlq.db"))
			return serveStoreIn(t, bed, dir)
		},
		"export": func(t *testing.T, bed *servicebusbed.Bed) gateway {
			g := serveStoreIn(t, bed, t.TempDir())
			command := exec.CommandContext(t.Context(), gatewaybed.Binary(t), "import", transferExport)
			command.Env = append(command.Environ(), "DLQ_SERVER="+g.URL)
			output, err := command.CombinedOutput()
			require.NoError(t, err, "%s", output)
			return g
		},
	} {
		t.Run(name, func(t *testing.T) {
			bed := serviceBus(t)
			q, shipping := bed.CreateQueue(t, "orders", admin.QueueProperties{}), bed.CreateQueue(t, "shipping", admin.QueueProperties{})
			g := restore(t, bed)
			g.RunReplay(t, &dlqv1.CreateReplayRequest{Route: orders, Filter: &dlqv1.Filter{Reason: []dlqv1.Reason{dlqv1.Reason_REASON_DELIVERY_LIMIT}}})
			assert.Equal(t, []string{bodyOf(order(1))}, bodies(q.Take(t, 1)))
			requireOnlySentWithADestination(t, g, q, shipping)
		})
	}
}
