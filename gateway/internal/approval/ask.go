// Package approval holds back the calls that a route wants a second person to see, and records
// the decisions. It changes no letter: packages jobs, bulk and erasure carry out what was approved.
package approval

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
	"github.com/dlq-gateway/dlq/policy"
)

// The actions that can be held.
const (
	Replay  = dlqv1.ApprovalAction_APPROVAL_ACTION_REPLAY
	Discard = dlqv1.ApprovalAction_APPROVAL_ACTION_DISCARD
	Resolve = dlqv1.ApprovalAction_APPROVAL_ACTION_RESOLVE
	Purge   = dlqv1.ApprovalAction_APPROVAL_ACTION_PURGE
	Erase   = dlqv1.ApprovalAction_APPROVAL_ACTION_ERASE
)

const (
	pending  = dlqv1.ApprovalState_APPROVAL_STATE_PENDING
	applying = dlqv1.ApprovalState_APPROVAL_STATE_APPLYING
	approved = dlqv1.ApprovalState_APPROVAL_STATE_APPROVED
	rejected = dlqv1.ApprovalState_APPROVAL_STATE_REJECTED
	expired  = dlqv1.ApprovalState_APPROVAL_STATE_EXPIRED

	// maxOpen bounds one requester's open requests on a route, each of which has an alert.
	maxOpen      = 100
	shownLetters = 100
)

// Caller returns the person behind an actor's name. ctx is that of the actor's call, if there is one.
func Caller(ctx context.Context, actor string) policy.Person {
	return policy.Person{Name: actor, Subject: auth.Subject(ctx)}
}

// Ask is a call that may need approval.
type Ask struct {
	Route   *catalog.Route
	Action  dlqv1.ApprovalAction
	By      policy.Person
	Letters int64
	// Extras name what makes a replay more than a plain resend, such as "a patch".
	Extras []string
	Filter *dlqv1.Filter
	Note   string
}

// Predict returns why the call would need approval, or "". It records nothing.
func (a Ask) Predict(ctx context.Context, db *store.Store) (reason string, err error) {
	if !a.Route.Approval.Required || a.Letters == 0 {
		return "", nil
	}
	_, err = db.Rehearse(ctx, a.Route.ID, func(tx *store.Tx) error {
		reason = a.reason(tx)
		return nil
	})
	return reason, err
}

// Admit returns why the call needs approval, or "" if it may go ahead. In that case its
// letters now count towards its caller's limit. The route's lock makes calls take
// turns at this, on every replica.
func (a Ask) Admit(ctx context.Context, db *store.Store) (reason string, err error) {
	if !a.Route.Approval.Required || a.Letters == 0 {
		return "", nil
	}
	err = db.WriteEvenIfFull(ctx, a.Route.ID, func(tx *store.Tx) error {
		reason = a.reason(tx)
		if reason == "" {
			tx.AddUnapproved(a.By, a.Action, a.Letters, tx.Now.Add(-a.Route.Approval.Window))
		} else if tx.CountOpenApprovals(a.By.Name) >= maxOpen {
			return problem.New(problem.FailedPrecondition,
				"this needs approval, and %d requests of yours on route %s already wait for it; nothing was changed", maxOpen, a.Route.Name)
		}
		return nil
	})
	return reason, err
}

func (a Ask) reason(tx *store.Tx) string {
	rule := a.Route.Approval
	recent := tx.Unapproved(a.By, policy.LikeActions(a.Action), tx.Now.Add(-rule.Window))
	switch policy.ApprovalNeeded(policy.ApprovalFacts{Limit: rule.Over, Letters: a.Letters, Recent: recent, NotPlain: len(a.Extras) > 0}) {
	case policy.NotPlain:
		return "it has " + strings.Join(a.Extras, " and ")
	case policy.OverLimit:
		return fmt.Sprintf("it has %s, and the limit is %d", words.Count(a.Letters, "letter"), rule.Over)
	case policy.OverLimitTogether:
		return fmt.Sprintf("it has %s, after %d from the same caller within %s, and the limit is %d",
			words.Count(a.Letters, "letter"), recent, words.Duration(rule.Window), rule.Over)
	}
	return ""
}

// HoldReplay stores the request for a job. plan must have no payload in it.
func (a Ask) HoldReplay(tx *store.Tx, reason string, job int64, plan *dlqv1.Replay) {
	a.create(tx, &store.Approval{Reason: reason, Job: job, Plan: plan}, nil)
}

// AdmitOrHold returns nil if the call may change these letters now, as Admit does. Otherwise it stores
// a request for them. A caller who repeats the call gets the same request.
func (a Ask) AdmitOrHold(ctx context.Context, db *store.Store, letters []int64) (request *store.Approval, err error) {
	reason, err := a.Admit(ctx, db)
	if reason == "" || err != nil {
		return nil, err
	}
	letters = slices.Sorted(slices.Values(letters))
	err = db.WriteEvenIfFull(ctx, a.Route.ID, func(tx *store.Tx) error {
		for _, earlier := range tx.OpenApprovalsFor(a.Action, letters) {
			if earlier.Requester.Is(a.By) && earlier.State == pending && earlier.ExpireTime > tx.Now {
				request = earlier
				return nil
			}
		}
		request = &store.Approval{Reason: reason}
		a.create(tx, request, letters)
		return nil
	})
	return request, err
}

func (a Ask) create(tx *store.Tx, request *store.Approval, letters []int64) {
	request.Action, request.State, request.Letters, request.Requester = a.Action, pending, a.Letters, a.By
	request.ExpireTime = tx.Now.Add(a.Route.Approval.Expiry)
	request.Words = &dlqv1.Approval{Filter: a.Filter, Note: a.Note}
	for _, id := range letters[:min(len(letters), shownLetters)] {
		request.Words.LetterIds = append(request.Words.LetterIds, strconv.FormatInt(id, 10))
	}
	tx.CreateApproval(request, letters)

	entry := auditEntry(request, a.By.Name, "approval.request")
	// The filter and the note of an erasure can have the value that is to be erased.
	if a.Action != Erase {
		entry.Note, entry.Detail = a.Note, search.DescribeFilter(a.Filter)+" "+entry.Detail
	}
	tx.Audit(entry)
}

func auditEntry(request *store.Approval, actor, name string) store.Action {
	entry := store.Action{Actor: actor, Name: name, Target: strconv.FormatInt(request.ID, 10), Letters: request.Letters, Detail: words.Enum(request.Action)}
	if request.Job != 0 {
		entry.Detail += fmt.Sprint(" ", request.Job)
	}
	return entry
}

// NothingChanged is the outcome of a call that is held as a whole.
const NothingChanged = "nothing was changed yet"

// Held is the error of a call that these requests hold. An error, unlike a count
// of zero, cannot be taken for a success.
func Held(outcome string, requests ...*store.Approval) error {
	var ids, clauses []string
	for _, request := range requests {
		ids = append(ids, strconv.FormatInt(request.ID, 10))
		clauses = append(clauses, fmt.Sprintf("request %d waits for another person's approval, because %s", request.ID, request.Reason))
	}
	return &problem.Error{
		Kind: problem.FailedPrecondition, Message: outcome + ": " + strings.Join(clauses, "; "),
		Reason: "APPROVAL_REQUIRED", Metadata: map[string]string{"approvalIds": strings.Join(ids, ",")},
	}
}
