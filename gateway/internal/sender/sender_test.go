package sender_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/jobs"
	"github.com/dlq-gateway/dlq/gateway/internal/routetest"
	"github.com/dlq-gateway/dlq/gateway/internal/sender"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

// run starts senders, and returns a function that stops them and waits.
func run(t *testing.T, b *routetest.Bed) (senders *sender.Senders, stop func()) {
	senders = sender.New(sender.Options{
		Store: b.Store, Routes: b.Routes, Lease: time.Minute, Memory: budget.New(64 << 20).Sends, Log: b.Log,
		Published: func(string, drivers.Status) {},
	})
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { senders.Run(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return senders, stop
}

func fail(t *testing.T, b *routetest.Bed, route *catalog.Route, reason dlqv1.Reason, n int) (texts []string) {
	t.Helper()
	var failures []*dlqv1.Failure
	for i := range n {
		texts = append(texts, fmt.Sprint(reason, i))
		failures = append(failures, &dlqv1.Failure{Message: routetest.Messages(1, texts[i])[0], Reason: reason})
	}
	_, err := b.Intake.Report(t.Context(), route, failures)
	require.NoError(t, err)
	return texts
}

func TestJobsAndTheLadderSendEachLetterOnceThoughTheSenderIsStopped(t *testing.T) {
	b := routetest.New(t)
	queue := b.NATS.NewSource(t, natsbed.Spec{})
	route := b.Configure("orders: {source: %s, fan_out: allow, retry: {delayed: [1ms]}, replay: {rate: unlimited}}", queue.Route().Source).Named("orders")
	// That is several batches, so publishing overlaps with claiming.
	want := append(fail(t, b, route, dlqv1.Reason_REASON_REJECTED, 2500), fail(t, b, route, dlqv1.Reason_REASON_TIMEOUT, 100)...)
	count := func(state dlqv1.State) func() int64 {
		return func() int64 {
			summaries, err := b.Store.Summaries(t.Context(), []int64{route.ID})
			require.NoError(t, err)
			return summaries[route.ID].Letters[state]
		}
	}

	senders, stop := run(t, b)
	for range 2 {
		_, err := jobs.New(b.Store, senders.Wake).Create(t.Context(), route, &dlqv1.CreateReplayRequest{Filter: &dlqv1.Filter{All: true}}, "test")
		require.NoError(t, err)
	}
	gatewaybed.Await(t, "some sends", count(dlqv1.State_STATE_SENT), func(n int64) bool { return n > 100 })
	stop()
	assert.Zero(t, count(dlqv1.State_STATE_SENDING)(), "stopping finishes the batches under way")

	run(t, b)
	gatewaybed.Await(t, "every send", count(dlqv1.State_STATE_SENT), func(n int64) bool { return n == int64(len(want)) })
	var got []string
	for _, m := range queue.Take(t, len(want)) {
		got = append(got, string(envelope.Body(m)))
	}
	assert.Equal(t, slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got)))
	assert.True(t, queue.Empty(t))
}
