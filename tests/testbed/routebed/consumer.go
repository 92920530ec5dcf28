package routebed

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// What a handler makes of a message.
const (
	Handled   = dlqv1.Reason_REASON_UNSPECIFIED
	Transient = dlqv1.Reason_REASON_DEPENDENCY_UNAVAILABLE
	Permanent = dlqv1.Reason_REASON_REJECTED
)

const maxBatch = 1000

// Settle completes a message that was Handled, or else reports its failure.
func (b *Bed) Settle(outcome dlqv1.Reason, m *dlqv1.Message) *dlqv1.Verdict {
	b.t.Helper()
	return b.SettleAll(outcome, []*dlqv1.Message{m})[0]
}

// SettleAll is Settle in batches.
func (b *Bed) SettleAll(outcome dlqv1.Reason, messages []*dlqv1.Message) (all []*dlqv1.Verdict) {
	b.t.Helper()
	for batch := range slices.Chunk(messages, maxBatch) {
		verdicts, err := b.settle(b.t.Context(), outcome, batch)
		require.NoError(b.t, err)
		all = append(all, verdicts...)
	}
	return all
}

func (b *Bed) settle(ctx context.Context, outcome dlqv1.Reason, messages []*dlqv1.Message) ([]*dlqv1.Verdict, error) {
	if outcome == Handled {
		return acked(b.Messages.Complete(ctx, &dlqv1.CompleteRequest{Route: Route, Messages: messages}))
	}
	request := &dlqv1.BatchReportFailuresRequest{Route: Route}
	for _, m := range messages {
		request.Failures = append(request.Failures, &dlqv1.Failure{Message: m, Reason: outcome})
	}
	return acked(b.Messages.BatchReportFailures(ctx, request))
}

func acked[R interface{ GetVerdicts() []*dlqv1.Verdict }](response R, err error) ([]*dlqv1.Verdict, error) {
	for _, verdict := range response.GetVerdicts() {
		if !verdict.GetAck() {
			return nil, fmt.Errorf("the gateway did not take a message: %v", verdict)
		}
	}
	return response.GetVerdicts(), err
}

// Screen returns the verdict on one message.
func (b *Bed) Screen(m *dlqv1.Message) *dlqv1.Verdict {
	b.t.Helper()
	response, err := b.Messages.Screen(b.t.Context(), &dlqv1.ScreenRequest{Route: Route, Messages: []*dlqv1.Message{m}})
	require.NoError(b.t, err)
	require.Nil(b.t, response.GetVerdicts()[0].GetStatus())
	return response.GetVerdicts()[0]
}

// Serve runs a consumer in the background until the test ends. It settles each
// message as the handler says.
func (b *Bed) Serve(handler func(*dlqv1.Message) dlqv1.Reason) {
	var running sync.WaitGroup
	b.t.Cleanup(running.Wait)
	ctx := b.t.Context()
	running.Go(func() {
		for ctx.Err() == nil {
			if err := b.serveBatch(ctx, handler); ctx.Err() == nil && !assert.NoError(b.t, err) {
				return
			}
		}
	})
}

func (b *Bed) serveBatch(ctx context.Context, handler func(*dlqv1.Message) dlqv1.Reason) error {
	batch, err := b.Queue.Consumer.Fetch(maxBatch, jetstream.FetchMaxWait(50*time.Millisecond))
	if err != nil {
		return err
	}
	byOutcome := map[dlqv1.Reason][]*dlqv1.Message{}
	for msg := range batch.Messages() {
		arrival, err := accept(msg)
		if err != nil {
			return err
		}
		outcome := handler(arrival.Message)
		byOutcome[outcome] = append(byOutcome[outcome], arrival.Message)
	}
	failures := []error{batch.Error()}
	for outcome, messages := range byOutcome {
		_, err := b.settle(ctx, outcome, messages)
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
