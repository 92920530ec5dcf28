package api

import (
	"context"
	"strconv"

	"github.com/dlq-gateway/dlq/gateway/internal/approval"
	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/bulk"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/jobs"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// heldCalls has the RPC of each action. Whoever decides on a request needs the role for it.
var heldCalls = map[dlqv1.ApprovalAction]string{
	approval.Replay:  dlqv1.ReplayService_CreateReplay_FullMethodName,
	approval.Discard: dlqv1.LetterService_DiscardLetters_FullMethodName,
	approval.Resolve: dlqv1.LetterService_ResolveLetters_FullMethodName,
	approval.Purge:   dlqv1.LetterService_PurgeLetters_FullMethodName,
	approval.Erase:   dlqv1.LetterService_EraseLetters_FullMethodName,
}

func shownApproval(ctx context.Context, route *catalog.Route, request *store.Approval) *dlqv1.Approval {
	described := approval.Describe(route, request)
	route.Inspector.Redaction().Approval(described, auth.MayReadPayloads(ctx, route.Name))
	return described
}

func (s *Services) ListApprovals(ctx context.Context, request *dlqv1.ListApprovalsRequest) (*dlqv1.ListApprovalsResponse, error) {
	routes, err := s.routes(ctx, request.GetRoute())
	if err != nil {
		return nil, err
	}
	p, err := pageOf(request)
	if err != nil {
		return nil, err
	}
	states := request.GetState()
	if len(states) == 0 {
		for number := range dlqv1.ApprovalState_name {
			states = append(states, dlqv1.ApprovalState(number))
		}
	}
	found, err := s.Store.Approvals(ctx, catalog.IDs(routes), states, p.before(), p.size+1)
	response := &dlqv1.ListApprovalsResponse{}
	found, response.NextPageToken = cut(p, found, func(a *store.Approval) int64 { return a.ID })
	for _, a := range found {
		response.Approvals = append(response.Approvals, shownApproval(ctx, s.Routes.Load().ByID(a.Route), a))
	}
	return response, err
}

func (s *Services) approval(ctx context.Context, id string) (*store.Approval, *catalog.Route, error) {
	return lookUp(ctx, s, "request for approval", id, s.Store.Approval, func(a *store.Approval) int64 { return a.Route })
}

func (s *Services) GetApproval(ctx context.Context, request *dlqv1.GetApprovalRequest) (*dlqv1.GetApprovalResponse, error) {
	found, route, err := s.approval(ctx, request.GetId())
	if err != nil {
		return nil, err
	}
	return &dlqv1.GetApprovalResponse{
		Approval:  shownApproval(ctx, route, found),
		MayDecide: auth.CheckRole(ctx, heldCalls[found.Action], route.Name) == nil,
		Own:       found.Requester.Is(approval.Caller(ctx, auth.Name(ctx))),
	}, nil
}

// verdict is approve or reject.
type verdict func(context.Context, dlqv1.ApprovalAction, approval.Decision) (*store.Approval, error)

func (s *Services) approve(ctx context.Context, action dlqv1.ApprovalAction, decision approval.Decision) (*store.Approval, error) {
	if action == approval.Replay {
		return s.Jobs.Approve(ctx, decision)
	}
	s.applying.Store(decision.Request, true)
	defer s.applying.Delete(decision.Request)
	defer s.Senders.Wake(decision.Route.ID)
	if action == approval.Erase {
		return s.eraser().Approve(ctx, decision)
	}
	return bulk.Approve(ctx, s.Store, decision)
}

func (s *Services) reject(ctx context.Context, _ dlqv1.ApprovalAction, decision approval.Decision) (rejected *store.Approval, err error) {
	err = s.Store.WriteEvenIfFull(ctx, decision.Route.ID, func(tx *store.Tx) (err error) {
		rejected, err = decision.Reject(tx)
		return err
	})
	return rejected, err
}

func (s *Services) decide(ctx context.Context, id, note string, give verdict) (*dlqv1.Approval, error) {
	found, route, err := s.approval(ctx, id)
	if err != nil {
		return nil, err
	}
	if err := auth.CheckRole(ctx, heldCalls[found.Action], route.Name); err != nil {
		return nil, err
	}
	decided, err := give(ctx, found.Action, approval.Decision{Route: route, Request: found.ID, By: approval.Caller(ctx, auth.Name(ctx)), Note: note})
	if err != nil {
		return nil, err
	}
	return shownApproval(ctx, route, decided), nil
}

func (s *Services) Approve(ctx context.Context, request *dlqv1.ApproveRequest) (*dlqv1.ApproveResponse, error) {
	decided, err := s.decide(ctx, request.GetId(), request.GetNote(), s.approve)
	return &dlqv1.ApproveResponse{Approval: decided}, err
}

func (s *Services) Reject(ctx context.Context, request *dlqv1.RejectRequest) (*dlqv1.RejectResponse, error) {
	decided, err := s.decide(ctx, request.GetId(), request.GetNote(), s.reject)
	return &dlqv1.RejectResponse{Approval: decided}, err
}

func (s *Services) decideReplay(ctx context.Context, id, note string, give verdict) (*dlqv1.Replay, error) {
	job, _, err := s.job(ctx, id)
	if err != nil {
		return nil, err
	}
	requests, err := s.Store.ApprovalsOfJobs(ctx, []int64{job.ID})
	if err != nil {
		return nil, err
	}
	if requests[job.ID] == nil {
		return nil, problem.New(problem.FailedPrecondition, "replay %d needed no approval", job.ID)
	}
	if _, err := s.decide(ctx, strconv.FormatInt(requests[job.ID].ID, 10), note, give); err != nil {
		return nil, err
	}
	job, route, err := s.job(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.shownWithApproval(ctx, route, jobs.Describe(route, job))
}

func (s *Services) ApproveReplay(ctx context.Context, request *dlqv1.ApproveReplayRequest) (*dlqv1.ApproveReplayResponse, error) {
	replay, err := s.decideReplay(ctx, request.GetId(), request.GetNote(), s.approve)
	return &dlqv1.ApproveReplayResponse{Replay: replay}, err
}

func (s *Services) RejectReplay(ctx context.Context, request *dlqv1.RejectReplayRequest) (*dlqv1.RejectReplayResponse, error) {
	replay, err := s.decideReplay(ctx, request.GetId(), request.GetNote(), s.reject)
	return &dlqv1.RejectReplayResponse{Replay: replay}, err
}

// shownWithApproval is shown for one replay, with its request for approval and the diff to decide on.
func (s *Services) shownWithApproval(ctx context.Context, route *catalog.Route, replay *dlqv1.Replay) (*dlqv1.Replay, error) {
	id, _ := strconv.ParseInt(replay.GetId(), 10, 64)
	if id == 0 {
		return shown(ctx, route, replay), nil
	}
	requests, err := s.Store.ApprovalsOfJobs(ctx, []int64{id})
	jobs.AddApproval(replay, requests[id])
	if err == nil && requests[id] != nil && replay.GetState() == dlqv1.ReplayState_REPLAY_STATE_AWAITING_APPROVAL {
		replay.Previews, err = s.Jobs.Diff(ctx, route, requests[id])
	}
	return shown(ctx, route, replay), err
}

// shownJobs is shown for a list, with each job's request for approval.
func (s *Services) shownJobs(ctx context.Context, found []*store.Job) (replays []*dlqv1.Replay, err error) {
	ids := make([]int64, len(found))
	for i, job := range found {
		ids[i] = job.ID
	}
	requests, err := s.Store.ApprovalsOfJobs(ctx, ids)
	for _, job := range found {
		route := s.Routes.Load().ByID(job.Route)
		replay := jobs.Describe(route, job)
		jobs.AddApproval(replay, requests[job.ID])
		replays = append(replays, shown(ctx, route, replay))
	}
	return replays, err
}
