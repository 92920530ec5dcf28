package intake

import (
	"fmt"
	"math/rand/v2"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

// maxNotices is the length of history past which repeated news of one failure is not added.
const maxNotices = 200

// fail enters a failure: a new letter, a send that came back, or old news.
func (g *ledger) fail(a *arrival) {
	if a.result.Err != nil {
		return
	}
	m := g.match(a)
	switch {
	case m.letter == nil:
		if m.foreign {
			a.objection = "not retried, because it is a replay made for another route"
		}
		status := store.Status{Reason: a.event.GetReason(), Attempts: int64(a.event.GetAttempts()), FailureTime: store.At(a.lastTime)}
		status.State, status.Detail = g.nextState(a, a.payload, nil, &status)
		if m.letter = g.create(a, status); m.letter == nil {
			return
		}
		g.failures = append(g.failures, status.Reason)
	case m.repeat:
	case m.awaited():
		g.failAgain(a, m)
		g.remember(a, m)
	default:
		if m.number() == m.letter.Send {
			m.letter.Flags &^= store.Unsettled
		}
		if m.letter.Events < maxNotices {
			g.record(a, m)
		}
		g.remember(a, m)
	}
	if a.event.GetKind() == dlqv1.EventKind_EVENT_KIND_CAPTURED {
		// No one waits for its verdict.
		return
	}
	a.result = g.custodyResult(m.letter)
	if a.event.GetReason() == m.letter.Reason {
		a.result.Verdict.Violations = g.route.Inspector.RedactViolations(a.event.GetViolations())
	}
}

func (g *ledger) record(a *arrival, m match) {
	event := proto.CloneOf(a.event)
	event.Send, event.Time = int32(m.number()), nil
	g.tx.Record(m.letter, event)
}

func (g *ledger) failAgain(a *arrival, m match) {
	l := m.letter
	g.record(a, m)
	l.Reason, l.Group, l.FailureEvent = a.event.GetReason(), a.group.ID, l.Events
	l.Attempts += int64(a.event.GetAttempts())
	if l.FailureTime = store.At(a.lastTime); l.FailureTime == 0 {
		l.FailureTime = g.tx.Now
	}
	l.Flags &^= store.Unsettled | store.Unpublished
	state, detail := g.nextState(a, l.Payload, m.send, &l.Status)
	due := l.DueTime
	if g.tx.Move(l, policy.Fail, state, detail); state == dlqv1.State_STATE_RETRYING {
		l.DueTime = due
	}
	g.tx.CountFailure(a.group)
	g.failures = append(g.failures, l.Reason)
	if m.send.Job == 0 {
		g.tx.Route.LadderReturned++
	}
	g.tx.SetResult(m.send.Job, m.send.Item, store.Result{State: dlqv1.ItemState_ITEM_STATE_RETURNED}, l.Reason.String())
}

// nextState decides between the ladder and a person. For the ladder it also sets
// the status's rung and due time. send is nil for the original.
func (g *ledger) nextState(a *arrival, payload dlqv1.PayloadState, send *store.Send, status *store.Status) (dlqv1.State, string) {
	const dead = dlqv1.State_STATE_DEAD
	switch {
	case send != nil && send.Job != 0:
		return dead, fmt.Sprintf("it failed again after replay %d", send.Job)
	case !policy.Retriable(a.event.GetReason()), len(g.route.Retry.Delayed) == 0,
		a.event.GetKind() == dlqv1.EventKind_EVENT_KIND_CAPTURED && !g.route.Retry.Captured:
		return dead, ""
	case payload == dlqv1.PayloadState_PAYLOAD_STATE_MISSING, payload == dlqv1.PayloadState_PAYLOAD_STATE_OMITTED:
		return dead, "not retried, because the gateway does not have its payload"
	case a.objection != "":
		return dead, a.objection
	}
	rung := status.Rung
	if rung > 0 && g.route.InOutage(g.tx.Route, g.tx.Now) {
		rung--
	}
	wait, ok := g.route.Ladder().Wait(int(rung), rand.Float64())
	if !ok {
		return dead, "it failed on every rung of the retry ladder"
	}
	status.Rung, status.DueTime = rung+1, g.tx.Now.Add(wait)
	g.dueSoon = g.dueSoon || wait < soon
	return dlqv1.State_STATE_RETRYING, ""
}

// custodyResult tells a caller that the gateway has its message.
func (g *ledger) custodyResult(l *store.Letter) Result {
	verdict := &dlqv1.Verdict{Ack: true, LetterId: strconv.FormatInt(l.ID, 10), Reason: l.Reason, Detail: l.Detail}
	switch l.State {
	case dlqv1.State_STATE_RETRYING:
		verdict.Action, verdict.RetryAfter = dlqv1.Action_ACTION_RETRY_SCHEDULED, durationpb.New(max(l.DueTime.Sub(g.tx.Now), 0))
	case dlqv1.State_STATE_PARKED:
		verdict.Action = dlqv1.Action_ACTION_PARKED
	case dlqv1.State_STATE_DEAD, dlqv1.State_STATE_IN_DOUBT, dlqv1.State_STATE_DISCARDED:
		verdict.Action = dlqv1.Action_ACTION_DEAD_LETTERED
	default:
		verdict.Action, verdict.Detail = dlqv1.Action_ACTION_SKIP, "this failure is known, and its letter has since been sent again or resolved"
	}
	return Result{Verdict: verdict, Letter: l.Status}
}
