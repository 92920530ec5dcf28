package retries

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

// outageSize is the fewest returns that start an outage.
const outageSize = 50

func always(outcome dlqv1.Reason) func(*dlqv1.Message) dlqv1.Reason {
	return func(*dlqv1.Message) dlqv1.Reason { return outcome }
}

// startOutage fails the first retry of each letter, after the consumer has worked
// on it for a while. That leaves each on the last of its two rungs.
func startOutage(t *testing.T, limit string, handling time.Duration) *routebed.Bed {
	t.Helper()
	b := routebed.New(t, "retry: {delayed: [10ms, 1s], probe: 1s, outage_limit: "+limit+"}")
	b.SettleAll(transient, routebed.Orders("e", outageSize))
	var retries []*dlqv1.Message
	for _, retry := range b.Queue.Arrivals(outageSize) {
		retries = append(retries, retry.Message)
	}
	time.Sleep(handling)
	b.SettleAll(transient, retries)
	b.AwaitHealth(t, route, dlqv1.HealthState_HEALTH_STATE_PROBING)
	return b
}

func TestOutageSendsOnlyProbesAndSpendsNoRungs(t *testing.T) {
	t.Parallel()
	b := startOutage(t, "1h", 0)
	var previous time.Time
	for range 3 {
		probe := b.Queue.Arrivals(1)[0]
		assert.GreaterOrEqual(t, probe.Time.Sub(previous), time.Second)
		previous = probe.Time
		require.Equal(t, dlqv1.Action_ACTION_RETRY_SCHEDULED, b.Settle(transient, probe.Message).GetAction())
	}

	b.Serve(always(handled))
	b.Expect(&dlqv1.Counts{Received: outageSize, Resolved: outageSize})
	b.AwaitHealth(t, route, dlqv1.HealthState_HEALTH_STATE_OK)
	assert.Equal(t, 2*outageSize+3, b.Queue.Stored())
}

func TestOutageEndsWhenProbesStayAway(t *testing.T) {
	t.Parallel()
	b := startOutage(t, "1h", 0)
	b.Restart()
	b.AwaitHealth(t, route, dlqv1.HealthState_HEALTH_STATE_OK)
	b.Expect(&dlqv1.Counts{Received: outageSize, Sent: outageSize})
}

// A dependency that is down often makes each attempt wait for a timeout.
func TestOutageIsNoticedWhenRetriesFailSlowly(t *testing.T) {
	t.Parallel()
	b := startOutage(t, "1h", 5*time.Second)
	assert.Equal(t, dlqv1.Action_ACTION_RETRY_SCHEDULED, b.Settle(transient, b.Queue.Next()).GetAction())
}

func TestOutageIsBounded(t *testing.T) {
	t.Parallel()
	b := startOutage(t, "4s", 0)
	b.Serve(always(transient))
	b.Expect(&dlqv1.Counts{Received: outageSize, Dead: outageSize})
	assert.Greater(t, b.Queue.Stored(), 2*outageSize, "probes are extra to the rungs")
	assert.Equal(t, dlqv1.HealthState_HEALTH_STATE_OK, b.Route(t, route).GetHealth().GetState())
}

func TestNoOutage(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		name, retry    string
		letters, rungs int64
	}{
		{"with one return too few", "delayed: [10ms, 10ms, 10ms, 10ms, 10ms, 10ms, 10ms], outage_limit: 1h", 7, 7},
		{"when turned off", "delayed: [10ms, 500ms], outage_limit: off", 2 * outageSize, 2},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			b := routebed.New(t, "retry: {"+tt.retry+"}")
			b.Serve(always(transient))
			b.SettleAll(transient, routebed.Orders("e", int(tt.letters)))
			b.Expect(&dlqv1.Counts{Received: tt.letters, Dead: tt.letters})
			b.RequireSentInAll(int(tt.letters * tt.rungs))
			assert.Equal(t, dlqv1.HealthState_HEALTH_STATE_OK, b.Route(t, route).GetHealth().GetState())
		})
	}
}
