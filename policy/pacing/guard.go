package pacing

import (
	"cmp"
	"fmt"
	"math"
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

const (
	// Sends count as recent for at least recentTime and recentSends.
	recentTime  = 30 * time.Second
	recentSends = 100

	defaultReturnRatio = 0.25
	// minReturns keeps a few unlucky letters from pausing a job that has no canary.
	minReturns = 10

	defaultCanarySize = 10
	// maxCanaryStep ends the ramp of a job that has no rate to reach.
	maxCanaryStep = 10_000

	minDefaultObserve = 10 * time.Second
	maxObserve        = 24 * time.Hour
	// maxReturnDelay bounds what one return can teach. A longer delay is a consumer that was away.
	maxReturnDelay = 15 * time.Minute
)

// LearnReturnDelay adds one return to a route's estimate of how long returns take.
// The estimate rises at once and falls slowly.
func LearnReturnDelay(estimate, took time.Duration) time.Duration {
	return max(min(took, maxReturnDelay), estimate-estimate/64)
}

// Guard keeps a job from feeding a consumer that is still broken.
type Guard struct {
	// Ratio is the share of recent sends that may come back.
	Ratio float64
	// CanarySize is the size of the canary's first step, or zero for no canary.
	CanarySize int64
	// Observe is how long the canary watches each step.
	Observe time.Duration
}

// GuardOf returns the guard that a request asks for. returnDelay is how long a
// failure is expected to take to come back.
func GuardOf(request *dlqv1.CreateReplayRequest, returnDelay time.Duration) Guard {
	g := Guard{Ratio: defaultReturnRatio}
	if request.MaxReturnRatio != nil {
		g.Ratio = request.GetMaxReturnRatio()
	}
	if canary := request.GetCanary(); canary != nil {
		withMargin := (returnDelay + returnDelay/4 + 2*time.Second).Round(time.Second)
		g.CanarySize = cmp.Or(int64(canary.GetSize()), defaultCanarySize)
		g.Observe = cmp.Or(canary.GetObserve().AsDuration(), min(max(withMargin, minDefaultObserve), maxObserve))
	}
	return g
}

// Totals are a job's counts.
type Totals struct {
	Pending int64
	// Sent includes the letters that came back, were completed or are in doubt.
	Sent     int64
	Returned int64
	// Unheard is how many of those sent have neither come back nor been completed.
	Unheard int64
}

// Progress is where a guard stands. It is stored as JSON with its job, and the zero
// value is the start.
type Progress struct {
	// Recent sends are those after Older. Newer replaces it once it is old enough.
	Older Checkpoint `json:"older"`
	Newer Checkpoint `json:"newer"`
	// Steps counts the canary's finished steps. RampOver says that there are no more.
	Steps    int  `json:"steps"`
	RampOver bool `json:"rampOver"`
	// StepStart is the job's total of sends when the current step began.
	StepStart int64 `json:"stepStart"`
	// WatchUntil is zero unless the canary is watching.
	WatchUntil policy.Instant `json:"watchUntil"`
}

// Checkpoint is a job's totals at one time.
type Checkpoint struct {
	Time     policy.Instant `json:"time"`
	Sent     int64          `json:"sent"`
	Returned int64          `json:"returned"`
}

// Restart returns the progress of a resumed job. Earlier returns do not count against it,
// unless it was paused in its last watch, which then goes on.
func (p Progress) Restart(totals Totals, now policy.Instant) Progress {
	if p.WatchUntil != 0 && totals.Pending == 0 {
		return p
	}
	present := Checkpoint{now, totals.Sent, totals.Returned}
	return Progress{Older: present, Newer: present, StepStart: totals.Sent}
}

// step returns the size of the canary's current step, or zero if none limits the job.
func (g Guard) step(p Progress) int64 {
	if p.RampOver {
		return 0
	}
	return g.CanarySize << p.Steps
}

// isLastStep says whether the rate, from the next step on, would be the tighter limit.
func (g Guard) isLastStep(step int64, rate float64) bool {
	return step >= maxCanaryStep || rate > 0 && float64(step) >= rate*g.Observe.Seconds()
}

// Next returns what becomes of a running job: its state, and its progress.
func (g Guard) Next(p Progress, totals Totals, rate float64, now policy.Instant) (dlqv1.ReplayState, Progress) {
	switch {
	case totals.Pending == 0 && g.CanarySize == 0:
		return dlqv1.ReplayState_REPLAY_STATE_DONE, p
	case g.TooManyReturns(p, totals):
		p.WatchUntil = 0
		return dlqv1.ReplayState_REPLAY_STATE_PAUSED, p
	}
	p = g.advance(p, totals, rate, now)
	if totals.Pending == 0 && (p.WatchUntil == 0 || totals.Unheard == 0) {
		p.WatchUntil = 0
		return dlqv1.ReplayState_REPLAY_STATE_DONE, p
	}
	return dlqv1.ReplayState_REPLAY_STATE_RUNNING, p
}

// Rewatch starts the current watch again. Use it when no one was looking for a while, as
// after a restart, since returns may still wait on the broker.
func (g Guard) Rewatch(p Progress, now policy.Instant) Progress {
	if p.WatchUntil != 0 {
		p.WatchUntil = now.Add(g.Observe)
	}
	return p
}

// advance starts and ends the canary's watches, and ages the recent sends. The canary
// watches after each full step, and after the job's last send.
func (g Guard) advance(p Progress, totals Totals, rate float64, now policy.Instant) Progress {
	if p.Newer.Time == 0 {
		p.Newer.Time = now
	} else if now.Sub(p.Newer.Time) >= recentTime && totals.Sent-p.Newer.Sent >= recentSends {
		p.Older, p.Newer = p.Newer, Checkpoint{now, totals.Sent, totals.Returned}
	}

	step, sent := g.step(p), totals.Sent-p.StepStart
	switch {
	case g.CanarySize == 0:
	case p.WatchUntil == 0:
		if step > 0 && sent >= step || totals.Pending == 0 && sent > 0 {
			p.WatchUntil = now.Add(g.Observe)
		}
	case now >= p.WatchUntil:
		p.RampOver = p.RampOver || g.isLastStep(step, rate)
		p.Steps, p.StepStart, p.WatchUntil = p.Steps+1, totals.Sent, 0
	}
	return p
}

// Allow returns how many letters the canary lets go now.
func (g Guard) Allow(p Progress, totals Totals) int {
	step := g.step(p)
	switch {
	case p.WatchUntil != 0:
		return 0
	case step == 0:
		return MaxBatch
	}
	return int(min(max(step-(totals.Sent-p.StepStart), 0), MaxBatch))
}

// Ramping says whether the canary still limits the job.
func (g Guard) Ramping(p Progress) bool { return g.step(p) > 0 }

// TooManyReturns says whether a job must pause.
func (g Guard) TooManyReturns(p Progress, totals Totals) bool {
	sent, returned := totals.Sent-p.Older.Sent, totals.Returned-p.Older.Returned
	if g.Ratio >= 1 || !g.Ramping(p) && returned < minReturns {
		return false
	}
	if g.Ramping(p) {
		// While a step is still going out, its returns are measured against all of it.
		sent += min(max(g.step(p)-(totals.Sent-p.StepStart), 0), totals.Pending)
	}
	return float64(returned) > g.Ratio*float64(sent)
}

// DescribeReturns tells a person why a job paused itself, with the figures as they are now.
func (g Guard) DescribeReturns(p Progress, totals Totals) string {
	sent, returned := totals.Sent-p.Older.Sent, totals.Returned-p.Older.Returned
	return fmt.Sprintf("paused because %d of the last %d letters sent came back, more than %.3g%%; fix the consumer, then resume",
		returned, max(sent, returned), 100*g.Ratio)
}

// Estimate returns how long the pending letters will take at a rate above zero,
// with the canary's remaining watches.
func (g Guard) Estimate(p Progress, totals Totals, rate float64, now policy.Instant) time.Duration {
	seconds := float64(totals.Pending) / rate
	for g.CanarySize > 0 {
		allowed := totals.Pending
		if step := g.step(p); step > 0 {
			allowed = min(allowed, max(step-(totals.Sent-p.StepStart), 0))
		}
		if p.WatchUntil == 0 {
			totals.Sent, totals.Pending = totals.Sent+allowed, totals.Pending-allowed
			p = g.advance(p, totals, rate, now)
		}
		if p.WatchUntil == 0 {
			break
		}
		seconds += max(p.WatchUntil.Sub(now), 0).Seconds()
		p = g.advance(p, totals, rate, p.WatchUntil)
	}
	return time.Duration(min(seconds, math.MaxInt32) * float64(time.Second)).Round(time.Millisecond)
}

// JobRate returns the tighter of two rates, where zero is unlimited.
func JobRate(own, route float64) float64 {
	if own == 0 || route == 0 {
		return max(own, route)
	}
	return min(own, route)
}
