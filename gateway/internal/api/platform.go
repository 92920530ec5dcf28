package api

import (
	"context"
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/alert"
	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func (s *Services) ListAlerts(ctx context.Context, request *dlqv1.ListAlertsRequest) (*dlqv1.ListAlertsResponse, error) {
	routes, err := s.ownedRoutes(ctx, request.GetRoute(), request.GetOwner())
	if err != nil {
		return nil, err
	}
	firing, err := s.Store.Alerts(ctx)
	response := &dlqv1.ListAlertsResponse{}
	for _, a := range firing {
		if i := slices.IndexFunc(routes, func(r *catalog.Route) bool { return r.ID == a.Route }); i >= 0 {
			response.Alerts = append(response.Alerts, alert.Describe(routes[i], a))
		}
	}
	return response, err
}

func (s *Services) ListAuditEntries(ctx context.Context, request *dlqv1.ListAuditEntriesRequest) (*dlqv1.ListAuditEntriesResponse, error) {
	routes, err := s.ownedRoutes(ctx, request.GetRoute(), request.GetOwner())
	if err != nil {
		return nil, err
	}
	p, err := pageOf(request)
	if err != nil {
		return nil, err
	}
	log, response := s.auditSearch(s.withSignIns(ctx, request, catalog.IDs(routes)), request), &dlqv1.ListAuditEntriesResponse{}
	response.Entries, response.NextPageToken, err = log.page(ctx, p)
	if err != nil || !request.GetIncludeTotal() {
		return response, err
	}
	total, err := log.count(ctx)
	response.TotalSize = &total
	return response, err
}

func (s *Services) GetCaller(ctx context.Context, _ *dlqv1.GetCallerRequest) (*dlqv1.GetCallerResponse, error) {
	response := &dlqv1.GetCallerResponse{Name: auth.Name(ctx), Roles: auth.Roles(ctx), Version: s.Version, RouteRoles: map[string]string{}}
	for _, route := range s.Routes.Load().All {
		if role := auth.RoleOn(ctx, route.Name); role != "" {
			response.RouteRoles[route.Name] = role
		}
	}
	return response, nil
}
