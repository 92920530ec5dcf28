package api

import (
	"context"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/erasure"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func (s *Services) EraseLetters(ctx context.Context, request *dlqv1.EraseLettersRequest) (*dlqv1.EraseLettersResponse, error) {
	routes, err := s.routes(ctx, request.GetRoute())
	if err != nil {
		return nil, err
	}
	order, gaps, err := s.eraser().Find(ctx, routes, request.GetFilter())
	if err != nil {
		return nil, err
	}
	if err := search.CheckCount(request.ExpectedCount, order.Count()); err != nil {
		return nil, err
	}
	response := &dlqv1.EraseLettersResponse{Count: int64(order.Count()), Unreadable: gaps.Unreadable, Warnings: gaps.Warnings}
	order.Actor, order.Note = auth.Name(ctx), request.GetNote()
	if request.GetValidateOnly() {
		response.ApprovalReason, err = s.eraser().ApprovalReason(ctx, order)
		return response, err
	}
	response.Count, err = s.erase(ctx, order)
	return response, err
}

func (s *Services) eraser() erasure.Eraser { return erasure.Eraser{Store: s.Store, Jobs: s.Jobs} }

// erase also wakes the senders, because a parked letter may have been released.
func (s *Services) erase(ctx context.Context, order erasure.Order) (int64, error) {
	count, err := s.eraser().EraseOrHold(ctx, order)
	for route := range order.Letters {
		s.Senders.Wake(route)
	}
	return count, err
}
