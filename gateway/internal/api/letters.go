package api

import (
	"context"

	"google.golang.org/genproto/googleapis/api/httpbody"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/bulk"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/internal/words"
)

type letterListRequest interface {
	pagedRequest
	GetRoute() string
	GetFilter() *dlqv1.Filter
}

func (s *Services) selection(ctx context.Context, request letterListRequest, usual []dlqv1.State, by string) (*search.Selection, page, error) {
	routes, err := s.routes(ctx, request.GetRoute())
	if err != nil {
		return nil, page{}, err
	}
	p, err := pageOf(request)
	if err != nil {
		return nil, p, err
	}
	selection, err := search.Select(s.Store, routes, request.GetFilter(), usual, by)
	return selection, p, err
}

// letterPage returns a page's rows and the token that follows it.
func letterPage(ctx context.Context, selection *search.Selection, p page, bodies, newestFirst bool) ([]*store.Letter, string, error) {
	rows, more, err := selection.Page(ctx, search.PageSpec{After: p.after, NewestFirst: newestFirst, Size: p.size, Bytes: pageBytes, WithBodies: bodies})
	if !more || err != nil {
		return rows, "", err
	}
	return rows, p.token(rows[len(rows)-1].ID), nil
}

func (s *Services) ListLetters(ctx context.Context, request *dlqv1.ListLettersRequest) (*dlqv1.ListLettersResponse, error) {
	selection, p, err := s.selection(ctx, request, nil, "")
	if err != nil {
		return nil, err
	}
	rows, next, err := letterPage(ctx, selection, p, request.GetIncludePayload(), request.GetNewestFirst())
	if err != nil {
		return nil, err
	}
	depth := search.Summary
	if request.GetIncludePayload() {
		depth = search.WithBody
	}
	letters, err := selection.Show(ctx, rows, depth)
	if err != nil {
		return nil, err
	}
	response := &dlqv1.ListLettersResponse{Letters: letters, NextPageToken: next, Unreadable: selection.Unreadable()}
	switch isOnlyPage := p.after == 0 && next == ""; {
	case request.GetIncludeTotal() && isOnlyPage:
		response.TotalSize = new(int64(len(letters)))
	case request.GetIncludeTotal():
		total, err := selection.Count(ctx)
		if err != nil {
			return nil, err
		}
		response.TotalSize = &total
	}
	if p.after == 0 && len(letters) == 0 {
		response.Warnings, err = selection.Warnings(ctx)
	}
	return response, err
}

// letter reads one letter with Selection.Show or Selection.Assemble.
func (s *Services) letter(ctx context.Context, id string, depth search.Depth,
	read func(*search.Selection, context.Context, []*store.Letter, search.Depth) ([]*dlqv1.Letter, error),
) (*dlqv1.Letter, *catalog.Route, error) {
	row, route, err := lookUp(ctx, s, "letter", id, s.Store.Letter, func(l *store.Letter) int64 { return l.Route })
	if err != nil {
		return nil, nil, err
	}
	selection, err := search.Select(s.Store, []*catalog.Route{route}, nil, nil, "")
	if err != nil {
		return nil, nil, err
	}
	letters, err := read(selection, ctx, []*store.Letter{row}, depth)
	if err != nil {
		return nil, nil, err
	}
	if len(letters) == 0 || letters[0] == nil {
		return nil, nil, problem.New(problem.NotFound, "letter %d was purged", row.ID)
	}
	return letters[0], route, nil
}

func (s *Services) GetLetter(ctx context.Context, request *dlqv1.GetLetterRequest) (*dlqv1.GetLetterResponse, error) {
	letter, _, err := s.letter(ctx, request.GetId(), search.WithHistory, (*search.Selection).Show)
	return &dlqv1.GetLetterResponse{Letter: letter}, err
}

