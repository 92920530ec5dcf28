// Package pacing decides how fast letters are sent: the rate, the canary that guards a
// replay, and the probes of a retry ladder during an outage. It does no I/O.
package pacing

import (
	"time"
)

const (
	// MaxBatch is the most letters that are sent in one step.
	MaxBatch = 1000
	// A pacer waits for minShare of a second's sends, so that each commit carries
	// several, and saves up at most maxShare.
	minShare, maxShare = 0.02, 0.25
	// secondShare bounds the sends of any one second.
	secondShare = 1.05
)

// Pacer spreads sends evenly at a rate that can change at any time. A token
// bucket alone would let a saved-up burst and a full second's sends share one second.
type Pacer struct {
	tokens float64
	filled time.Time
	recent []spending
}

type spending struct {
	ended time.Time
	sends int
}

// Allow returns how many sends may start now, or else how long to wait. A rate of
// zero is unlimited.
func (p *Pacer) Allow(rate float64, now time.Time) (int, time.Duration) {
	for len(p.recent) > 0 && now.Sub(p.recent[0].ended) >= time.Second {
		p.recent = p.recent[1:]
	}
	if rate == 0 {
		p.filled = time.Time{}
		return MaxBatch, 0
	}
	rate = min(rate, 1e9)
	least := min(max(1, rate*minShare), MaxBatch)
	if p.filled.IsZero() {
		p.tokens = least
	} else {
		p.tokens = min(p.tokens+rate*now.Sub(p.filled).Seconds(), max(2, rate*maxShare))
	}
	p.filled = now
	if p.tokens < least {
		return 0, time.Duration(min((least-p.tokens)/rate, 1)*float64(time.Second)) + time.Microsecond
	}
	room := max(1, int(rate*secondShare))
	for _, spent := range p.recent {
		room -= spent.sends
	}
	if room <= 0 {
		return 0, p.recent[0].ended.Add(time.Second).Sub(now)
	}
	if rate < 1 {
		p.tokens = 1
	}
	return min(int(p.tokens), room, MaxBatch), 0
}

// Spend counts sends whose publishing has just ended. Counting from the end means
// that no delay in the broker can push two seconds' sends into one.
func (p *Pacer) Spend(sends int, now time.Time) {
	if sends > 0 {
		p.tokens -= float64(sends)
		p.recent = append(p.recent, spending{now, sends})
	}
}
