// Package bulk discards, restores, resolves or purges all the letters that match a filter.
package bulk

import (
	"cmp"
	"context"
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
)

// changeBatch is how many letters one commit changes, so that other writes get their turn.
const changeBatch = 1000

// Verb is a change that applies to many letters at once.
type Verb string

// The verbs, as the audit log names them.
const (
	Discard Verb = "discard"
	Restore Verb = "restore"
	Resolve Verb = "resolve"
	Purge   Verb = "purge"
)

// Order is a request to apply a verb.
type Order struct {
	Verb          Verb
	Filter        *dlqv1.Filter
	Actor, Note   string
	ValidateOnly  bool
	ExpectedCount *int64
}

// applies is asked again under the lock, as a letter can move after it was selected.
func (o Order) applies(l *store.Letter) bool {
	if states := o.Filter.GetState(); len(states) > 0 && !slices.Contains(states, l.State) {
		return false
	}
	switch o.Verb {
	case Discard:
		return policy.Discard.AppliesTo(l.State) && l.Open()
	case Restore:
		return policy.Restore.AppliesTo(l.State)
	case Resolve:
		return policy.Resolve.AppliesTo(l.State)
	}
	named := len(o.Filter.GetIds())+len(o.Filter.GetState()) > 0
	return !l.Open() || named && l.State != dlqv1.State_STATE_SENDING
}

func (o Order) states() []dlqv1.State {
	if o.Verb == Purge {
		return []dlqv1.State{dlqv1.State_STATE_SENT, dlqv1.State_STATE_RESOLVED, dlqv1.State_STATE_DISCARDED}
	}
	return policy.Change(o.Verb).From()
}

// Apply carries out an order, and returns how many letters it changed or would change.
func Apply(ctx context.Context, letters *store.Store, route *catalog.Route, order Order) (int64, error) {
	if err := search.CheckDeliberate(order.Filter); err != nil {
		return 0, err
	}
	selection, err := search.Select(letters, []*catalog.Route{route}, order.Filter, order.states(), "")
	if err != nil {
		return 0, err
	}
	var ids []int64
	err = selection.Scan(ctx, func(found []*store.Letter) error {
		ids = append(ids, store.IDs(slices.DeleteFunc(found, func(l *store.Letter) bool { return !order.applies(l) }))...)
		return nil
	})
	if err = cmp.Or(err, search.CheckCount(order.ExpectedCount, len(ids))); err != nil || order.ValidateOnly {
		return int64(len(ids)), err
	}

	// Newest first, so that closing the head of a key releases none that is also to close.
	slices.Reverse(ids)
	var changed, entry int64
	for batch := range slices.Chunk(ids, changeBatch) {
		var n int64
		// A caller that stops waiting must not leave its order half done.
		err := letters.Write(context.WithoutCancel(ctx), route.ID, func(tx *store.Tx) error {
			tx.Load(batch)
			var chosen []*store.Letter
			for _, id := range batch {
				if l := tx.Letter(id); l != nil && order.applies(l) {
					chosen = append(chosen, l)
				}
			}
			Change(tx, chosen, order.Verb, order.Actor, order.Note)
			if n = int64(len(chosen)); entry != 0 {
				tx.AuditMore(entry, n)
			} else {
				entry = tx.Audit(store.Action{
					Actor: order.Actor, Name: string(order.Verb), Letters: n, Note: order.Note,
					Target: onlyID(order.Filter), Detail: search.DescribeFilter(order.Filter),
				})
			}
			return nil
		})
		if err != nil {
			return changed, err
		}
		changed += n
	}
	return changed, nil
}

func onlyID(filter *dlqv1.Filter) string {
	if len(filter.GetIds()) == 1 {
		return filter.GetIds()[0]
	}
	return ""
}

// Change applies a verb to letters whose state allows it.
func Change(tx *store.Tx, letters []*store.Letter, verb Verb, actor, note string) {
	if verb == Purge {
		tx.Purge(letters)
		return
	}
	for _, l := range letters {
		to, kind := dlqv1.State_STATE_DISCARDED, dlqv1.EventKind_EVENT_KIND_DISCARDED
		switch {
		case verb == Resolve:
			to, kind = dlqv1.State_STATE_RESOLVED, dlqv1.EventKind_EVENT_KIND_RESOLVED
		case verb == Restore && l.Flags.Has(store.Unsettled):
			// Its last send may have arrived, which a replay must still be told.
			to, kind = dlqv1.State_STATE_IN_DOUBT, dlqv1.EventKind_EVENT_KIND_RESTORED
		case verb == Restore:
			to, kind = dlqv1.State_STATE_DEAD, dlqv1.EventKind_EVENT_KIND_RESTORED
		}
		if l.Flags &^= store.Unsettled; policy.InFlight(l.State) {
			l.Flags |= store.Unsettled
		}
		tx.Move(l, policy.Change(verb), to, note)
		tx.Record(l, &dlqv1.Event{Kind: kind, Send: int32(l.Send), Actor: envelope.Clean(actor), Detail: note})
	}
}
