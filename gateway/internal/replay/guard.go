package replay

import (
	"cmp"
	"fmt"
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	// Sends stay recent for at least recentTime and recentSends.
	recentTime  = 30 * time.Second
	recentSends = 100

	defaultReturnRatio = 0.25
	// minReturns keeps a few unlucky letters from pausing a job that has no canary.
	minReturns = 10

	defaultCanarySize    = 10
	defaultCanaryObserve = 10 * time.Second
	// maxCanaryStep ends the ramp of a job that has no rate to reach.
	maxCanaryStep = 10_000
)

// returnWindow turns running totals of sends and returns into recent ones.
type returnWindow struct{ older, newer checkpoint }

type checkpoint struct {
	time           time.Time
	sent, returned int64
}

func (w *returnWindow) observe(sent, returned int64, now time.Time) (recentSent, recentReturned int64) {
	present := checkpoint{now, sent, returned}
	if w.newer.time.IsZero() {
		w.older, w.newer = present, present
	} else if now.Sub(w.newer.time) >= recentTime && sent-w.newer.sent >= recentSends {
		w.older, w.newer = w.newer, present
	}
	return sent - w.older.sent, returned - w.older.returned
}

// guard keeps a job from feeding a consumer that is still broken.
type guard struct {
	ratio   float64
	returns returnWindow
	// step is the size of the canary's current step, and zero once the ramp is over.
	step, stepSent int
	observe        time.Duration
	watchUntil     time.Time
}

func returnRatio(request *dlqv1.CreateReplayRequest) float64 {
	if request.MaxReturnRatio == nil {
		return defaultReturnRatio
	}
	return request.GetMaxReturnRatio()
}

// canaryOf returns a request's canary with its defaults, or a zero size for none.
func canaryOf(request *dlqv1.CreateReplayRequest) (size int, observe time.Duration) {
	canary := request.GetCanary()
	if canary == nil {
		return 0, 0
	}
	return cmp.Or(int(canary.GetSize()), defaultCanarySize), cmp.Or(canary.GetObserve().AsDuration(), defaultCanaryObserve)
}

func newGuard(request *dlqv1.CreateReplayRequest) guard {
	g := guard{ratio: returnRatio(request)}
	g.step, g.observe = canaryOf(request)
	return g
}

// alarm takes a job's totals and says why it must pause, or is empty.
func (g *guard) alarm(totalSent, totalReturned int64, now time.Time) string {
	sent, returned := g.returns.observe(totalSent, totalReturned, now)
	// While a step is still going out, its returns are measured against all of it.
	expected := sent + int64(g.step-g.stepSent)
	if g.ratio >= 1 || g.step == 0 && returned < minReturns || float64(returned) <= g.ratio*float64(expected) {
		return ""
	}
	return fmt.Sprintf("paused because %d of the last %d letters sent came back, more than %.3g%%; fix the consumer, then resume",
		returned, max(sent, returned), 100*g.ratio)
}

// allow returns how many letters the canary lets go now, or else how long it still watches.
func (g *guard) allow(rate float64, now time.Time) (int, time.Duration) {
	if g.step > 0 && g.stepSent >= g.step {
		if wait := g.watchUntil.Sub(now); wait > 0 {
			return 0, wait
		}
		g.step, g.stepSent = nextStep(g.step, rate, g.observe), 0
	}
	if g.step == 0 {
		return maxBatch, 0
	}
	return g.step - g.stepSent, 0
}

// nextStep doubles a step, or returns zero once the rate would be the tighter limit.
func nextStep(step int, rate float64, observe time.Duration) int {
	if step >= maxCanaryStep || rate > 0 && float64(step) >= rate*observe.Seconds() {
		return 0
	}
	return 2 * step
}

func (g *guard) spend(sends int, now time.Time) {
	if g.step > 0 && sends > 0 {
		g.stepSent, g.watchUntil = g.stepSent+sends, now.Add(g.observe)
	}
}
