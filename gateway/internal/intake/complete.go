package intake

import (
	"context"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// Complete records that messages were handled, and resolves their letters.
func (in *Intake) Complete(ctx context.Context, route *catalog.Route, examined []*Examined) ([]Result, error) {
	arrivals := arrivalsOf(examined)
	err := in.write(ctx, route, arrivals, (*ledger).complete)
	return results(arrivals), err
}

func (g *ledger) complete() {
	latest := map[string]store.Mark{}
	for _, a := range g.arrivals {
		m := g.match(a)
		if a.businessKey != "" {
			g.tx.Complete(identity.Key(a.businessKey), store.Completion{Digest: a.digest, Time: g.tx.Now})
		}
		if l := m.letter; l != nil && l.BusinessKey != "" {
			// After a patch, this is what the letter's twins still look like.
			g.tx.Complete(l.BusinessKey, store.Completion{Digest: l.Digest, Time: g.tx.Now})
		}
		if key := identity.Key(a.orderKey); g.route.Supersedes() && key != "" {
			if mark := g.markOf(a, m); !latest[key].After(mark) {
				latest[key] = mark
			}
		}
		g.close(m, "")
		a.answer(m, &dlqv1.Verdict{Action: dlqv1.Action_ACTION_COMPLETED, Ack: true})
	}
	keys := make([]string, 0, len(latest))
	for key := range latest {
		keys = append(keys, key)
	}
	for key, stored := range g.tx.Marks(keys) {
		if stored.After(latest[key]) {
			delete(latest, key)
		}
	}
	g.tx.SetMarks(latest)
}

// close resolves the letter, if any, of a message that needs no more handling.
func (g *ledger) close(m match, why string) {
	l := m.letter
	if l == nil {
		return
	}
	if m.send != nil {
		g.tx.SetResult(m.send.Job, m.send.Item, store.Result{State: dlqv1.ItemState_ITEM_STATE_RESOLVED}, "")
	}
	if l.State == dlqv1.State_STATE_SENDING && m.number() != l.Send {
		// An earlier delivery got through after all, and another is on its way.
		l.Flags |= store.PossibleDuplicate
	}
	l.Flags &^= store.Unsettled
	if l.State != dlqv1.State_STATE_RESOLVED {
		g.tx.Move(l, policy.Complete, dlqv1.State_STATE_RESOLVED, why)
		g.tx.Record(l, &dlqv1.Event{Kind: dlqv1.EventKind_EVENT_KIND_RESOLVED, Send: int32(m.number()), Detail: why})
		g.dueSoon = g.dueSoon || g.route.Holds()
	}
}
