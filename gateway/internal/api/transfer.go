package api

import (
	"context"
	"fmt"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/transfer"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func (s *Services) ExportLetters(ctx context.Context, request *dlqv1.ExportLettersRequest) (*dlqv1.ExportLettersResponse, error) {
	selection, p, err := s.selection(ctx, request, nil, "")
	if err != nil {
		return nil, err
	}
	rows, next, err := letterPage(ctx, selection, p, true, false)
	if err != nil {
		return nil, err
	}
	response, err := transfer.Export(ctx, s.Store, selection, rows, auth.Name(ctx), request.GetFilter())
	if err != nil {
		return nil, err
	}
	response.NextPageToken, response.Unreadable = next, selection.Unreadable()
	return response, nil
}

// ImportLetters checks every letter before it stores any.
func (s *Services) ImportLetters(ctx context.Context, request *dlqv1.ImportLettersRequest) (*dlqv1.ImportLettersResponse, error) {
	if request.GetPart() != nil && len(request.GetLetters()) != 1 {
		return nil, problem.Field("letters", "must be one letter when the request has a part")
	}
	var routes []*catalog.Route
	imports := map[int64][]*transfer.Import{}
	for i, letter := range request.GetLetters() {
		name := request.GetRoute()
		if name == everyRoute {
			name = letter.GetRoute()
			if !auth.Allowed(ctx, name) {
				return nil, problem.New(problem.PermissionDenied, "letters[%d] belongs to route %.200q, which you may not import to", i, name)
			}
		}
		route, err := s.route(name)
		if err != nil {
			return nil, err
		}
		if request.GetPart() != nil {
			whole, err := transfer.AddPart(ctx, s.Store, route, letter, request.GetPart())
			if err != nil || !whole {
				return &dlqv1.ImportLettersResponse{}, err
			}
		}
		parsed, err := transfer.ParseImport(letter)
		if err != nil {
			return nil, problem.Field(fmt.Sprintf("letters[%d]", i), "%v", err)
		}
		if imports[route.ID] == nil {
			routes = append(routes, route)
		}
		imports[route.ID] = append(imports[route.ID], parsed)
	}
	var stored int64
	for _, route := range routes {
		n, err := transfer.ImportAll(ctx, s.Store, route, imports[route.ID], auth.Name(ctx))
		if err != nil {
			return nil, err
		}
		stored += n
	}
	return &dlqv1.ImportLettersResponse{Count: stored, Existing: int64(len(request.GetLetters())) - stored}, nil
}
