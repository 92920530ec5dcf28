package api

import (
	"context"

	"google.golang.org/grpc/metadata"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// WatchSearch makes a call that has a Dlq-Search-Id report its progress, until end is called.
func (s *Services) WatchSearch(ctx context.Context) (_ context.Context, end func()) {
	ids := metadata.ValueFromIncomingContext(ctx, "dlq-search-id")
	if len(ids) == 0 {
		return ctx, func() {}
	}
	return s.searches.Add(ctx, auth.Name(ctx), ids[0])
}

// GetSearchProgress implements LetterService.
func (s *Services) GetSearchProgress(ctx context.Context, request *dlqv1.GetSearchProgressRequest) (*dlqv1.GetSearchProgressResponse, error) {
	read, total := s.searches.Progress(auth.Name(ctx), request.GetId())
	return &dlqv1.GetSearchProgressResponse{Read: read, Total: total}, nil
}
