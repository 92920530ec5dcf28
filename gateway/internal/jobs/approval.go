package jobs

import (
	"context"
	"fmt"
	"strconv"

	"github.com/dlq-gateway/dlq/gateway/internal/approval"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/preflight"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

const awaitingApproval = dlqv1.ReplayState_REPLAY_STATE_AWAITING_APPROVAL

// gate is what keeps a new job waiting for approval.
type gate struct {
	ask    approval.Ask
	reason string
	plan   *dlqv1.Replay
}

// askFor describes a job whose request is complete, with all that it takes over from another job.
func askFor(ctx context.Context, route *catalog.Route, job *store.Job, letters int) approval.Ask {
	request := job.Request
	ask := approval.Ask{
		Route: route, Action: approval.Replay, By: approval.Caller(ctx, job.Creator), Letters: int64(letters),
		Filter: request.GetFilter(), Note: request.GetNote(),
	}
	for _, extra := range []struct {
		present bool
		name    string
	}{
		{request.GetPatch() != "", "a patch"},
		{len(request.GetRepair()) > 0, "a repair"},
		{len(request.GetForce()) > 0, "forced checks"},
		{request.GetDestination() != "", "another destination"},
	} {
		if extra.present {
			ask.Extras = append(ask.Extras, extra.name)
		}
	}
	return ask
}

// planWithApproval is plan, and also says whether the job would wait for approval.
func (s *Service) planWithApproval(ctx context.Context, route *catalog.Route, job *store.Job, items []store.Item) (*dlqv1.Replay, error) {
	planned, err := s.plan(ctx, route, job, items)
	if err == nil {
		planned.ApprovalReason, err = askFor(ctx, route, job, len(items)).Predict(ctx, s.store)
	}
	return planned, err
}

// admit returns nil if a job may start at once. Otherwise it makes the plan that the approver will see.
func (s *Service) admit(ctx context.Context, route *catalog.Route, job *store.Job, items []store.Item) (*gate, error) {
	ask := askFor(ctx, route, job, len(items))
	reason, err := ask.Admit(ctx, s.store)
	if reason == "" || err != nil {
		return nil, err
	}
	planned, err := s.plan(ctx, route, new(*job), items)
	if err != nil {
		return nil, err
	}
	job.Warnings = planned.GetWarnings()
	frozen := &dlqv1.Replay{Counts: planned.GetCounts(), Skips: planned.GetSkips(), SkipExamples: planned.GetSkipExamples()}
	// A stored diff would be one more copy of a payload. Diff makes it again.
	for _, shown := range planned.GetPreviews() {
		frozen.Previews = append(frozen.Previews, &dlqv1.PatchPreview{LetterId: shown.GetLetterId()})
	}
	return &gate{ask: ask, reason: reason, plan: frozen}, nil
}

// hold makes a job visible without starting it.
func (g *gate) hold(tx *store.Tx, job *store.Job) *store.Job {
	job.State, job.Detail = awaitingApproval, "waiting for approval"
	tx.SaveJob(job)
	g.ask.HoldReplay(tx, g.reason, job.ID, g.plan)
	return tx.Job(job.ID)
}

// Approve starts the job that a request holds.
func (s *Service) Approve(ctx context.Context, decision approval.Decision) (request *store.Approval, err error) {
	err = s.store.Write(ctx, decision.Route.ID, func(tx *store.Tx) (err error) {
		request, err = decision.Approve(tx)
		if err != nil || !request.Open() {
			return err
		}
		job := tx.Job(request.Job)
		if job == nil {
			return fmt.Errorf("replay %d: %w", request.Job, store.ErrNotFound)
		}
		approval.Finish(tx, request)
		job.State, job.Detail = running, ""
		tx.SaveJob(job)
		auditStart(tx, job, request.Letters)
		return nil
	})
	if err == nil {
		s.wake(decision.Route.ID)
	}
	return request, err
}

// steerAwaiting applies a command to a job that awaits approval. Its plan is frozen, so it can only be cancelled.
func steerAwaiting(tx *store.Tx, route *catalog.Route, job *store.Job, command Command, by policy.Person) error {
	request := tx.ApprovalOfJob(job.ID)
	if request == nil || command.action != Cancel().action {
		return problem.New(problem.FailedPrecondition, "replay %d awaits approval, so it can only be approved, rejected or cancelled", job.ID)
	}
	_, err := approval.Decision{Route: route, Request: request.ID, By: by}.Reject(tx)
	return err
}

// checkApprovedRate keeps a requester from making a job faster than the approver saw.
func checkApprovedRate(tx *store.Tx, job *store.Job, before float64, by policy.Person) error {
	faster := func(than float64) bool { return than > 0 && (job.Rate == 0 || job.Rate > than) }
	if !faster(before) || !faster(job.Request.GetRate()) {
		return nil
	}
	if request := tx.ApprovalOfJob(job.ID); request != nil && request.Requester.Is(by) {
		return problem.New(problem.PermissionDenied, "replay %d was approved at %v sends a second, so another person must make it faster",
			job.ID, job.Request.GetRate())
	}
	return nil
}

// AddApproval adds to a described job the request that holds or held it, which can be nil.
// A job that still waits shows the counts of its frozen plan.
func AddApproval(replay *dlqv1.Replay, request *store.Approval) {
	if request == nil {
		return
	}
	replay.ApprovalId, replay.ApprovalReason = strconv.FormatInt(request.ID, 10), request.Reason
	if plan := request.Plan; replay.GetState() == awaitingApproval && plan.GetCounts() != nil {
		replay.Counts, replay.Skips, replay.SkipExamples = plan.GetCounts(), plan.GetSkips(), plan.GetSkipExamples()
	}
}

// Diff shows what a waiting job does to the letters of its plan's previews. Neither the job nor
// a stored payload can change, so this is the plan's own diff, less any letter that is gone.
func (s *Service) Diff(ctx context.Context, route *catalog.Route, request *store.Approval) (diff []*dlqv1.PatchPreview, err error) {
	var items []store.Item
	for _, shown := range request.Plan.GetPreviews() {
		id, _ := strconv.ParseInt(shown.GetLetterId(), 10, 64)
		items = append(items, store.Item{Letter: id})
	}
	if len(items) == 0 || route.Removed {
		return nil, nil
	}
	job, err := s.store.Job(ctx, request.Job)
	if err != nil {
		return nil, err
	}
	candidates, err := preflight.Prepare(ctx, s.store, route, preflight.JobTerms(route, job), items)
	for _, c := range candidates {
		if c.Message != nil {
			diff = append(diff, preview(ctx, route, c))
		}
	}
	return diff, err
}
