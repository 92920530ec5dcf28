package approval

import (
	"context"
	"errors"
	"fmt"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
)

// Change makes the change of an approved request. It returns how many of the letters it and earlier
// tries have changed. It must be safe to repeat, also while another replica runs it.
type Change func(ctx context.Context, request *store.Approval, letters []int64) (int64, error)

// ChangeID is the same for every try at a request's change, so that they can share one audit entry.
func ChangeID(request *store.Approval) string {
	return fmt.Sprintf("approval %d %d", request.ID, request.CreateTime)
}

// Carry approves a request that is not for a replay, and makes its change.
func (d Decision) Carry(ctx context.Context, db *store.Store, change Change) (request *store.Approval, err error) {
	var letters []int64
	err = db.WriteEvenIfFull(ctx, d.Route.ID, func(tx *store.Tx) (err error) {
		request, err = d.Approve(tx)
		if err == nil && request.Open() {
			letters = tx.ApprovalLetters(d.Request)
		}
		return err
	})
	if err != nil || !request.Open() {
		return request, err
	}
	// An approver who stops waiting must not leave the change half done.
	ctx = context.WithoutCancel(ctx)
	changed, failure := change(ctx, request, letters)
	request, err = d.update(ctx, db, changed, func(request *store.Approval) {
		if failure == nil {
			request.State = approved
		}
	})
	if err := errors.Join(failure, err); err != nil {
		return nil, fmt.Errorf("request %d is approved, but its change was cut short; the gateway will try again: %w", d.Request, err)
	}
	return request, nil
}

// ForgetValues takes the filter and the notes out of the request for an erasure, which has deleted some letters.
func (d Decision) ForgetValues(ctx context.Context, db *store.Store, deleted int64) error {
	_, err := d.update(ctx, db, deleted, func(request *store.Approval) { *request = *withoutValues(*request) })
	return err
}

func (d Decision) update(ctx context.Context, db *store.Store, changed int64, edit func(*store.Approval)) (request *store.Approval, err error) {
	err = db.WriteEvenIfFull(ctx, d.Route.ID, func(tx *store.Tx) error {
		request = tx.Approval(d.Request)
		if request == nil {
			return fmt.Errorf("request %d: %w", d.Request, store.ErrNotFound)
		}
		request.Changed = max(request.Changed, changed)
		edit(request)
		tx.SaveApproval(request)
		return nil
	})
	return request, err
}
