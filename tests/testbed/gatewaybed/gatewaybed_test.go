package gatewaybed_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

func TestFilesAndClientsOutliveAKill(t *testing.T) {
	g := gatewaybed.Start(t, gatewaybed.Options{})
	var reported dlqv1.ReportFailureResponse
	g.Call(http.MethodPost, "/v1/routes/default/failures", `{"message": {"text": "{"}}`, &reported)
	first := g.Pid()
	g.Kill()
	g.Restart()
	require.NotEqual(t, first, g.Pid())
	_, err := g.Letters.GetLetter(t.Context(), &dlqv1.GetLetterRequest{Id: reported.GetVerdict().GetLetterId()})
	require.NoError(t, err)
	g.Stop()
}

func TestReload(t *testing.T) {
	brokers := "brokers: {main: {driver: nats, url: '" + natsbed.New(t).URL() + "'}}\n"
	g := gatewaybed.Start(t, gatewaybed.Options{Config: brokers})
	g.Reload(brokers + "routes: {added: {broker: main, source: A/b}}")
	require.Eventually(t, func() bool {
		status, _, _ := g.Try(http.MethodGet, "/v1/routes/added", "")
		return status == http.StatusOK
	}, testbed.StartTimeout, 20*time.Millisecond)
}
