package intake

import (
	"context"
	"slices"
	"strconv"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
)

var parkedGroup = policy.GroupOf(dlqv1.Reason_REASON_UNSPECIFIED,
	&dlqv1.Error{Type: "Parked", Message: "waits behind an earlier letter of its key"}, nil)

// Examined is a message whose payload has been checked and whose keys are known.
// It can be screened any number of times and then completed, by one goroutine at a time.
type Examined struct{ arrival arrival }

// OrderKey is empty on a route without ordering.
func (e *Examined) OrderKey() string { return e.arrival.orderKey }

// Incomplete says that the registry was down, and the message is worth examining again.
func (e *Examined) Incomplete() bool { return e.arrival.keysUnknown != nil }

// Examine checks messages against the route's schema.
func (in *Intake) Examine(ctx context.Context, route *catalog.Route, messages []*dlqv1.Message) []*Examined {
	examined := make([]*Examined, len(messages))
	for i, m := range messages {
		a, exam := in.examine(ctx, route, m, false)
		if exam.Invalid != dlqv1.Reason_REASON_UNSPECIFIED {
			a.classify(dlqv1.EventKind_EVENT_KIND_SCREENED, exam, payload.Report{})
		}
		examined[i] = &Examined{*a}
	}
	return examined
}

func arrivalsOf(examined []*Examined) []*arrival {
	copies := make([]arrival, len(examined))
	arrivals := make([]*arrival, len(examined))
	for i, e := range examined {
		copies[i] = e.arrival
		arrivals[i] = &copies[i]
	}
	return arrivals
}

// Screen says whether a handler should see each message, and takes custody of
// those that are invalid or must wait. When all can pass it only reads.
func (in *Intake) Screen(ctx context.Context, route *catalog.Route, examined []*Examined) ([]Result, error) {
	arrivals := arrivalsOf(examined)
	wrote, err := in.store.Rehearse(ctx, route.ID, func(tx *store.Tx) error {
		in.openLedger(tx, route, arrivals).screen()
		return nil
	})
	if err != nil || !wrote {
		return results(arrivals), err
	}
	rehearsed := arrivals
	arrivals = arrivalsOf(examined)
	var kept []*arrival
	for i, a := range arrivals {
		if rehearsed[i].stored {
			a.event = rehearsed[i].event
			kept = append(kept, a)
		}
	}
	if err = in.pack(ctx, route, kept); err == nil {
		err = in.write(ctx, route, arrivals, (*ledger).screen)
	}
	return results(arrivals), err
}

func (g *ledger) screen() {
	var businessKeys, orderKeys []string
	for _, a := range g.arrivals {
		if g.route.IdempotencyKey.Source != "" && a.businessKey != "" {
			businessKeys = append(businessKeys, identity.Key(a.businessKey))
		}
		if g.route.Supersedes() && a.orderKey != "" {
			orderKeys = append(orderKeys, identity.Key(a.orderKey))
		}
	}
	completions, marks := g.tx.Completions(businessKeys), g.tx.Marks(orderKeys)
	var blind error
	for _, a := range g.arrivals {
		if a.orderKey == "" && blind == nil {
			blind = a.keysUnknown
		}
		m := g.match(a)
		forced := m.send != nil && m.send.Flags.Has(store.Forced)
		mark, marked := marks[identity.Key(a.orderKey)]
		queue, held := g.queues[identity.Key(a.orderKey)]
		switch {
		case m.foreign:
			a.skip(m, "it is a replay made for another route")
		case m.letter != nil && !m.awaited():
			a.skip(m, "the gateway already has this message, as a letter that is "+m.letter.State.String())
		case m.letter == nil && blind != nil:
			// Its key, or that of one before it, cannot be read, so passing could break the order.
			a.result.Err = blind
		case a.event.GetKind() == dlqv1.EventKind_EVENT_KIND_SCREENED:
			g.fail(a)
		case !forced && g.processed(a, m, completions[identity.Key(a.businessKey)]):
			g.close(m, "its key was already completed with this payload")
			a.skip(m, "its key was already completed with this payload")
		case !forced && marked && mark.SurelyAfter(g.markOf(a, m)):
			g.close(m, "superseded: a later message of its key was completed")
			a.skip(m, "a later message of its key was completed")
		case held && m.letter == nil && !g.precedes(a, queue.Head):
			g.park(a)
		default:
			a.answer(m, &dlqv1.Verdict{Action: dlqv1.Action_ACTION_PROCESS})
		}
	}
}

func (g *ledger) processed(a *arrival, m match, completions []store.Completion) bool {
	return slices.ContainsFunc(completions, func(c store.Completion) bool {
		return c.Digest == a.digest && (m.letter != nil || g.tx.Now.Sub(c.Time) < g.route.IdempotencyWindow)
	})
}

// markOf is a message's place in its key's order. A send has its letter's place.
func (g *ledger) markOf(a *arrival, m match) store.Mark {
	if m.letter != nil {
		return store.MarkOf(g.tx.Origin(m.letter), m.letter.CreateTime)
	}
	return a.mark()
}

// precedes says whether a message is known to come before the head of its key, as
// when it is screened again after a later one of its batch was dead-lettered.
func (g *ledger) precedes(a *arrival, head *store.Letter) bool {
	own := a.mark()
	return own.Position > 0 && own.Position < head.Position && store.MarkOf(g.tx.Origin(head), 0).SurelyAfter(own)
}

func (g *ledger) park(a *arrival) {
	a.group = parkedGroup
	if a.event == nil {
		a.event = &dlqv1.Event{Kind: dlqv1.EventKind_EVENT_KIND_PARKED, Time: g.tx.Now.Proto()}
	}
	if l := g.create(a, store.Status{State: dlqv1.State_STATE_PARKED}); l != nil {
		a.result = g.custodyResult(l)
	}
}

func (a *arrival) skip(m match, why string) {
	a.answer(m, &dlqv1.Verdict{Action: dlqv1.Action_ACTION_SKIP, Ack: true, Detail: why})
}

func (a *arrival) answer(m match, verdict *dlqv1.Verdict) {
	a.result = Result{Verdict: verdict}
	if m.letter != nil {
		verdict.LetterId, a.result.Letter = strconv.FormatInt(m.letter.ID, 10), m.letter.Status
	}
}
