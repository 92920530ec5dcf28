package bulk

import (
	"context"

	"github.com/dlq-gateway/dlq/gateway/internal/approval"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

// heldAs has the verbs that can need approval. To resolve letters closes them as a discard does.
var heldAs = map[Verb]dlqv1.ApprovalAction{Discard: approval.Discard, Resolve: approval.Resolve, Purge: approval.Purge}

// admit fails if an order must wait for approval. For an order that only counts, it returns why it would.
func (o Order) admit(ctx context.Context, db *store.Store, route *catalog.Route, ids []int64) (reason string, err error) {
	action, canBeHeld := heldAs[o.Verb]
	if !canBeHeld {
		return "", nil
	}
	ask := approval.Ask{Route: route, Action: action, By: approval.Caller(ctx, o.Actor), Letters: int64(len(ids)), Filter: o.Filter, Note: o.Note}
	if o.ValidateOnly {
		return ask.Predict(ctx, db)
	}
	request, err := ask.AdmitOrHold(ctx, db, ids)
	if request == nil || err != nil {
		return "", err
	}
	return "", approval.Held(approval.NothingChanged, request)
}

// Approve carries out the order that a request holds, on the letters that matched when it was made.
func Approve(ctx context.Context, db *store.Store, decision approval.Decision) (*store.Approval, error) {
	return decision.Carry(ctx, db, func(ctx context.Context, request *store.Approval, letters []int64) (int64, error) {
		order := Order{Verb: Verb(words.Enum(request.Action)), Filter: request.Words.GetFilter(), Actor: request.Requester.Name, Note: request.Words.GetNote()}
		order.RequestID = approval.ChangeID(request)
		earlier, err := order.earlier(ctx, db, decision.Route.ID)
		if earlier.Finished || err != nil {
			return earlier.Letters, err
		}
		return order.commit(ctx, db, decision.Route, letters)
	})
}
