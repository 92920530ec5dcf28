package intake

import (
	"math/rand/v2"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/match"
	"github.com/dlq-gateway/dlq/policy/pacing"
)

// soon is the wait below which the sender is woken, rather than left to notice.
const soon = time.Second

// fail enters a failure: a new letter, a send that came back, or one that is already known.
func (g *ledger) fail(a *arrival) {
	if a.result.Err != nil {
		return
	}
	m, l := g.find(a)
	switch {
	case l == nil:
		l = g.failFirst(a, m)
	case !m.Repeat:
		g.failAgain(a, l, m.Send)
		g.remember(a, l.ID, m.SendNumber())
	}
	if l == nil {
		return
	}
	if l.State == dlqv1.State_STATE_RETRYING && l.DueTime.Sub(g.tx.Now) < soon {
		g.wakeSender = true
	}
	// No one waits for the verdict on a captured letter.
	if !a.captured() {
		a.answer(l, lifecycle.CustodyVerdict(l.Status, g.tx.Now))
		if a.event.GetReason() == l.Reason {
			a.result.Verdict.Violations = g.route.Inspector.RedactViolations(a.event.GetViolations())
		}
	}
}

func (g *ledger) failFirst(a *arrival, m match.Match) *store.Letter {
	if m.ForAnotherRoute {
		a.noRetry = "not retried, because it is a replay made for another route"
	}
	l := g.create(a, lifecycle.FirstFailure(g.failureOf(a, a.payload), g.tx.Now))
	if l != nil {
		g.failures = append(g.failures, l.Reason)
	}
	return l
}

func (g *ledger) failAgain(a *arrival, l *store.Letter, send *lifecycle.Send) {
	step := lifecycle.LaterFailure(l.Status, send, g.failureOf(a, l.Payload), g.tx.Now)
	g.tx.Apply(l, send, step)
	if step.Change != policy.Fail {
		return
	}
	g.tx.CountFailure(a.group)
	g.failures = append(g.failures, l.Reason)
	row := &g.tx.Route
	row.ReturnDelay = pacing.LearnReturnDelay(row.ReturnDelay, g.tx.Now.Sub(send.ClaimTime))
	if send.Job == 0 {
		row.Retries.Returned++
	}
}

func (g *ledger) failureOf(a *arrival, payload dlqv1.PayloadState) lifecycle.Failure {
	return lifecycle.Failure{
		Event: a.event, Group: a.group.ID, Time: policy.At(a.lastTime), Payload: payload, NoRetry: a.noRetry,
		Ladder: g.route.Ladder(), RetryCaptured: g.route.Retry.Captured, InOutage: g.route.InOutage(g.tx.Route, g.tx.Now),
		Jitter: rand.Float64(),
	}
}
