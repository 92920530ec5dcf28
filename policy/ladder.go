package policy

import (
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// maxJitter is the most that a rung is lengthened by. It is never shortened.
const maxJitter = 0.2

// Ladder is a route's waits between retries.
type Ladder struct {
	Inline, Delayed []time.Duration
}

// InlineWait returns how long a consumer should wait before it calls its handler
// again, or false if the gateway should take the message. Attempts count from 1,
// and 0 means that the consumer does not retry by itself.
func (l Ladder) InlineWait(reason dlqv1.Reason, attempt int) (time.Duration, bool) {
	if !Retriable(reason) || attempt < 1 || attempt > len(l.Inline) {
		return 0, false
	}
	return l.Inline[attempt-1], true
}

// Wait returns the wait before a rung, counted from 0, or false past the last.
// random lies in [0, 1).
func (l Ladder) Wait(rung int, random float64) (time.Duration, bool) {
	if rung >= len(l.Delayed) {
		return 0, false
	}
	wait := l.Delayed[rung]
	return wait + time.Duration(float64(wait)*maxJitter*random), true
}
