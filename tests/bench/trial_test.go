package bench

import (
	"fmt"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

const (
	route = "orders"
	// patience is how long work may stand still. Slow work is not a failure.
	patience     = 2 * time.Minute
	pollInterval = 20 * time.Millisecond
)

// trial is one run of one workload on one store, with servers of its own.
type trial struct {
	*testing.T
	suite   *suite
	store   string
	first   bool
	samples samples
	url     string
	// settings are more lines for the top of the configuration.
	settings string
	gateway  *gatewaybed.Gateway
}

func (tr *trial) record(metric string, value float64) {
	tr.Logf("%s: %.1f", metric, value)
	tr.samples[metric] = append(tr.samples[metric], value)
}

// rate records how many of n messages a second work gets through. It first
// clears away the dirty pages and garbage of the setup.
func (tr *trial) rate(metric string, n int, work func()) {
	syscall.Sync()
	runtime.GC()
	start := time.Now()
	work()
	tr.record(metric, float64(n)/time.Since(start).Seconds())
}

// gatewayRate is rate for work that the gateway does, which can be profiled.
func (tr *trial) gatewayRate(metric string, n int, work func()) {
	tr.profiled(metric, func() { tr.rate(metric, n, work) })
}

// rateFromStart is gatewayRate for work that begins by starting the gateway's process.
func (tr *trial) rateFromStart(metric string, n int, config string, work func()) {
	tr.rate(metric, n, func() {
		tr.start(config)
		tr.profiled(metric, work)
	})
}

// storeURL creates the trial's store when first called.
func (tr *trial) storeURL() string {
	switch {
	case tr.url != "":
	case tr.store == "postgres":
		tr.url = pgbed.Start(tr).NewDatabase(tr)
	default:
		tr.url = "sqlite:dlq.db"
	}
	return tr.url
}

// config is a file with one broker and these routes, each a line of YAML.
func (tr *trial) config(driver, url, routes string) string {
	return tr.settings + fmt.Sprintf(`store: %q
brokers:
  main: {driver: %s, url: %q}
defaults: {broker: main, replay: {rate: unlimited}}
routes:
%s`, tr.storeURL(), driver, url, routes)
}

// routeConfig is a file whose only route has these keys.
func (tr *trial) routeConfig(driver, url, keys string) string {
	return tr.config(driver, url, fmt.Sprintf("  %s: {%s}\n", route, keys))
}

func (tr *trial) start(config string) {
	tr.gateway = gatewaybed.Start(tr, gatewaybed.Options{Config: config, Files: map[string]string{schemaFile: orderSchema}})
}

// await polls until progress reaches the goal, and fails if it stands still or passes it.
func (tr *trial) await(what string, goal int, progress func() int) {
	tr.Helper()
	tr.awaitEvery(pollInterval, what, goal, progress)
}

func (tr *trial) awaitEvery(interval time.Duration, what string, goal int, progress func() int) {
	tr.Helper()
	last, moved := -1, time.Now()
	for {
		now := progress()
		require.LessOrEqual(tr, now, goal, what)
		if now == goal {
			return
		}
		if now != last {
			last, moved = now, time.Now()
		}
		require.Less(tr, time.Since(moved), patience, "%s: stuck at %d of %d", what, now, goal)
		time.Sleep(interval)
	}
}

// parallel calls do for 0 to n-1, from a number of callers at once.
func (tr *trial) parallel(callers, n int, do func(i int) error) {
	tr.Helper()
	var group errgroup.Group
	for caller := range callers {
		group.Go(func() error {
			for i := caller; i < n; i += callers {
				if err := do(i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(tr, group.Wait())
}

func (tr *trial) counts() *dlqv1.Counts {
	response, err := tr.gateway.Routes.GetRoute(tr.Context(), &dlqv1.GetRouteRequest{Route: route})
	require.NoError(tr, err)
	return response.GetRoute().GetCounts()
}

func (tr *trial) awaitDead(n int) {
	tr.await("letters received", n, func() int { return int(tr.counts().GetReceived()) })
	require.EqualValues(tr, n, tr.counts().GetDead(), "dead letters")
}

// replayAll sends every letter, which must be n, and waits for the job to end.
func (tr *trial) replayAll(n int) {
	created, err := tr.gateway.Replays.CreateReplay(tr.Context(), &dlqv1.CreateReplayRequest{Route: route, Filter: &dlqv1.Filter{All: true}})
	require.NoError(tr, err)
	job := created.GetReplay()
	tr.await("letters replayed", n, func() int {
		response, err := tr.gateway.Replays.GetReplay(tr.Context(), &dlqv1.GetReplayRequest{Id: job.GetId()})
		require.NoError(tr, err)
		job = response.GetReplay()
		return n - int(job.GetCounts().GetPending())
	})
	require.EqualValues(tr, n, job.GetCounts().GetSent(), "%v", job)
	require.EqualValues(tr, n, tr.counts().GetSent(), "sent letters")
}
