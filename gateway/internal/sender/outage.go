package sender

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/pacing"
)

// quietProbes in a row that stay away end an outage. One completion does too.
const quietProbes = 2

// probing is the ladder's state during an outage.
type probing struct {
	latest *lifecycle.Send
	next   time.Time
	quiet  int
}

// watchForOutage starts and ends outages, and says whether one is on.
func (s *routeSender) watchForOutage(ctx context.Context) (bool, error) {
	now, retries, limit := store.Now(), s.row.Retries, s.route.Retry.OutageLimit
	if retries.OutageSince == 0 {
		longestRung := slices.Max(append([]time.Duration{0}, s.route.Retry.Delayed...))
		if !retries.StartsOutage(limit, longestRung, now) {
			return false, nil
		}
		s.Log.Warn("most retries come back; sending only probes", "route", s.route.Name, "sent", retries.Sent, "returned", retries.Returned)
		return true, s.resetRetries(ctx, pacing.Retries{OutageSince: now})
	}
	if !retries.InOutage(limit, now) {
		// The letters now get time to climb the rest of the ladder.
		s.Log.Warn("the outage has outlasted retry.outage_limit; retries spend their rungs again", "route", s.route.Name)
		return false, s.resetRetries(ctx, pacing.Retries{NoOutageUntil: now.Add(limit)})
	}
	over, err := s.probesSucceed(ctx)
	if !over || err != nil {
		return true, err
	}
	s.Log.Info("probes succeed; retrying everything again", "route", s.route.Name)
	return false, s.resetRetries(ctx, pacing.Retries{})
}

func (s *routeSender) probesSucceed(ctx context.Context) (bool, error) {
	p := &s.probing
	if p.latest == nil || time.Now().Before(p.next) {
		return false, nil
	}
	l, err := s.Store.Letter(ctx, p.latest.Letter)
	switch {
	case errors.Is(err, store.ErrNotFound):
	case err != nil:
		return false, err
	case l.State == dlqv1.State_STATE_RESOLVED:
		p.quiet = quietProbes
	case l.Awaits(p.latest):
		p.quiet++
	default:
		p.quiet = 0
	}
	p.latest = nil
	return p.quiet >= quietProbes, nil
}

func (s *routeSender) resetRetries(ctx context.Context, retries pacing.Retries) error {
	s.probing = probing{}
	return s.lease.Write(ctx, func(tx *store.Tx) error {
		retries.LastSendTime = tx.Route.Retries.LastSendTime
		tx.Route.Retries = retries
		return nil
	})
}
