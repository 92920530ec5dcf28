package api

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/regroup"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/gateway/internal/worklist"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
)

const (
	defaultSummaryPeriod = 7 * 24 * time.Hour
	defaultSummaryLimit  = 50
	// mergePatience is about how long a call waits for new variants to merge before it answers without them.
	mergePatience = 5 * time.Second
)

// mergeGroups brings groups up to date before they are read. If the store cannot be written,
// the caller still gets an answer, with new variants as groups of their own.
func (s *Services) mergeGroups(ctx context.Context, routes ...*catalog.Route) {
	if err := regroup.Merge(ctx, s.Store, catalog.IDs(routes), mergePatience); err != nil {
		s.Log.Debug("merging groups failed", "error", err)
	}
}

// ownedRoutes is routes, narrowed to those with exactly this owner if one is given.
func (s *Services) ownedRoutes(ctx context.Context, name, owner string) ([]*catalog.Route, error) {
	routes, err := s.routes(ctx, name)
	if err != nil || owner == "" {
		return routes, err
	}
	return slices.DeleteFunc(routes, func(r *catalog.Route) bool { return r.Owner != owner }), nil
}

func (s *Services) GetGroup(ctx context.Context, request *dlqv1.GetGroupRequest) (*dlqv1.GetGroupResponse, error) {
	route, err := s.route(request.GetRoute())
	if err != nil {
		return nil, err
	}
	s.mergeGroups(ctx, route)
	group, err := worklist.Get(ctx, s.Store, route, request.GetId())
	return &dlqv1.GetGroupResponse{Group: group}, err
}

func (s *Services) UpdateGroup(ctx context.Context, request *dlqv1.UpdateGroupRequest) (*dlqv1.UpdateGroupResponse, error) {
	route, err := s.route(request.GetRoute())
	if err != nil {
		return nil, err
	}
	s.mergeGroups(ctx, route)
	if err := worklist.Update(ctx, s.Store, route, request, auth.Name(ctx)); err != nil {
		return nil, err
	}
	group, err := worklist.Get(ctx, s.Store, route, request.GetId())
	return &dlqv1.UpdateGroupResponse{Group: group}, err
}

func (s *Services) GetSummary(ctx context.Context, request *dlqv1.GetSummaryRequest) (*dlqv1.GetSummaryResponse, error) {
	routes, err := s.ownedRoutes(ctx, request.GetRoute(), request.GetOwner())
	if err != nil {
		return nil, err
	}
	since := store.Now().Add(-defaultSummaryPeriod)
	if request.GetSince() != nil {
		since = policy.At(request.GetSince().AsTime())
	}
	s.mergeGroups(ctx, routes...)
	return worklist.Summarize(ctx, s.Store, routes, since, cmp.Or(int(request.GetLimit()), defaultSummaryLimit))
}

func (s *Services) ReclassifyLetters(ctx context.Context, request *dlqv1.ReclassifyLettersRequest) (*dlqv1.ReclassifyLettersResponse, error) {
	route, err := s.liveRoute(request.GetRoute())
	if err != nil {
		return nil, err
	}
	s.mergeGroups(ctx, route)
	response, err := regroup.Reclassify(ctx, s.Store, route, request, envelope.Clean(auth.Name(ctx)))
	s.mergeGroups(ctx, route)
	return response, err
}
