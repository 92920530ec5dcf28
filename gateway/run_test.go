package gateway_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/dlq-gateway/dlq/drivers"
	natsdriver "github.com/dlq-gateway/dlq/drivers/nats"
	"github.com/dlq-gateway/dlq/gateway"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

func TestRunLeavesNoGoroutineAfterWorkAndAReload(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	defaults := gateway.Defaults{DataDir: t.TempDir(), NATSAddr: fmt.Sprint("127.0.0.1:", testbed.FreePort(t))}
	config, err := gateway.Default(defaults, []drivers.Driver{natsdriver.Driver()})
	require.NoError(t, err)

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	started, reload, ended := make(chan string, 1), make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- gateway.Run(ctx, config, gateway.Options{
			HTTP: "127.0.0.1:0", GRPC: "127.0.0.1:0", Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
			Reload: reload, Started: func(url, _ string) { started <- url },
		})
	}()
	var route string
	select {
	case url := <-started:
		route = url + "/v1/routes/default"
	case err := <-ended:
		t.Fatalf("Run ended before it served: %v", err)
	}
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	post := func(path, body string) string {
		response, err := client.Post(route+path, "application/json", strings.NewReader(body))
		require.NoError(t, err)
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, response.StatusCode, "%s", answer)
		return string(answer)
	}

	post("/failures", `{"message": {"text": "{\"order_id\": 1, \"amount\": 5}"}, "reason": "REASON_REJECTED"}`)
	reload <- struct{}{}
	post("/replays", `{"filter": {"all": true}}`)
	// The gateway stops while this message is leased.
	gatewaybed.Await(t, "the replayed message", func() string { return post("/messages:receive", `{"lease": "600s"}`) },
		func(answer string) bool { return strings.Contains(answer, "receipt") })

	stop()
	require.NoError(t, <-ended)
}
