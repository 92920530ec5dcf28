package erasure

import (
	"cmp"
	"context"
	"fmt"

	"github.com/dlq-gateway/dlq/gateway/internal/approval"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/internal/words"
)

func (o Order) ask(ctx context.Context, route *catalog.Route) approval.Ask {
	return approval.Ask{
		Route: route, Action: approval.Erase, By: approval.Caller(ctx, o.Actor),
		Letters: int64(len(o.Letters[route.ID])), Filter: o.Filter, Note: o.Note,
	}
}

// ApprovalReason says why an order would wait for approval on some route, or returns "".
func (e Eraser) ApprovalReason(ctx context.Context, order Order) (string, error) {
	for _, route := range order.Routes {
		reason, err := order.ask(ctx, route).Predict(ctx, e.Store)
		if reason != "" && len(order.Routes) > 1 {
			reason = fmt.Sprintf("on route %s %s", route.Name, reason)
		}
		if reason != "" || err != nil {
			return reason, err
		}
	}
	return "", nil
}

// EraseOrHold erases at once on the routes that need no approval. For each other route it makes
// a request, which that route's admins decide on, and then it fails.
func (e Eraser) EraseOrHold(ctx context.Context, order Order) (deleted int64, err error) {
	var held []*store.Approval
	now := order
	now.Routes, now.Letters = nil, map[int64][]int64{}
	for _, route := range order.Routes {
		request, err := order.ask(ctx, route).AdmitOrHold(ctx, e.Store, order.Letters[route.ID])
		switch {
		case err != nil:
			return 0, err
		case request != nil:
			held = append(held, request)
		default:
			now.Routes, now.Letters[route.ID] = append(now.Routes, route), order.Letters[route.ID]
		}
	}
	if len(now.Routes) == 0 && len(held) > 0 {
		return 0, approval.Held(approval.NothingChanged, held...)
	}
	deleted, err = e.Erase(ctx, now)
	if len(held) > 0 {
		err = cmp.Or(err, approval.Held("the erasure is not finished. It erased "+words.Count(deleted, "letter")+" on the routes that need no approval", held...))
	}
	return deleted, err
}

// Approve carries out the erasure that a request holds, on the letters that matched when it was made.
func (e Eraser) Approve(ctx context.Context, decision approval.Decision) (*store.Approval, error) {
	return decision.Carry(ctx, e.Store, func(ctx context.Context, request *store.Approval, letters []int64) (int64, error) {
		// The request keeps its filter for as long as a try after a crash would need it.
		if request.Words.GetFilter() == nil {
			return request.Changed, e.cleanUp(ctx, []int64{decision.Route.ID})
		}
		order := Order{
			Routes: []*catalog.Route{decision.Route}, Letters: map[int64][]int64{decision.Route.ID: letters},
			Filter: request.Words.GetFilter(), Actor: request.Requester.Name, Note: request.Words.GetNote(),
			requestKey: []byte(approval.ChangeID(request)),
		}
		return e.erase(ctx, order, func(ctx context.Context, deleted int64) error { return decision.ForgetValues(ctx, e.Store, deleted) })
	})
}
