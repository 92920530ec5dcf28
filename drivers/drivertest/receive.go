package drivertest

import (
	"context"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
)

// longestWatchedLock is the longest lock that the suite waits out.
const longestWatchedLock = 5 * time.Second

func drainDescribesTheFailure(f *fixture) {
	name, err := f.broker.DeadLetterQueue(f.queue.Route())
	require.NoError(f, err)
	assert.NotEmpty(f, name)

	receiver, source := f.drain(), f.source()
	sent := named("a", "b", "c")
	f.deadLetter(sent...)
	seen := f.await(receiver, namesOf(sent)...)

	identities := map[string]bool{}
	for _, want := range sent {
		delivery := seen[nameOf(want)]
		message, reason := capture(delivery)
		assert.Empty(f, Diff(want, message))
		assert.Equal(f, f.features.Reason, reason)
		assert.Zero(f, delivery.Count, "only Consume counts")
		f.requireWithin(source, message.GetOrigin())
		if f.features.Identity {
			assert.NotEmpty(f, delivery.Identity)
			assert.False(f, identities[string(delivery.Identity)], "two entries share an identity")
			identities[string(delivery.Identity)] = true
		} else {
			assert.Nil(f, delivery.Identity)
		}
	}
}

func unacknowledgedComeBack(f *fixture) {
	first := f.drain()
	f.deadLetter(named("a", "b", "c", "d")...)
	before := f.await(first, "a", "b", "c", "d")
	f.ack(first, before["d"], before["b"])
	// A broker may refuse a second acknowledgement, but it must settle nothing else.
	_ = first.Ack(f.ctx, []drivers.Delivery{before["d"], before["b"]})
	require.NoError(f, first.Close())
	assert.NotPanics(f, func() { _ = first.Close() })

	after := f.await(f.drain(), "a", "c")
	for _, name := range []string{"a", "c"} {
		assert.Empty(f, Diff(before[name].Message, after[name].Message))
		assert.Equal(f, before[name].Identity, after[name].Identity)
		assert.True(f, f.features.Identity || after[name].Redelivered, "nothing tells the gateway that this is a redelivery")
	}
}

func acknowledgedStayAway(f *fixture) {
	first := f.drain()
	f.deadLetter(named("a", "b", "c")...)
	seen := f.await(first, "a", "b", "c")
	f.ack(first, seen["c"])
	f.ack(first)
	f.ack(first, seen["b"], seen["a"])
	// The witness is locked last, so the others would be back by the time it is.
	f.deadLetter(named("witness")...)
	f.await(first, "witness")
	require.NoError(f, first.Close())

	second := f.drain()
	back := f.await(second, "witness")
	for _, delivery := range f.peek(second) {
		back[nameOf(delivery.Message)] = delivery
	}
	assert.Len(f, back, 1, "acknowledged deliveries came back")
}

func cancelledReceiverStaysUsable(f *fixture) {
	receiver := f.drain()
	require.Empty(f, f.peek(receiver))

	ctx, cancel := context.WithCancel(f.ctx)
	defer time.AfterFunc(glance/4, cancel).Stop()
	_, err := receiver.Receive(ctx, 10)
	require.ErrorIs(f, err, context.Canceled)

	f.deadLetter(named("a", "b")...)
	for range 2 {
		f.ack(receiver, f.receive(receiver, 1)...)
	}
}

func extendKeepsTheLock(f *fixture) {
	receiver := f.drain()
	f.deadLetter(named("a")...)
	renewed := time.Now()
	held := f.receive(receiver, 1)
	require.NoError(f, receiver.Extend(f.ctx, held))

	if period := receiver.LockPeriod(); period <= longestWatchedLock {
		for end := time.Now().Add(period * 5 / 4); time.Now().Before(end); {
			again, renewing := f.peek(receiver), time.Now()
			err := receiver.Extend(f.ctx, held)
			if time.Since(renewed) >= period {
				f.Log("the machine stalled for a whole lock period, so the lock was free to lapse")
				return
			}
			require.NoError(f, err)
			require.Empty(f, again, "an extended delivery came again")
			renewed = renewing
		}
	}
	f.ack(receiver, held...)
}

func consumeTakesFromTheSource(f *fixture) {
	source, sent := f.source(), named("a", "b", "c")
	f.queue.Send(f.T, sent...)
	receiver := f.open(f.broker.Consume)
	seen := f.await(receiver, namesOf(sent)...)
	for _, want := range sent {
		delivery := seen[nameOf(want)]
		require.NoError(f, receiver.Extend(f.ctx, []drivers.Delivery{delivery}))
		f.ack(receiver, delivery)
		assert.Empty(f, Diff(want, delivery.Message))
		assert.Zero(f, delivery.Failure, "only Drain describes failures")
		assert.True(f, delivery.Count <= 1 || delivery.Redelivered, "a first delivery has count %d", delivery.Count)
		f.requireWithin(source, delivery.Message.GetOrigin())
	}
	require.NoError(f, receiver.Close())
	assert.True(f, f.queue.Empty(f.T), "Consume reads in place of the route's consumer")
}

func consumeLosesNothing(f *fixture) {
	deadLetters := f.drain()
	f.queue.Send(f.T, named("a")...)
	first := f.open(f.broker.Consume)
	f.await(first, "a")
	require.NoError(f, first.Close())

	// The source may have spent its deliveries and dead-lettered the message.
	second := f.open(f.broker.Consume)
	var back []drivers.Delivery
	for len(back) == 0 {
		back = append(f.peek(second), f.peek(deadLetters)...)
	}
	assert.Equal(f, "a", nameOf(back[0].Message))
}
