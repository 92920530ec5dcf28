// Package renewal keeps a lease or a lock alive while a message is being handled.
package renewal

import (
	"context"
	"sync"
	"time"
)

// Keep calls renew three times in each period, so that one failure costs nothing,
// until stop is called. The end of ctx does not stop it: a consumer that is
// shutting down still holds its message. stop waits for a call under way.
func Keep(ctx context.Context, period time.Duration, renew func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(period / 3):
			}
			attempt, done := context.WithTimeout(ctx, period)
			renew(attempt)
			done()
		}
	})
	return func() {
		cancel()
		renewing.Wait()
	}
}