func (s *Services) GetPayload(ctx context.Context, request *dlqv1.GetPayloadRequest) (*httpbody.HttpBody, error) {
	letter, route, err := s.letter(ctx, request.GetId(), search.WithBody, (*search.Selection).Assemble)
	if err != nil {
		return nil, err
	}
	state := letter.GetPayloadState()
	if state == dlqv1.PayloadState_PAYLOAD_STATE_UNREADABLE {
		return nil, problem.New(problem.FailedPrecondition, "the payload of letter %s cannot be read: %s", letter.GetId(), letter.GetPayloadProblem())
	}
	if state != dlqv1.PayloadState_PAYLOAD_STATE_PRESENT && state != dlqv1.PayloadState_PAYLOAD_STATE_NULL {
		return nil, problem.New(problem.NotFound, "the gateway does not have the payload of letter %s: it is %s", letter.GetId(), words.Enum(state))
	}
	err = s.Store.WriteEvenIfFull(ctx, route.ID, func(tx *store.Tx) error {
		tx.Audit(store.Action{Actor: auth.Name(ctx), Name: "payload.read", Target: letter.GetId(), Letters: 1})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &httpbody.HttpBody{ContentType: "application/octet-stream", Data: envelope.Body(letter.GetMessage())}, nil
}

func (s *Services) ListGroups(ctx context.Context, request *dlqv1.ListGroupsRequest) (*dlqv1.ListGroupsResponse, error) {
	selection, p, err := s.selection(ctx, request, search.UnsettledStates, request.GetBy())
	if err != nil {
		return nil, err
	}
	list := selection.Regroup
	if request.GetBy() == "" {
		list = selection.Groups
		selection.AssignedTo(request.Assignee)
		s.mergeGroups(ctx, selection.Routes()...)
	} else if request.Assignee != nil {
		return nil, problem.Field("assignee", "cannot be used with by, whose rows have none")
	}
	groups, more, err := list(ctx, int(p.after), p.size)
	if err != nil {
		return nil, err
	}
	addFilters(groups, request)
	response := &dlqv1.ListGroupsResponse{Groups: groups, Unreadable: selection.Unreadable(), TotalSize: selection.GroupCount()}
	if p.after == 0 && !more && !hasValues(groups) {
		response.Warnings, err = selection.Warnings(ctx)
	}
	if more {
		response.NextPageToken = p.token(p.after + int64(len(groups)))
	}
	return response, err
}

type changeRequest interface {
	GetRoute() string
	GetFilter() *dlqv1.Filter
	GetNote() string
	GetValidateOnly() bool
	GetRequestId() string
}

func (s *Services) change(ctx context.Context, verb bulk.Verb, request changeRequest, expected *int64) (bulk.Result, error) {
	route, err := s.route(request.GetRoute())
	if err != nil {
		return bulk.Result{}, err
	}
	id, err := requestID(ctx, request.GetRequestId())
	if err != nil {
		return bulk.Result{}, err
	}
	result, err := bulk.Apply(ctx, s.Store, route, bulk.Order{
		Verb: verb, Filter: request.GetFilter(), Actor: auth.Name(ctx), Note: request.GetNote(),
		ValidateOnly: request.GetValidateOnly(), ExpectedCount: expected, RequestID: id,
	})
	if route.Holds() {
		s.Senders.Wake(route.ID)
	}
	return result, err
}

func (s *Services) DiscardLetters(ctx context.Context, request *dlqv1.DiscardLettersRequest) (*dlqv1.DiscardLettersResponse, error) {
	result, err := s.change(ctx, bulk.Discard, request, request.ExpectedCount)
	return &dlqv1.DiscardLettersResponse{Count: result.Changed, Unreadable: result.Unreadable, Warnings: result.Warnings, ApprovalReason: result.ApprovalReason}, err
}

func (s *Services) RestoreLetters(ctx context.Context, request *dlqv1.RestoreLettersRequest) (*dlqv1.RestoreLettersResponse, error) {
	result, err := s.change(ctx, bulk.Restore, request, request.ExpectedCount)
	return &dlqv1.RestoreLettersResponse{Count: result.Changed, Unreadable: result.Unreadable, Warnings: result.Warnings}, err
}

func (s *Services) ResolveLetters(ctx context.Context, request *dlqv1.ResolveLettersRequest) (*dlqv1.ResolveLettersResponse, error) {
	result, err := s.change(ctx, bulk.Resolve, request, request.ExpectedCount)
	return &dlqv1.ResolveLettersResponse{Count: result.Changed, Unreadable: result.Unreadable, Warnings: result.Warnings, ApprovalReason: result.ApprovalReason}, err
}

func (s *Services) PurgeLetters(ctx context.Context, request *dlqv1.PurgeLettersRequest) (*dlqv1.PurgeLettersResponse, error) {
	result, err := s.change(ctx, bulk.Purge, request, request.ExpectedCount)
	return &dlqv1.PurgeLettersResponse{
		Count: result.Changed, Unreadable: result.Unreadable, Open: result.Open, Warnings: result.Warnings, ApprovalReason: result.ApprovalReason,
	}, err
}
