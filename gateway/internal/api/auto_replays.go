package api

import (
	"context"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func (s *Services) ListAutoReplays(context.Context, *dlqv1.ListAutoReplaysRequest) (*dlqv1.ListAutoReplaysResponse, error) {
	return &dlqv1.ListAutoReplaysResponse{}, nil
}

func (s *Services) PauseAutoReplay(context.Context, *dlqv1.PauseAutoReplayRequest) (*dlqv1.PauseAutoReplayResponse, error) {
	return nil, problem.New(problem.NotFound, "the route has no such rule")
}

func (s *Services) ResumeAutoReplay(context.Context, *dlqv1.ResumeAutoReplayRequest) (*dlqv1.ResumeAutoReplayResponse, error) {
	return nil, problem.New(problem.NotFound, "the route has no such rule")
}
