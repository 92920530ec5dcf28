package routebed

import (
	"crypto/rand"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

// RequireSentInAll waits until the route has nothing left to send, and then requires that
// the broker has accepted exactly n messages. Every send is stored before it is published,
// so a route with no send under way, no retry and no running job cannot publish any more.
func (b *Bed) RequireSentInAll(n int) {
	b.t.Helper()
	gatewaybed.Await(b.t, "the route to have nothing left to send", func() int64 {
		jobs, err := b.Replays.ListReplays(b.t.Context(), &dlqv1.ListReplaysRequest{
			Route: Route, State: []dlqv1.ReplayState{dlqv1.ReplayState_REPLAY_STATE_RUNNING},
		})
		require.NoError(b.t, err)
		counts := b.Counts(b.t, Route)
		return int64(len(jobs.GetReplays())) + counts.GetRetrying() + counts.GetSending()
	}, func(work int64) bool { return work == 0 })
	require.Equal(b.t, n, b.Queue.Stored(), "messages published to %s", b.Queue.Subject)
}

// Control is a second route, for showing that a route with work to do is held back.
type Control struct{ queue *Source }

// NewControl creates the control route's source.
func NewControl(t *testing.T, server *natsbed.Bed) *Control {
	t.Helper()
	return &Control{queue: Read(t, WorkQueue(t, server, time.Minute))}
}

// Entry is the route's line for the configuration's routes. Its rung is too long for a
// report to wake the sender, so the gateway must find the retry by looking at all routes.
func (c *Control) Entry() string {
	return fmt.Sprintf("control: {source: %s, retry: {delayed: [1001ms]}}", c.queue.Route().Source)
}

// Pass returns once the gateway has looked for work on every route, and sent what it found on this one.
func (c *Control) Pass(t *testing.T, client *gatewaybed.Client) {
	t.Helper()
	_, err := client.Messages.ReportFailure(t.Context(), &dlqv1.ReportFailureRequest{
		Route: "control", Message: Text(rand.Text(), "{}"), Reason: Transient,
	})
	require.NoError(t, err)
	c.queue.Next()
}
