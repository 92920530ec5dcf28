package catalog

import (
	"fmt"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy/lifecycle"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

// ErrBroker wraps a broker's failure to answer.
var ErrBroker = problem.New(problem.Unavailable, "the broker is unavailable")

// Route is a route at work.
type Route struct {
	*config.Route
	ID        int64
	Inspector *payload.Inspector
	// Removed says that only the store still knows the route. It has no Link.
	Removed bool
	Driver  string
	// Link is the connection to the route's broker.
	Link drivers.Broker
	// Queue names the dead-letter queue on that broker. It is empty if there is none.
	Queue string
	// PublicURL is where people reach the console. It can be empty.
	PublicURL string

	sources      memo[drivers.Source]
	destinations memo[drivers.Destination]
}

// Holds says whether later messages wait behind a failed one of their key.
func (r *Route) Holds() bool { return r.Ordering.Mode == config.OrderHold }

// Supersedes says whether a completed message makes earlier ones of its key stale.
func (r *Route) Supersedes() bool { return r.Ordering.Mode == config.OrderSupersede }

// Ladder returns the waits between retries.
func (r *Route) Ladder() policy.Ladder {
	return policy.Ladder{Inline: r.Retry.Inline, Delayed: r.Retry.Delayed}
}

// Order compares places in the route's source.
func (r *Route) Order() lifecycle.Order {
	if splitter, ok := r.Link.(drivers.PositionSplitter); ok {
		return lifecycle.Order{Split: splitter.SplitPosition}
	}
	return lifecycle.Order{}
}

// Idempotency returns the rule for telling that a message was already processed.
func (r *Route) Idempotency() lifecycle.Idempotency {
	return lifecycle.Idempotency{Explicit: r.IdempotencyKey.Source != "", Window: r.IdempotencyWindow}
}

// CompletionTimeout returns how long a sent letter waits for its consumer to complete it.
// It is zero on a route whose consumers do not confirm.
func (r *Route) CompletionTimeout() time.Duration {
	if !r.Confirms {
		return 0
	}
	return r.ConfirmTimeout
}

// InOutage says whether the ladder is sending only probes.
func (r *Route) InOutage(row store.Route, now policy.Instant) bool {
	return row.Retries.InOutage(r.Retry.OutageLimit, now)
}

// DeadRetention returns how long a dead letter is kept. Zero is for ever.
func (r *Route) DeadRetention(reason dlqv1.Reason) time.Duration {
	if keep, ok := r.Retention.Reasons[reason]; ok {
		return keep
	}
	return r.Retention.Dead
}

// ExpireTime returns when retention discards or purges a letter, or zero for never.
func (r *Route) ExpireTime(l *store.Letter) policy.Instant {
	var keep time.Duration
	switch {
	case !l.Open():
		keep = r.Retention.Closed
	case l.State == dlqv1.State_STATE_DEAD && (!r.Holds() || l.OrderKey == ""):
		keep = r.DeadRetention(l.Reason)
	}
	if keep == 0 {
		return 0
	}
	return l.StateTime.Add(keep)
}

// HasQuota says whether the route's letters are bounded.
func (r *Route) HasQuota() bool { return r.Capture.MaxLetters > 0 || r.Capture.MaxBytes > 0 }

// CheckQuota returns a store.ErrFull if the route may take no more letters.
func (r *Route) CheckQuota(letters, bytes int64) error {
	const advice = "purge letters or raise the quota"
	switch quota := r.Capture; {
	case quota.MaxLetters > 0 && letters >= quota.MaxLetters:
		return fmt.Errorf("%w: route %s has reached capture.max_letters, %d; %s", store.ErrFull, r.Name, quota.MaxLetters, advice)
	case quota.MaxBytes > 0 && bytes >= quota.MaxBytes:
		return fmt.Errorf("%w: route %s has reached capture.max_bytes, %d; %s", store.ErrFull, r.Name, quota.MaxBytes, advice)
	}
	return nil
}

// Offloads says whether a body of this size goes to object storage.
func (r *Route) Offloads(size int) bool {
	return r.Capture.Bucket != "" && int64(size) > r.Capture.Threshold
}
