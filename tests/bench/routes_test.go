package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	routeCount = 300
	// idleWindow spans the interval at which an idle route renews its pull.
	idleWindow = 30 * time.Second
)

// routes starts a gateway on an empty store, with a stream and a consumer for each route.
func (s *suite) routes(t *testing.T) {
	s.each(t, s.runs, func(tr *trial) {
		server := tr.startNATS()
		var routes strings.Builder
		for i := range routeCount {
			server.source(fmt.Sprintf("TEAM%d", i), fmt.Sprintf("team%d.created", i))
			fmt.Fprintf(&routes, "  team%d: {source: TEAM%[1]d/billing, alerts: {depth: 100, age: 5m}}\n", i)
		}
		config := tr.config("nats", server.URL(), routes.String())

		start := time.Now()
		tr.start(config)
		tr.awaitHealthy(routeCount)
		tr.record("routes.start", time.Since(start).Seconds())

		if tr.first {
			tr.profiled("routes.idle", tr.idle)
			tr.awaitHealthy(routeCount)
		}
	})
}

func (tr *trial) idle() {
	peakMemory, used, start := tr.watchMemory(), tr.cpuSeconds(), time.Now()
	time.Sleep(idleWindow)
	tr.record("routes.cpu", 100*(tr.cpuSeconds()-used)/time.Since(start).Seconds())
	tr.record("routes.memory", peakMemory())
}

func (tr *trial) awaitHealthy(n int) {
	tr.await("healthy routes", n, func() (healthy int) {
		response, err := tr.gateway.Routes.ListRoutes(tr.Context(), &dlqv1.ListRoutesRequest{})
		require.NoError(tr, err)
		for _, route := range response.GetRoutes() {
			if route.GetHealth().GetState() == dlqv1.HealthState_HEALTH_STATE_OK {
				healthy++
			}
		}
		return healthy
	})
}
