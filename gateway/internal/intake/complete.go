package intake

import (
	"context"
	"maps"
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/match"
)

// Identify is Examine for messages that will only be completed. It leaves out the schema check.
func (in *Intake) Identify(ctx context.Context, route *catalog.Route, messages []*dlqv1.Message) []*Examined {
	examined := make([]*Examined, len(messages))
	for i, m := range messages {
		a, _ := in.arrive(ctx, route, m, false, route.Inspector.Identify)
		examined[i] = &Examined{*a}
	}
	return examined
}

// Complete records that messages were handled, and resolves their letters.
func (in *Intake) Complete(ctx context.Context, route *catalog.Route, examined []*Examined) ([]Result, error) {
	arrivals := arrivalsOf(examined)
	err := in.merge(ctx, queue{route: route, completions: true}, arrivals)
	return results(arrivals), err
}

func (g *ledger) complete() {
	latest := map[string]lifecycle.Mark{}
	for _, a := range g.arrivals {
		m, l := g.find(a)
		g.recordCompletion(a, m, l)
		if g.route.Supersedes() && a.orderKey != "" {
			key, mark := identity.Key(a.orderKey), g.markOf(a, l)
			if g.route.Order().After(latest[key], mark) == lifecycle.No {
				latest[key] = mark
			}
		}
		g.resolve(l, m.Send, "")
		a.answer(l, &dlqv1.Verdict{Action: dlqv1.Action_ACTION_COMPLETED, Ack: true})
	}
	g.advanceMarks(latest)
}

func (g *ledger) recordCompletion(a *arrival, m match.Match, l *store.Letter) {
	done := lifecycle.Completion{Digest: a.clues.Digest, Time: g.tx.Now}
	// A send lies at a new place, which says nothing about where its letter's twins came from.
	if m.Send == nil && a.businessKey != "" {
		done.Place = identity.PlaceOf(a.message.GetOrigin())
	}
	if a.businessKey != "" {
		g.tx.Complete(identity.Key(a.businessKey), done)
	}
	if l != nil && l.BusinessKey != "" {
		// After a patch, this is what the letter's twins still look like.
		done.Digest = l.Digest
		g.tx.Complete(l.BusinessKey, done)
	}
}

// advanceMarks stores the latest completed message of each key, unless a later one is there.
func (g *ledger) advanceMarks(latest map[string]lifecycle.Mark) {
	for key, stored := range g.tx.Marks(slices.Collect(maps.Keys(latest))) {
		if g.route.Order().After(stored, latest[key]) != lifecycle.No {
			delete(latest, key)
		}
	}
	g.tx.SetMarks(latest)
}

// resolve closes the letter, if there is one, of a message that needs no more handling.
func (g *ledger) resolve(l *store.Letter, send *lifecycle.Send, why string) {
	if l == nil {
		return
	}
	step := lifecycle.Complete(l.Status, send, why, g.tx.Now)
	g.tx.Apply(l, send, step)
	if step.Change != "" && g.route.Holds() {
		// The next letter of its key may be due now.
		g.wakeSender = true
	}
}
