package api

import (
	"context"

	"github.com/dlq-gateway/dlq/gateway/internal/explain"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/schematrial"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func (s *Services) GetExplanation(ctx context.Context, request *dlqv1.GetExplanationRequest) (*dlqv1.GetExplanationResponse, error) {
	if request.GetRoute() == everyRoute {
		return nil, problem.Field("route", "must name one route, since each has its own healthy messages")
	}
	route, err := s.route(request.GetRoute())
	if err != nil {
		return nil, err
	}
	explanation, err := explain.Explainer{Store: s.Store, Healthy: s.Healthy}.Explain(ctx, route, request.GetFilter())
	return &dlqv1.GetExplanationResponse{Explanation: explanation}, err
}

func (s *Services) TestSchema(ctx context.Context, request *dlqv1.TestSchemaRequest) (*dlqv1.TestSchemaResponse, error) {
	route, err := s.route(request.GetRoute())
	if err != nil {
		return nil, err
	}
	return schematrial.Run(ctx, s.Store, s.Healthy, route, request)
}
