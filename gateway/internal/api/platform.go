package api

import (
	"context"
	"slices"
	"strconv"

	"github.com/dlq-gateway/dlq/gateway/internal/alert"
	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func (s *Services) ListAlerts(ctx context.Context, request *dlqv1.ListAlertsRequest) (*dlqv1.ListAlertsResponse, error) {
	routes, err := s.routes(ctx, request.GetRoute())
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
	routes, err := s.routes(ctx, request.GetRoute())
	if err != nil {
		return nil, err
	}
	p, err := pageOf(request)
	if err != nil {
		return nil, err
	}
	entries, err := s.Store.AuditEntries(ctx, catalog.IDs(routes), p.before(), p.size+1)
	entries, next := cut(p, entries, func(entry *dlqv1.AuditEntry) int64 {
		id, _ := strconv.ParseInt(entry.GetId(), 10, 64)
		return id
	})
	for _, entry := range entries {
		s.Routes.Load().Named(entry.GetRoute()).Inspector.Redaction().AuditEntry(entry, auth.MayReadPayloads(ctx, entry.GetRoute()))
	}
	return &dlqv1.ListAuditEntriesResponse{Entries: entries, NextPageToken: next}, err
}

func (s *Services) GetCaller(ctx context.Context, _ *dlqv1.GetCallerRequest) (*dlqv1.GetCallerResponse, error) {
	return &dlqv1.GetCallerResponse{Name: auth.Name(ctx), Roles: auth.Roles(ctx), Version: s.Version}, nil
}
