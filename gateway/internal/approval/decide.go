package approval

import (
	"context"
	"errors"
	"fmt"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
	"github.com/dlq-gateway/dlq/policy"
)

// Decision is a person's answer to a request. The caller has checked the person's role.
type Decision struct {
	Route   *catalog.Route
	Request int64
	By      policy.Person
	Note    string
}

// Approve records an approval, and returns the request. If that is still open, the caller
// must carry it out and then call Finish. Approving twice does no more than once.
func (d Decision) Approve(tx *store.Tx) (*store.Approval, error) {
	request := tx.Approval(d.Request)
	switch {
	case request == nil:
		return nil, fmt.Errorf("request %d: %w", d.Request, store.ErrNotFound)
	case request.Requester.Is(d.By):
		return nil, problem.New(problem.PermissionDenied, "%q made request %d, so another person must approve it", d.By.Name, request.ID)
	case request.State == approved || request.State == applying:
		return request, nil
	case request.Open() && request.ExpireTime <= tx.Now:
		request.State = expired
		return nil, tooLate(request)
	case !request.Open():
		return nil, tooLate(request)
	}
	d.record(tx, request, applying, "approval.approve")
	tx.SaveApproval(request)
	return request, nil
}

// Finish ends an approved request.
func Finish(tx *store.Tx, request *store.Approval) {
	request.State = approved
	end(tx, request)
}

// Reject ends a request, and cancels its replay. Rejecting twice does no more than once.
func (d Decision) Reject(tx *store.Tx) (*store.Approval, error) {
	request := tx.Approval(d.Request)
	switch {
	case request == nil:
		return nil, fmt.Errorf("request %d: %w", d.Request, store.ErrNotFound)
	case request.State == rejected:
		return request, nil
	case request.State != pending:
		return nil, tooLate(request)
	}
	d.record(tx, request, rejected, "approval.reject")
	end(tx, request)
	verb := "rejected"
	if request.Requester.Is(d.By) {
		verb = "cancelled"
	}
	cancelJob(tx, request, verb+" by "+d.By.Name)
	return request, nil
}

func (d Decision) record(tx *store.Tx, request *store.Approval, state dlqv1.ApprovalState, action string) {
	request.State, request.Decider, request.DecideTime, request.Words.DecisionNote = state, d.By.Name, tx.Now, d.Note
	entry := auditEntry(request, d.By.Name, action)
	entry.Note = d.Note
	tx.Audit(entry)
}

// end saves a request that is no longer open.
func end(tx *store.Tx, request *store.Approval) {
	if request.Action == Erase {
		*request = *withoutValues(*request)
	}
	tx.SaveApproval(request)
}

// withoutValues returns a request without the filter and the notes, which can have a value to erase.
func withoutValues(request store.Approval) *store.Approval {
	request.Words = &dlqv1.Approval{LetterIds: request.Words.GetLetterIds()}
	return &request
}

func cancelJob(tx *store.Tx, request *store.Approval, detail string) {
	if job := tx.Job(request.Job); job != nil {
		job.State, job.Detail, job.EndTime = dlqv1.ReplayState_REPLAY_STATE_CANCELLED, detail, tx.Now
		tx.SaveJob(job)
	}
}

func tooLate(request *store.Approval) error {
	state := request.State
	switch state {
	case expired:
		return problem.New(problem.FailedPrecondition, "request %d has expired; its requester can ask again", request.ID)
	case applying:
		state = approved
	}
	return problem.New(problem.FailedPrecondition, "request %d was already %s by %s", request.ID, words.Enum(state), request.Decider)
}

// Expire ends the requests that nobody decided in time, and cancels their replays.
func Expire(ctx context.Context, db *store.Store) error {
	open, err := db.OpenApprovals(ctx)
	for _, due := range open {
		if due.State != pending || due.ExpireTime > store.Now() {
			continue
		}
		err = errors.Join(err, db.WriteEvenIfFull(ctx, due.Route, func(tx *store.Tx) error {
			request := tx.Approval(due.ID)
			if request == nil || request.State != pending || request.ExpireTime > tx.Now {
				return nil
			}
			request.State, request.DecideTime = expired, tx.Now
			end(tx, request)
			cancelJob(tx, request, "nobody approved it in time")
			tx.Audit(auditEntry(request, "retention", "approval.expire"))
			return nil
		}))
	}
	return err
}
