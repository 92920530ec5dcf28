package replay

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

const (
	// An outage takes this many recent returns, and more than half of recent retries.
	outageReturns = 50
	// Retries stop being recent after a pause of recentTime, or fade after recentRetries more.
	recentRetries = 1000
	// quietProbes in a row that stay away end an outage. One completion does too.
	quietProbes = 2
)

// probing is the ladder's state during an outage.
type probing struct {
	latest *store.Send
	next   time.Time
	quiet  int
}

func (p *probing) sent(send *store.Send, interval time.Duration) {
	p.latest, p.next = send, time.Now().Add(interval)
}

// countRetry adds a send to the route's recent retries. They are in its row
// because they often come back after the sender has gone idle.
func countRetry(tx *store.Tx) {
	row := &tx.Route
	if tx.Now.Sub(row.LadderTime) > recentTime {
		row.LadderSent, row.LadderReturned = 0, 0
	} else if row.LadderSent >= recentRetries {
		row.LadderSent, row.LadderReturned = row.LadderSent/2, row.LadderReturned/2
	}
	row.LadderSent, row.LadderTime = row.LadderSent+1, tx.Now
}

// watchForOutage starts and ends outages, and says whether one is on.
func (s *sender) watchForOutage(ctx context.Context) (bool, error) {
	now := store.Now()
	sent, returned := s.row.LadderSent, s.row.LadderReturned
	switch {
	case s.row.OutageSince == 0:
		stale := now.Sub(s.row.LadderTime) > recentTime+2*slices.Max(append([]time.Duration{0}, s.route.Retry.Delayed...))
		if stale || s.route.Retry.OutageLimit == 0 || now < s.row.OutageBarred || returned < outageReturns || 2*returned <= sent {
			return false, nil
		}
		s.Log.Warn("most retries come back; sending only probes", "route", s.route.Name, "sent", sent, "returned", returned)
		return true, s.setOutage(ctx, now, 0)
	case !s.route.InOutage(s.row, now):
		// The letters now get time to climb the rest of the ladder.
		s.Log.Warn("the outage has outlasted retry.outage_limit; retries spend their rungs again", "route", s.route.Name)
		return false, s.setOutage(ctx, 0, now.Add(s.route.Retry.OutageLimit))
	}
	over, err := s.probesSucceed(ctx)
	if !over || err != nil {
		return true, err
	}
	s.Log.Info("probes succeed; retrying everything again", "route", s.route.Name)
	return false, s.setOutage(ctx, 0, 0)
}

func (s *sender) probesSucceed(ctx context.Context) (bool, error) {
	p := &s.ladder.probing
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
	case l.Send == p.latest.Number && policy.InFlight(l.State):
		p.quiet++
	default:
		p.quiet = 0
	}
	p.latest = nil
	return p.quiet >= quietProbes, nil
}

func (s *sender) setOutage(ctx context.Context, since, barred store.Instant) error {
	s.ladder.probing = probing{}
	return s.lease.Write(ctx, func(tx *store.Tx) error {
		tx.Route.OutageSince, tx.Route.OutageBarred = since, barred
		tx.Route.LadderSent, tx.Route.LadderReturned = 0, 0
		return nil
	})
}
