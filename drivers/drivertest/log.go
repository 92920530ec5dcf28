package drivertest

import (
	"errors"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
)

func readLogConsumesNothing(f *fixture) {
	log, ok := f.broker.(drivers.LogReader)
	if !ok {
		f.Skip("the broker is not a log")
	}
	messages, hasOlder, err := log.ReadLog(f.ctx, f.queue.Route(), 100, 100)
	require.NoError(f, err)
	assert.Empty(f, messages)
	assert.False(f, hasOlder)

	f.queue.Send(f.T, named("a", "b", "c", "d", "e", "f", "waiting")...)
	f.queue.Take(f.T, 6)
	messages, hasOlder, err = log.ReadLog(f.ctx, f.queue.Route(), 100, 100)
	if errors.Is(err, drivers.ErrUnknown) {
		f.Skip(err)
	}
	require.NoError(f, err)
	require.Equal(f, []string{"a", "b", "c", "d", "e", "f"}, namesOf(messages))
	assert.False(f, hasOlder)
	_, inSource := f.source().Resolve(messages[0].GetOrigin())
	assert.True(f, inSource)
	assert.NotEmpty(f, messages[0].GetOrigin().GetPosition())

	messages, hasOlder, err = log.ReadLog(f.ctx, f.queue.Route(), 4, 2)
	require.NoError(f, err)
	assert.Contains(f, [][]string{{"b", "c"}, {"c", "d"}}, namesOf(messages))
	assert.True(f, hasOlder)
	assert.Equal(f, []string{"waiting"}, namesOf(f.queue.Take(f.T, 1)))
}
