package nats

import (
	"strconv"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestPullEndsWithItsLastMessageWhereverTheStatusComes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		batch := rapid.IntRange(1, 20).Draw(t, "batch")
		sent := rapid.IntRange(1, batch).Draw(t, "sent")
		status := &nats.Msg{Header: nats.Header{statusHeader: {"409"}, "Description": {"Batch Completed"}}}
		if sent < batch {
			status.Header.Set("Description", "Message Size Exceeds MaxBytes")
		}
		status.Header.Set("Nats-Pending-Messages", strconv.Itoa(batch-sent))
		statusPlace := rapid.IntRange(0, sent-1).Draw(t, "messages before the status")

		state := progress{batch: batch, expected: batch}
		for i := range sent {
			if i == statusPlace {
				state.add(status)
			}
			require.False(t, state.done())
			state.add(&nats.Msg{Reply: "ack"})
		}
		require.True(t, state.done())
	})
}

func TestFetchWindowFitsTheConnection(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		wanted := rapid.IntRange(1, 1000).Draw(t, "wanted")
		largest, stored := rapid.Int64Range(1, 24<<20).Draw(t, "largest"), rapid.Int64Range(0, 1<<32).Draw(t, "stored")
		depth, bytes := fetchWindow(wanted, largest, stored)
		require.Positive(t, depth)
		require.GreaterOrEqual(t, bytes, min(int64(depth)*largest, stored)*4/3)
		require.LessOrEqual(t, bytes, int64(inboundBytes))
	})
}

func TestRedeliveryTime(t *testing.T) {
	steps := []time.Duration{time.Second, time.Minute}
	for want, config := range map[time.Duration]jetstream.ConsumerConfig{
		0:                           {AckWait: time.Minute, MaxDeliver: -1},
		90 * time.Second:            {AckWait: 30 * time.Second, MaxDeliver: 3},
		time.Second:                 {AckWait: time.Second, BackOff: steps, MaxDeliver: 1},
		time.Second + 3*time.Minute: {AckWait: time.Second, BackOff: steps, MaxDeliver: 4},
		maxRedeliveryTime:           {AckWait: time.Hour, MaxDeliver: 1 << 30},
	} {
		assert.Equal(t, want, redeliveryTime(&config), "%+v", config)
	}
}
