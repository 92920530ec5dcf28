package capture

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/routetest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

// sharedQueue is routes r0, r1 and so on, whose consumers write to one dead-letter stream.
type sharedQueue struct {
	*routetest.Bed
	t       *testing.T
	drains  *Drains
	memory  *budget.Share
	sources []*natsbed.Queue
	stream  string
}

func newSharedQueue(t *testing.T, routes int) *sharedQueue {
	t.Parallel()
	q := &sharedQueue{Bed: routetest.New(t), t: t, memory: budget.New(64 << 20).Capture}
	first := q.NATS.NewSource(t, natsbed.Spec{DeadLetterStream: true})
	q.sources, q.stream = []*natsbed.Queue{first}, first.Route().DeadLetters
	for len(q.sources) < routes {
		source := q.NATS.NewSource(t, natsbed.Spec{})
		source.DeadSubject = first.DeadSubject
		q.sources = append(q.sources, source)
	}
	q.drains = New(q.Store, q.Intake, q.memory, q.Log)
	t.Cleanup(func() {
		q.drains.Apply(nil)
		require.Zero(t, q.memory.Used(), "memory that was never given back")
	})
	return q
}

// apply starts or reloads the routes. keys has more keys for the first of them.
func (q *sharedQueue) apply(keys ...string) {
	var routes []string
	for i, source := range q.sources {
		more := ""
		if i < len(keys) {
			more = keys[i]
		}
		routes = append(routes, fmt.Sprintf("r%d: {source: %s, dead_letters: %s, %s}", i, source.Route().Source, q.stream, more))
	}
	q.drains.Apply(q.Configure("%s", strings.Join(routes, ", ")).All)
}

func (q *sharedQueue) fail(route, n int, body string) {
	q.sources[route].Send(q.t, routetest.Messages(n, body)...)
	q.sources[route].Fail(q.t, n)
}

func (q *sharedQueue) progress(route string) Progress {
	return q.drains.Progress(q.Routes.Load().Named(route))
}

func (q *sharedQueue) awaitState(route string, want dlqv1.HealthState) Progress {
	q.t.Helper()
	return gatewaybed.Await(q.t, fmt.Sprint(route, " to be ", want), func() Progress { return q.progress(route) }, func(p Progress) bool { return p.State == want })
}

// awaitConsumer waits for a state of the consumer through which the gateway reads.
func (q *sharedQueue) awaitConsumer(what string, done func(*jetstream.ConsumerInfo) bool) *jetstream.ConsumerInfo {
	q.t.Helper()
	return gatewaybed.Await(q.t, what, func() *jetstream.ConsumerInfo {
		consumer, err := q.NATS.JetStream().Consumer(q.t.Context(), q.stream, "dlq-gateway")
		require.NoError(q.t, err)
		return consumer.CachedInfo()
	}, done)
}

func drained(info *jetstream.ConsumerInfo) bool {
	return info.NumPending+uint64(info.NumAckPending) == 0
}

func (q *sharedQueue) overhear(subject string) *nats.Subscription {
	conn := q.NATS.JetStream().Conn()
	subscription, err := conn.SubscribeSync(subject)
	require.NoError(q.t, err)
	require.NoError(q.t, conn.Flush())
	return subscription
}

func TestLetterStaysLockedAndUnacknowledgedUntilItsCommit(t *testing.T) {
	q := newSharedQueue(t, 1)
	q.apply()
	q.awaitState("r0", running.State)
	resume := q.StallStore()
	answers := q.overhear("$JS.ACK." + q.stream + ".>")
	q.fail(0, 1, "{}")

	// Five renewals last longer than one lock.
	for range 5 {
		answer, err := answers.NextMsg(gatewaybed.Patience)
		require.NoError(t, err)
		require.Equal(t, "+WPI", string(answer.Data))
	}
	require.False(t, q.progress("r0").WaitingSince.IsZero())

	resume()
	q.AwaitReceived("r0", 1)
	require.EqualValues(t, 1, q.awaitConsumer("the acknowledgement", drained).Delivered.Consumer, "deliveries")
}

