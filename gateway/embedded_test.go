package gateway

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/tests/testbed"
)

func TestEmbeddedServerSyncsBeforeItConfirms(t *testing.T) {
	broker := config.Broker{Embedded: t.TempDir()}
	broker.Config.URL = fmt.Sprintf("nats://127.0.0.1:%d", testbed.FreePort(t))
	embedded, err := listenEmbedded(broker)
	require.NoError(t, err)
	defer embedded.WaitForShutdown()
	defer embedded.Shutdown()
	assert.True(t, embedded.JetStreamConfig().SyncAlways)
}
