package api

import (
	"context"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func (s *Services) ListAutoReplays(ctx context.Context, request *dlqv1.ListAutoReplaysRequest) (*dlqv1.ListAutoReplaysResponse, error) {
	routes, err := s.routes(ctx, request.GetRoute())
	if err != nil {
		return nil, err
	}
	rules, err := s.AutoReplay.List(ctx, routes)
	return &dlqv1.ListAutoReplaysResponse{AutoReplays: rules}, err
}

func (s *Services) PauseAutoReplay(ctx context.Context, request *dlqv1.PauseAutoReplayRequest) (*dlqv1.PauseAutoReplayResponse, error) {
	route, err := s.route(request.GetRoute())
	if err != nil {
		return nil, err
	}
	rule, err := s.AutoReplay.Pause(ctx, route, request.GetName(), auth.Name(ctx), request.GetNote())
	return &dlqv1.PauseAutoReplayResponse{AutoReplay: rule}, err
}

func (s *Services) ResumeAutoReplay(ctx context.Context, request *dlqv1.ResumeAutoReplayRequest) (*dlqv1.ResumeAutoReplayResponse, error) {
	route, err := s.route(request.GetRoute())
	if err != nil {
		return nil, err
	}
	rule, err := s.AutoReplay.Resume(ctx, route, request.GetName(), auth.Name(ctx), request.GetNote())
	return &dlqv1.ResumeAutoReplayResponse{AutoReplay: rule}, err
}