func TestSharedQueueAsksAboutEachSourceNotAboutEachLetter(t *testing.T) {
	const routes, each = 12, 50
	q := newSharedQueue(t, routes)
	for route := range routes {
		q.fail(route, each, "{}")
	}
	last := q.sources[routes-1].Stream.CachedInfo().Config.Name
	questions := q.overhear("$JS.API.STREAM.INFO." + last)
	q.apply()
	for route := range routes {
		q.AwaitReceived(fmt.Sprint("r", route), each)
	}
	require.NoError(t, q.NATS.JetStream().Conn().Flush())
	asked, _, err := questions.Pending()
	require.NoError(t, err)
	require.Positive(t, asked)
	require.Less(t, asked, each/5)
}

func TestFullRouteHoldsOnlyItsOwnLetters(t *testing.T) {
	q := newSharedQueue(t, 2)
	q.apply("capture: {max_letters: 1}")
	q.fail(0, 1, "fits")
	q.AwaitReceived("r0", 1)
	q.fail(0, 3, "over the quota")
	require.Contains(t, q.awaitState("r0", dlqv1.HealthState_HEALTH_STATE_INTAKE_STOPPED).Message, "max_letters")

	q.fail(1, 20, "another route")
	q.AwaitReceived("r1", 20)
	require.Equal(t, running, q.progress("r1").Status)
	require.Equal(t, 1, q.Received("r0"))
	info := q.awaitConsumer("only the held letters to be left", func(info *jetstream.ConsumerInfo) bool { return info.NumAckPending == 3 })
	require.EqualValues(t, 24, info.Delivered.Consumer, "deliveries")

	q.apply("capture: {max_letters: 100}")
	q.AwaitReceived("r0", 4)
	q.awaitConsumer("the acknowledgements", drained)
}

func TestQueueWaitsOnceTooManyLettersAreHeld(t *testing.T) {
	q := newSharedQueue(t, 2)
	q.apply("capture: {max_letters: 1}")
	q.fail(0, 1, "fits")
	q.AwaitReceived("r0", 1)
	q.fail(0, maxHeld, "{}")
	require.Contains(t, q.awaitState("r1", dlqv1.HealthState_HEALTH_STATE_INTAKE_STOPPED).Message, "route r0")

	q.fail(1, 1, "{}")
	q.apply()
	q.AwaitReceived("r0", 1+maxHeld)
	q.AwaitReceived("r1", 1)
}

func TestQuotaOfAnOnlyRouteIsExact(t *testing.T) {
	q := newSharedQueue(t, 1)
	q.fail(0, 100, "{}")
	q.apply("capture: {max_letters: 70}")
	q.awaitState("r0", dlqv1.HealthState_HEALTH_STATE_INTAKE_STOPPED)
	require.Equal(t, 70, q.Received("r0"))
}

func TestCaptureGoesOnWhenOthersHoldItsWholeShare(t *testing.T) {
	q := newSharedQueue(t, 1)
	other, end := q.memory.StartWork(t.Context())
	defer end()
	require.NoError(t, budget.ReserveBodies(other, q.memory.Limit))
	q.fail(0, 100, strings.Repeat("x", 10<<10))
	q.apply()
	q.AwaitReceived("r0", 100)
}

func TestCaptureResumesAfterACutWithEachLetterOnce(t *testing.T) {
	q := newSharedQueue(t, 2)
	q.apply()
	q.fail(0, 5, "before")
	q.AwaitReceived("r0", 5)
	restore := q.NATS.Cut()
	q.awaitState("r1", dlqv1.HealthState_HEALTH_STATE_BROKER_DOWN)
	q.fail(1, 5, "during")
	restore()
	q.AwaitReceived("r1", 5)
	q.awaitConsumer("the acknowledgements", drained)
	require.Equal(t, []int{5, 5}, []int{q.Received("r0"), q.Received("r1")})
}
