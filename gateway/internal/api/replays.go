package api

import (
	"context"
	"strconv"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/jobs"
	"github.com/dlq-gateway/dlq/gateway/internal/store"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

var replayStates = []dlqv1.ReplayState{
	dlqv1.ReplayState_REPLAY_STATE_RUNNING, dlqv1.ReplayState_REPLAY_STATE_PAUSED, dlqv1.ReplayState_REPLAY_STATE_DONE,
	dlqv1.ReplayState_REPLAY_STATE_CANCELLED, dlqv1.ReplayState_REPLAY_STATE_FAILED, dlqv1.ReplayState_REPLAY_STATE_AWAITING_APPROVAL,
}

// shown redacts a replay or a plan, which can be nil. Every one that the API returns passes here.
func shown(ctx context.Context, route *catalog.Route, replay *dlqv1.Replay) *dlqv1.Replay {
	route.Inspector.Redaction().Replay(replay, auth.MayReadPayloads(ctx, route.Name))
	return replay
}

func (s *Services) CreateReplay(ctx context.Context, request *dlqv1.CreateReplayRequest) (*dlqv1.CreateReplayResponse, error) {
	route, err := s.liveRoute(request.GetRoute())
	if err != nil {
		return nil, err
	}
	request.RequestId, err = requestID(ctx, request.GetRequestId())
	if err != nil {
		return nil, err
	}
	created, err := s.Jobs.Create(ctx, route, request, auth.Name(ctx))
	if err != nil {
		return nil, err
	}
	created, err = s.shownWithApproval(ctx, route, created)
	return &dlqv1.CreateReplayResponse{Replay: created}, err
}

func (s *Services) ListReplays(ctx context.Context, request *dlqv1.ListReplaysRequest) (*dlqv1.ListReplaysResponse, error) {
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
		states = replayStates
	}
	found, err := s.Store.Jobs(ctx, catalog.IDs(routes), states, p.before(), p.size+1)
	if err != nil {
		return nil, err
	}
	response := &dlqv1.ListReplaysResponse{}
	response.TotalSize, err = s.Store.CountJobs(ctx, catalog.IDs(routes), states)
	found, response.NextPageToken = cut(p, found, func(job *store.Job) int64 { return job.ID })
	if err == nil {
		response.Replays, err = s.shownJobs(ctx, found)
	}
	return response, err
}

func (s *Services) job(ctx context.Context, id string) (*store.Job, *catalog.Route, error) {
	return lookUp(ctx, s, "replay", id, s.Store.Job, func(job *store.Job) int64 { return job.Route })
}

func (s *Services) GetReplay(ctx context.Context, request *dlqv1.GetReplayRequest) (*dlqv1.GetReplayResponse, error) {
	job, route, err := s.job(ctx, request.GetId())
	if err != nil {
		return nil, err
	}
	replay, err := s.shownWithApproval(ctx, route, jobs.Describe(route, job))
	return &dlqv1.GetReplayResponse{Replay: replay}, err
}

func (s *Services) ListReplayItems(ctx context.Context, request *dlqv1.ListReplayItemsRequest) (*dlqv1.ListReplayItemsResponse, error) {
	job, route, err := s.job(ctx, request.GetId())
	if err != nil {
		return nil, err
	}
	p, err := pageOf(request)
	if err != nil {
		return nil, err
	}
	items, err := s.Store.Items(ctx, job.ID, request.GetState(), p.after, p.size+1)
	if err != nil {
		return nil, err
	}
	response := &dlqv1.ListReplayItemsResponse{}
	items, response.NextPageToken = cut(p, items, func(item store.ItemReport) int64 { return item.Seq })
	for _, item := range items {
		response.Items = append(response.Items, &dlqv1.ReplayItem{
			LetterId: strconv.FormatInt(item.Letter, 10), State: item.State, Skip: item.Skip,
			Detail: route.Inspector.Redaction().Mask(item.Detail),
		})
	}
	return response, s.addReturnErrors(ctx, route, response.GetItems())
}

func (s *Services) steer(ctx context.Context, id string, command jobs.Command) (*dlqv1.Replay, error) {
	job, route, err := s.job(ctx, id)
	if err != nil {
		return nil, err
	}
	steered, err := s.Jobs.Steer(ctx, route, job.ID, command, auth.Name(ctx))
	if err != nil {
		return nil, err
	}
	return s.shownWithApproval(ctx, route, steered)
}

func (s *Services) PauseReplay(ctx context.Context, request *dlqv1.PauseReplayRequest) (*dlqv1.PauseReplayResponse, error) {
	steered, err := s.steer(ctx, request.GetId(), jobs.Pause())
	return &dlqv1.PauseReplayResponse{Replay: steered}, err
}

func (s *Services) ResumeReplay(ctx context.Context, request *dlqv1.ResumeReplayRequest) (*dlqv1.ResumeReplayResponse, error) {
	steered, err := s.steer(ctx, request.GetId(), jobs.Resume(request.GetSkipReturned()))
	return &dlqv1.ResumeReplayResponse{Replay: steered}, err
}

func (s *Services) CancelReplay(ctx context.Context, request *dlqv1.CancelReplayRequest) (*dlqv1.CancelReplayResponse, error) {
	steered, err := s.steer(ctx, request.GetId(), jobs.Cancel())
	return &dlqv1.CancelReplayResponse{Replay: steered}, err
}

func (s *Services) UpdateReplay(ctx context.Context, request *dlqv1.UpdateReplayRequest) (*dlqv1.UpdateReplayResponse, error) {
	steered, err := s.steer(ctx, request.GetId(), jobs.SetRate(request.GetRate()))
	return &dlqv1.UpdateReplayResponse{Replay: steered}, err
}
