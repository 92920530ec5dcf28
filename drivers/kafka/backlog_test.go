package kafka_test

import (
	"context"
	"sync"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers"
)

func (f *fixture) backlog() int64 {
	f.Helper()
	backlog, err := f.broker.(drivers.BacklogCounter).Backlog(f.ctx, f.route)
	require.NoError(f, err)
	return backlog
}

// idleUntil keeps a receiver waiting, as capture does, until the condition holds.
func (f *fixture) idleUntil(receiver drivers.Receiver, condition func() bool) {
	f.Helper()
	ctx, cancel := context.WithCancel(f.ctx)
	var waiting sync.WaitGroup
	waiting.Go(func() {
		_, err := receiver.Receive(ctx, 1)
		assert.ErrorIs(f, err, context.Canceled)
	})
	defer waiting.Wait()
	defer cancel()
	f.eventually("the idle receiver", condition)
}

func backlogIsWhatIsNotAcknowledged(f *fixture) {
	assert.Zero(f, f.backlog())
	f.write(f.route.DeadLetters, "a", "b", "c", "d")
	assert.EqualValues(f, 4, f.backlog())
	receiver := f.open(f.broker.Drain)
	got := f.receive(receiver, 4)
	assert.EqualValues(f, 4, f.backlog())
	require.NoError(f, receiver.Ack(f.ctx, []drivers.Delivery{got[0], got[2]}))
	assert.EqualValues(f, 2, f.backlog())
	require.NoError(f, receiver.Ack(f.ctx, got))
	assert.Zero(f, f.backlog())
}

func transactionsLeaveNoBacklog(f *fixture) {
	writer := f.bed.Client(f, kgo.TransactionalID(f.bed.Name("recoverer")), kgo.DefaultProduceTopic(f.route.DeadLetters))
	write := func(end kgo.TransactionEndTry) {
		require.NoError(f, writer.BeginTransaction())
		require.NoError(f, writer.ProduceSync(f.ctx, kgo.StringRecord("a")).FirstErr())
		require.NoError(f, writer.EndTransaction(f.ctx, end))
	}
	receiver := f.open(f.broker.Drain)
	write(kgo.TryCommit)
	require.NoError(f, receiver.Ack(f.ctx, f.receive(receiver, 1)))
	write(kgo.TryAbort)
	f.idleUntil(receiver, func() bool { return f.bed.End(f, f.route.DeadLetters) == 4 && f.backlog() == 0 })
}

func deletedDeadLettersStayADangerAfterCaptureResumes(f *fixture) {
	dead := f.route.DeadLetters
	f.write(dead, "captured")
	first := f.open(f.broker.Drain)
	require.NoError(f, first.Ack(f.ctx, f.receive(first, 1)))
	require.NoError(f, first.Close())
	f.bed.DeleteBefore(f, dead, 1)
	require.Empty(f, f.findings(f.route), "a captured letter is not lost")

	f.write(dead, "lost", "lost", "kept")
	f.bed.DeleteBefore(f, dead, 3)
	assert.EqualValues(f, 1, f.backlog())
	for _, body := range []string{"kept", "later"} {
		assert.Equal(f, []string{"DANGER dead-letters-lost"}, f.findings(f.route))
		receiver := f.open(f.broker.Drain)
		got := f.receive(receiver, 1)
		require.Equal(f, []string{body}, bodies(got))
		require.NoError(f, receiver.Ack(f.ctx, got))
		require.NoError(f, receiver.Close())
		f.write(dead, "later")
	}
	assert.Contains(f, f.finding("dead-letters-lost").GetMessage(), "up to 2 dead letters")
}

func lossShowsOnAPartitionThatNeverHadALetter(f *fixture) {
	dead := f.route.DeadLetters
	receiver := f.open(f.broker.Drain)
	f.idleUntil(receiver, func() bool {
		offsets, err := f.bed.Admin.FetchOffsets(f.ctx, "dlq-gateway."+dead)
		return err == nil && len(offsets) > 0
	})
	require.NoError(f, receiver.Close())
	f.write(dead, "lost")
	f.bed.DeleteBefore(f, dead, 1)
	assert.Equal(f, []string{"DANGER dead-letters-lost"}, f.findings(f.route))
}

func lossShowsWhileCaptureIsPaused(f *fixture) {
	dead := f.route.DeadLetters
	record := func() { require.NoError(f, f.broker.(drivers.Recorder).Record(f.ctx, f.route)) }
	f.write(dead, "lost", "kept")
	record()
	require.Empty(f, f.findings(f.route))
	f.bed.DeleteBefore(f, dead, 1)
	record()
	record()
	assert.Contains(f, f.finding("dead-letters-lost").GetMessage(), "up to 1 dead")
	assert.Equal(f, []string{"kept"}, bodies(f.receive(f.open(f.broker.Drain), 1)))
	record() // Another replica is capturing now.
}

func deletionsBeforeTheFirstCaptureAreAWarning(f *fixture) {
	f.write(f.route.DeadLetters, "old", "kept")
	f.bed.DeleteBefore(f, f.route.DeadLetters, 1)
	want := []string{"WARNING dead-letters-deleted-earlier"}
	assert.Equal(f, want, f.findings(f.route))
	receiver := f.open(f.broker.Drain)
	require.NoError(f, receiver.Ack(f.ctx, f.receive(receiver, 1)))
	assert.Equal(f, want, f.findings(f.route))
}
