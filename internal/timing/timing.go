// Package timing has the waits that background loops share, in the gateway and its drivers.
package timing

import (
	"context"
	"time"
)

const (
	firstBackoff = 100 * time.Millisecond
	maxBackoff   = 2 * time.Second
	// grace is how long work in hand may go on after a shutdown begins.
	grace = 10 * time.Second
)

// Sleep waits, and returns false if the context ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return false
	case <-timer.C:
		return true
	}
}

// Backoff is a wait that doubles with each failure. Its zero value starts afresh.
type Backoff struct{ last time.Duration }

// Next returns the wait after one more failure.
func (b *Backoff) Next() time.Duration {
	b.last = min(max(2*b.last, firstBackoff), maxBackoff)
	return b.last
}

// WithGrace returns a context that ends a grace period after ctx, for finishing
// work that would be wasteful to drop.
func WithGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		Sleep(lingering, grace)
		cancel()
	})
	return lingering, func() {
		stop()
		cancel()
	}
}
