package alert

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/capture"
	"github.com/dlq-gateway/dlq/gateway/internal/health"
	"github.com/dlq-gateway/dlq/gateway/internal/healthy"
	"github.com/dlq-gateway/dlq/gateway/internal/routetest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

func TestNewGroupFiresOnceAndReachesTheWebhook(t *testing.T) {
	deliveries := make(chan string, 10)
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { deliveries <- r.Header.Get("Dlq-Delivery") }))
	defer webhook.Close()
	bed := routetest.New(t)
	table := bed.Configure("orders: {source: %s, alerts: {webhook: %q}}", bed.NATS.NewSource(t, natsbed.Spec{}).Route().Source, webhook.URL)
	require.Equal(t, time.Hour, table.Named("orders").Alerts.Age)
	drains := capture.New(bed.Store, bed.Intake, budget.New(64<<20).Capture, bed.Log)
	watcher := NewWatcher(bed.Store, health.New(health.Options{Store: bed.Store, Drains: drains, Log: bed.Log}), bed.Log)

	ctx, stop := context.WithCancel(t.Context())
	var calling sync.WaitGroup
	defer calling.Wait()
	defer stop()
	calling.Go(func() { CallWebhooks(ctx, bed.Store, bed.Routes, &healthy.Samples{}, bed.Log) })
	for _, message := range routetest.Messages(2, "{}") {
		_, err := bed.Intake.Report(ctx, table.Named("orders"), []*dlqv1.Failure{{Message: message, Reason: dlqv1.Reason_REASON_REJECTED}})
		require.NoError(t, err)
		require.NoError(t, watcher.Evaluate(ctx, table))
	}

	firing, err := bed.Store.Alerts(ctx)
	require.NoError(t, err)
	require.Len(t, firing, 1)
	require.Equal(t, dlqv1.AlertKind_ALERT_KIND_NEW_GROUP, firing[0].Kind)
	require.Equal(t, Describe(table.Named("orders"), firing[0]).GetId()+"-firing", <-deliveries)
}
