package intake

import (
	"context"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy/lifecycle"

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
func (e *Examined) Incomplete() bool { return e.arrival.unreadableKeyErr != nil }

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
	if err != nil {
		return results(arrivals), err
	}
	in.tellPassed(route, arrivals)
	if !wrote {
		return results(arrivals), nil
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
	if err := in.encodeAll(ctx, route, kept); err != nil {
		return nil, err
	}
	err = in.write(ctx, route, arrivals, (*ledger).screen)
	return results(arrivals), err
}

func (in *Intake) tellPassed(route *catalog.Route, arrivals []*arrival) {
	for _, a := range arrivals {
		action := a.result.Verdict.GetAction()
		if in.hooks.Traffic != nil && (action == dlqv1.Action_ACTION_PROCESS || action == dlqv1.Action_ACTION_PUBLISHED) {
			in.hooks.Traffic.Passed(route, a.message)
		}
	}
}

func (g *ledger) screen() {
	var businessKeys, orderKeys []string
	for _, a := range g.arrivals {
		// A message id proves nothing, so the completions of ids are not worth reading.
		if g.route.Idempotency().Explicit && a.businessKey != "" {
			businessKeys = append(businessKeys, identity.Key(a.businessKey))
		}
		if g.route.Supersedes() && a.orderKey != "" {
			orderKeys = append(orderKeys, identity.Key(a.orderKey))
		}
	}
	completions, marks := g.tx.Completions(businessKeys), g.tx.Marks(orderKeys)

	// Once one message's key cannot be read, any that follows could overtake it.
	var unreadableKeyErr error
	for _, a := range g.arrivals {
		if a.orderKey == "" && unreadableKeyErr == nil {
			unreadableKeyErr = a.unreadableKeyErr
		}
		m, l := g.find(a)
		facts := lifecycle.Screening{
			Letter: g.status(m.Letter), Send: m.Send, ForAnotherRoute: m.ForAnotherRoute, OrderUnknown: unreadableKeyErr != nil,
			Invalid:   a.event.GetKind() == dlqv1.EventKind_EVENT_KIND_SCREENED,
			Processed: g.processed(a, l, completions[identity.Key(a.businessKey)]), KeyHeld: g.keyHeld(a),
		}
		if mark, found := marks[identity.Key(a.orderKey)]; found {
			facts.Superseded = g.route.Order().After(mark, g.markOf(a, l))
		}

		switch ruling, why := lifecycle.Screen(facts); ruling {
		case lifecycle.Process:
			a.answer(l, &dlqv1.Verdict{Action: dlqv1.Action_ACTION_PROCESS})
		case lifecycle.SkipAndResolve:
			g.resolve(l, m.Send, why)
			fallthrough
		case lifecycle.Skip:
			a.answer(l, &dlqv1.Verdict{Action: dlqv1.Action_ACTION_SKIP, Ack: true, Detail: why})
		case lifecycle.DeadLetter:
			g.fail(a)
		case lifecycle.ParkBehindKey:
			g.park(a)
		case lifecycle.LeaveWithBroker:
			a.result.Err = unreadableKeyErr
		}
	}
}

func (g *ledger) processed(a *arrival, l *store.Letter, completions []lifecycle.Completion) lifecycle.Certainty {
	if len(completions) == 0 {
		return lifecycle.No
	}
	message := lifecycle.Message{Digest: a.clues.Digest, Place: identity.PlaceOf(a.message.GetOrigin()), FirstSeen: g.tx.Now}
	if l != nil {
		message.FirstSeen = l.CreateTime
	}
	return g.route.Idempotency().Processed(message, completions)
}

// keyHeld says whether an open letter of the arrival's key may come before it. None does when
// a message is screened again after a later one of its batch was dead-lettered.
func (g *ledger) keyHeld(a *arrival) bool {
	queue, found := g.queues[identity.Key(a.orderKey)]
	return found && g.route.Order().After(g.letterMark(queue.Head), g.markOf(a, nil)) != lifecycle.Surely
}

func (g *ledger) park(a *arrival) {
	a.group = parkedGroup
	if a.event == nil {
		a.event = &dlqv1.Event{Kind: dlqv1.EventKind_EVENT_KIND_PARKED, Time: g.tx.Now.Proto()}
	}
	if l := g.create(a, lifecycle.Status{State: dlqv1.State_STATE_PARKED}); l != nil {
		a.answer(l, lifecycle.CustodyVerdict(l.Status, g.tx.Now))
	}
}
