// Package bulk discards, restores, resolves or purges all the letters that match a filter.
package bulk

import (
	"context"
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy/lifecycle"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
)

// Verb is a change that applies to many letters at once.
type Verb string

// The verbs, as the audit log names them.
const (
	Discard Verb = "discard"
	Restore Verb = "restore"
	Resolve Verb = "resolve"
	Purge   Verb = "purge"
	// Erase is only for a Run. Package erasure does the rest of an erasure.
	Erase Verb = "erase"
)

// Order is a request to apply a verb.
type Order struct {
	Verb          Verb
	Filter        *dlqv1.Filter
	Actor, Note   string
	ValidateOnly  bool
	ExpectedCount *int64
	// RequestID, if set, lets the order be repeated safely.
	RequestID string
}

// Result is what an order did, or would do.
type Result struct {
	Changed int64
	// Unreadable counts the letters that the filter could not be evaluated on.
	Unreadable int64
	// Open counts the matches that a purge left because they are open.
	Open int64
	// ApprovalReason says why an order that only counts would need approval.
	ApprovalReason string
	// Warnings say why the filter may have matched nothing.
	Warnings []string
}

// namesLetters says that the filter has ids or states. Only then does a purge take open letters.
func (o Order) namesLetters() bool { return len(o.Filter.GetIds())+len(o.Filter.GetState()) > 0 }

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
	return !l.Open() || o.namesLetters() && l.State != dlqv1.State_STATE_SENDING
}

func (o Order) states() []dlqv1.State {
	if o.Verb == Purge {
		return []dlqv1.State{dlqv1.State_STATE_SENT, dlqv1.State_STATE_RESOLVED, dlqv1.State_STATE_DISCARDED}
	}
	return policy.Change(o.Verb).From()
}

// Apply carries out an order, or with ValidateOnly only counts.
func Apply(ctx context.Context, db *store.Store, route *catalog.Route, order Order) (Result, error) {
	if err := search.CheckDeliberate(order.Filter); err != nil {
		return Result{}, err
	}
	ids, result, err := order.find(ctx, db, route)
	if err != nil {
		return Result{}, err
	}
	// This comes after the search, so that it sees an earlier try that changed letters meanwhile.
	earlier, err := order.earlier(ctx, db, route.ID)
	if err != nil {
		return Result{}, err
	}
	if earlier.Finished {
		result.Changed = earlier.Letters
		return result, nil
	}
	if err := order.checkCount(len(ids), earlier); err != nil {
		return Result{}, err
	}
	if len(ids) == 0 && result.Open == 0 && earlier.Letters == 0 {
		result.Warnings, err = order.missingFields(ctx, db, route)
		if err != nil {
			return Result{}, err
		}
	}
	result.ApprovalReason, err = order.admit(ctx, db, route, ids)
	if err != nil {
		return Result{}, err
	}
	if order.ValidateOnly {
		result.Changed = int64(len(ids))
		return result, nil
	}
	result.Changed, err = order.commit(ctx, db, route, ids)
	// An earlier try may have left nothing to commit.
	result.Changed = max(result.Changed, earlier.Letters)
	return result, err
}

// commit changes letters, given oldest first, and returns how many it changed.
func (o Order) commit(ctx context.Context, db *store.Store, route *catalog.Route, ids []int64) (int64, error) {
	run := Run{
		Store: db, Route: route.ID, Verb: o.Verb, Note: o.Note, RequestKey: o.requestKey(),
		Audit: store.Action{
			Actor: o.Actor, Name: string(o.Verb), Note: o.Note,
			Target: onlyID(o.Filter), Detail: search.DescribeFilter(o.Filter),
		},
		Choose: func(_ *store.Tx, letters []*store.Letter) []*store.Letter {
			return slices.DeleteFunc(letters, func(l *store.Letter) bool { return !o.applies(l) })
		},
	}
	// Newest first. Closing the first letter of a key would release the next, which is to be closed too.
	slices.Reverse(ids)
	// A caller that stops waiting must not leave its order half done.
	err := run.Commit(context.WithoutCancel(ctx), ids)
	return run.Changed, err
}

// find returns the letters to change, and counts those that are left out.
func (o Order) find(ctx context.Context, db *store.Store, route *catalog.Route) (ids []int64, result Result, err error) {
	selection, err := search.Select(db, []*catalog.Route{route}, o.Filter, o.states(), "")
	if err != nil {
		return nil, result, err
	}
	err = selection.Scan(ctx, func(found []*store.Letter) {
		for _, l := range found {
			if o.applies(l) {
				ids = append(ids, l.ID)
			} else if o.Verb == Purge {
				result.Open++
			}
		}
	})
	result.Unreadable = selection.Unreadable()
	if err != nil || o.Verb != Purge || o.namesLetters() || o.Filter.GetBlocking() {
		return ids, result, err
	}
	open, err := search.Select(db, []*catalog.Route{route}, o.Filter, search.UnsettledStates, "")
	if err != nil {
		return nil, result, err
	}
	left, err := open.Count(ctx)
	result.Open += left
	result.Unreadable += open.Unreadable()
	return ids, result, err
}

// missingFields looks at letters in any state, because those that the verb applies to may be few.
func (o Order) missingFields(ctx context.Context, db *store.Store, route *catalog.Route) ([]string, error) {
	selection, err := search.Select(db, []*catalog.Route{route}, o.Filter, nil, "")
	if err != nil {
		return nil, err
	}
	return selection.Warnings(ctx)
}

func onlyID(filter *dlqv1.Filter) string {
	if len(filter.GetIds()) == 1 {
		return filter.GetIds()[0]
	}
	return ""
}

// Change applies a verb to letters whose state allows it.
func Change(tx *store.Tx, letters []*store.Letter, verb Verb, actor, note string) {
	switch verb {
	case Purge:
		tx.Purge(letters)
		return
	case Erase:
		tx.Erase(letters)
		return
	}
	// The job that left a letter in doubt hears how that ended.
	inDoubt := slices.DeleteFunc(slices.Clone(letters), func(l *store.Letter) bool { return l.State != dlqv1.State_STATE_IN_DOUBT })
	sends := tx.Sends(store.IDs(inDoubt))
	for _, l := range letters {
		tx.Apply(l, sends.Get(l.ID, l.Send), lifecycle.ByHand(l.Status, policy.Change(verb), envelope.Clean(actor), note, tx.Now))
	}
}
