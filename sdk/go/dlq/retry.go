package dlq

import (
	"context"
	"math/rand/v2"
	"time"
)

const (
	firstBackoff = 100 * time.Millisecond
	maxBackoff   = 5 * time.Second
	// callTimeout bounds one call of a consumer, besides any long poll.
	callTimeout = 30 * time.Second
)

// persist makes a call until it succeeds, is refused, or stop ends. Stopping never
// cancels a call under way, whose answer could be a lease or a verdict.
func (c *Client) persist(stop context.Context, timeout time.Duration, call func(context.Context) error) error {
	for delay := firstBackoff; ; delay = min(2*delay, maxBackoff) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(stop), timeout)
		err := call(ctx)
		cancel()
		if !transient(err) {
			return err
		}
		c.log.WarnContext(stop, "the gateway is unavailable", "error", err)
		select {
		case <-stop.Done():
			return err
		case <-time.After(delay/2 + rand.N(delay/2)):
		}
	}
}
