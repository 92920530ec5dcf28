package pacing

import (
	"time"

	"github.com/dlq-gateway/dlq/policy"
)

const (
	// An outage takes this many recent returns, and more than half of recent retries.
	outageReturns = 50
	// The count of recent retries starts afresh after a gap of recentTime, and is
	// halved whenever it reaches recentRetries.
	recentRetries = 1000
)

// Retries is the recent record of a route's ladder. It is stored with the route,
// because retries often come back after the sender has gone idle.
type Retries struct {
	Sent, Returned int64
	LastSendTime   policy.Instant
	// OutageSince is set while the ladder sends only probes.
	OutageSince policy.Instant
	// No new outage starts before NoOutageUntil.
	NoOutageUntil policy.Instant
}

// CountSend returns the record after one more retry.
func (r Retries) CountSend(now policy.Instant) Retries {
	if now.Sub(r.LastSendTime) > recentTime {
		r.Sent, r.Returned = 0, 0
	} else if r.Sent >= recentRetries {
		r.Sent, r.Returned = r.Sent/2, r.Returned/2
	}
	r.Sent, r.LastSendTime = r.Sent+1, now
	return r
}

// InOutage says whether the ladder is sending only probes. limit is the longest that this lasts.
func (r Retries) InOutage(limit time.Duration, now policy.Instant) bool {
	return r.OutageSince != 0 && now < r.OutageSince.Add(limit)
}

// StartsOutage says whether so many retries have come back that an outage begins.
func (r Retries) StartsOutage(limit, longestRung time.Duration, now policy.Instant) bool {
	recent := now.Sub(r.LastSendTime) <= recentTime+2*longestRung
	return recent && limit > 0 && now >= r.NoOutageUntil && r.Returned >= outageReturns && 2*r.Returned > r.Sent
}
