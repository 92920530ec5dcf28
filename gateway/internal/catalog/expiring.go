package catalog

import (
	"math"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

// Expiries describes the dead letters that retention will discard within the route's time
// of warning, or at any time if it has none. It agrees with ExpireTime.
func (r *Route) Expiries(now policy.Instant) (expiries []store.Expiry) {
	if r.Removed {
		return nil
	}
	reasonsByKeep := map[time.Duration][]dlqv1.Reason{}
	for number := range dlqv1.Reason_name {
		reason := dlqv1.Reason(number)
		if keep := r.DeadRetention(reason); keep > 0 {
			reasonsByKeep[keep] = append(reasonsByKeep[keep], reason)
		}
	}
	for keep, reasons := range reasonsByKeep {
		deadBy := policy.Instant(math.MaxInt64)
		if r.Retention.Warn > 0 {
			deadBy = now.Add(r.Retention.Warn - keep)
		}
		expiries = append(expiries, store.Expiry{Route: r.ID, Reasons: reasons, DeadBy: deadBy, SparesKeys: r.Holds()})
	}
	return expiries
}
