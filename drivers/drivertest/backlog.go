package drivertest

import (
	"errors"
	"fmt"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
)

// backlogCountsTheUnacknowledged looks only while no receiver is open, because some
// brokers leave out the messages that a reader holds.
func backlogCountsTheUnacknowledged(f *fixture) {
	counter, ok := f.broker.(drivers.BacklogCounter)
	if !ok {
		f.Skip("the driver does not count its backlog")
	}
	require.NoError(f, f.drain().Close())
	if _, err := counter.Backlog(f.ctx, f.queue.Route()); errors.Is(err, drivers.ErrUnknown) {
		f.Skip(err)
	}
	// A broker's count can lag.
	awaitBacklog := func(want int64) {
		f.Helper()
		f.retry(func() error {
			got, err := counter.Backlog(f.ctx, f.queue.Route())
			if err == nil && got != want {
				return fmt.Errorf("the backlog is %d, not %d", got, want)
			}
			return err
		})
	}
	awaitBacklog(0)
	f.deadLetter(named("a", "b", "c")...)
	f.queue.Send(f.T, named("live")...)
	awaitBacklog(3)

	receiver := f.drain()
	seen := f.await(receiver, "a", "b", "c")
	f.ack(receiver, seen["a"], seen["b"], seen["c"])
	require.NoError(f, receiver.Close())
	awaitBacklog(0)
	assert.Equal(f, []string{"live"}, namesOf(f.queue.Take(f.T, 1)))
}

func recordKeepsDeadLettersForLater(f *fixture) {
	if recorder, ok := f.broker.(drivers.Recorder); ok {
		for range 2 {
			require.NoError(f, recorder.Record(f.ctx, f.queue.Route()))
		}
	}
	f.deadLetter(named("early")...)
	f.await(f.drain(), "early")
}
