package policy_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

var defaultLadder = policy.Ladder{
	Inline:  []time.Duration{100 * time.Millisecond, time.Second},
	Delayed: []time.Duration{time.Minute, 10 * time.Minute, time.Hour},
}

func TestInlineWait(t *testing.T) {
	for _, tt := range []struct {
		name    string
		ladder  policy.Ladder
		reason  dlqv1.Reason
		attempt int
		want    time.Duration
	}{
		{"first attempt", defaultLadder, dlqv1.Reason_REASON_TIMEOUT, 1, 100 * time.Millisecond},
		{"last attempt", defaultLadder, dlqv1.Reason_REASON_HANDLER_ERROR, 2, time.Second},
		{"past the last", defaultLadder, dlqv1.Reason_REASON_TIMEOUT, 3, 0},
		{"no attempt given", defaultLadder, dlqv1.Reason_REASON_TIMEOUT, 0, 0},
		{"permanent", defaultLadder, dlqv1.Reason_REASON_REJECTED, 1, 0},
		{"overflow", defaultLadder, dlqv1.Reason_REASON_QUEUE_OVERFLOW, 1, 0},
		{"no inline retries", policy.Ladder{Delayed: defaultLadder.Delayed}, dlqv1.Reason_REASON_TIMEOUT, 1, 0},
	} {
		t.Run(tt.name, func(t *testing.T) {
			wait, inline := tt.ladder.InlineWait(tt.reason, tt.attempt)
			assert.Equal(t, tt.want, wait)
			assert.Equal(t, tt.want != 0, inline)
		})
	}
}

func TestWait(t *testing.T) {
	for _, tt := range []struct {
		rung   int
		random float64
		want   time.Duration
	}{{0, 0, time.Minute}, {1, 0.5, 11 * time.Minute}, {2, 0.25, 63 * time.Minute}, {3, 0, 0}} {
		wait, ok := defaultLadder.Wait(tt.rung, tt.random)
		assert.Equal(t, tt.want, wait, "rung %d", tt.rung)
		assert.Equal(t, tt.want != 0, ok, "rung %d", tt.rung)
	}
}

func TestJitterLengthensARungByAtMostAFifth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rung := time.Duration(rapid.Int64Range(int64(time.Millisecond), int64(365*24*time.Hour)).Draw(t, "rung"))
		wait, ok := policy.Ladder{Delayed: []time.Duration{rung}}.Wait(0, rapid.Float64Range(0, 0.999999).Draw(t, "random"))
		require.True(t, ok)
		require.GreaterOrEqual(t, wait, rung)
		require.LessOrEqual(t, wait, rung+rung/5)
	})
}
