package api

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	defaultActivityWindow  = 24 * time.Hour
	defaultActivityBuckets = 48
)

func (s *Services) ListRoutes(ctx context.Context, request *dlqv1.ListRoutesRequest) (*dlqv1.ListRoutesResponse, error) {
	routes, err := s.ownedRoutes(ctx, everyRoute, request.GetOwner())
	if err != nil {
		return nil, err
	}
	summaries, err := s.Store.Summaries(ctx, catalog.IDs(routes))
	if err != nil {
		return nil, err
	}
	response := &dlqv1.ListRoutesResponse{}
	for _, route := range routes {
		if summary := summaries[route.ID]; !route.Removed || summary.Received > summary.Purged {
			response.Routes = append(response.Routes, s.describeRoute(route, summary))
		}
	}
	return response, nil
}

func (s *Services) GetRoute(ctx context.Context, request *dlqv1.GetRouteRequest) (*dlqv1.GetRouteResponse, error) {
	route, err := s.route(request.GetRoute())
	if err != nil {
		return nil, err
	}
	described, err := s.readRoute(ctx, route)
	return &dlqv1.GetRouteResponse{Route: described}, err
}

func (s *Services) readRoute(ctx context.Context, route *catalog.Route) (*dlqv1.Route, error) {
	summaries, err := s.Store.Summaries(ctx, []int64{route.ID})
	if err != nil {
		return nil, err
	}
	return s.describeRoute(route, summaries[route.ID]), nil
}

func (s *Services) describeRoute(route *catalog.Route, summary *store.Summary) *dlqv1.Route {
	letters, health := summary.Letters, s.Health.Of(route, summary)
	return &dlqv1.Route{
		Name: route.Name, Broker: route.Broker, Driver: route.Driver, Source: route.Source, DeadLetters: route.DeadLetters,
		Owner: route.Owner, Runbook: route.Runbook, Paused: summary.Paused, PauseDetail: summary.PauseDetail, Removed: route.Removed,
		Health: &dlqv1.Health{State: health.State, Message: health.Message, Dangers: health.Dangers}, Backlog: health.Backlog,
		Counts: &dlqv1.Counts{
			Received: summary.Received, Retrying: letters[dlqv1.State_STATE_RETRYING], Parked: letters[dlqv1.State_STATE_PARKED],
			Dead: letters[dlqv1.State_STATE_DEAD], Sending: letters[dlqv1.State_STATE_SENDING], InDoubt: letters[dlqv1.State_STATE_IN_DOUBT],
			Sent: letters[dlqv1.State_STATE_SENT], Resolved: letters[dlqv1.State_STATE_RESOLVED],
			Discarded: letters[dlqv1.State_STATE_DISCARDED], Purged: summary.Purged,
		},
		OldestDeadTime: summary.OldestDead.Proto(), StoredBytes: summary.Bytes,
		Policy: describePolicy(route),
	}
}

func (s *Services) GetSchema(_ context.Context, request *dlqv1.GetSchemaRequest) (*dlqv1.GetSchemaResponse, error) {
	route, err := s.route(request.GetRoute())
	if err != nil {
		return nil, err
	}
	return &dlqv1.GetSchemaResponse{Schemas: route.Inspector.Schemas()}, nil
}

func (s *Services) GetActivity(ctx context.Context, request *dlqv1.GetActivityRequest) (*dlqv1.GetActivityResponse, error) {
	routes, err := s.routes(ctx, request.GetRoute())
	if err != nil {
		return nil, err
	}
	series := store.SeriesOver(cmp.Or(request.GetWindow().AsDuration(), defaultActivityWindow), cmp.Or(int(request.GetBuckets()), defaultActivityBuckets))
	failures, err := s.Store.RouteActivity(ctx, catalog.IDs(routes), series)
	response := &dlqv1.GetActivityResponse{}
	for _, route := range routes {
		response.Activity = append(response.Activity, &dlqv1.Activity{
			Route: route.Name, StartTime: series.Start.Proto(), Step: durationpb.New(series.Step), Failures: failures[route.ID],
		})
	}
	return response, err
}

func (s *Services) setPaused(ctx context.Context, name string, paused bool, action, note string) (*dlqv1.Route, error) {
	route, err := s.route(name)
	if err != nil {
		return nil, err
	}
	err = s.Store.Write(ctx, route.ID, func(tx *store.Tx) error {
		if tx.Route.Paused != paused {
			tx.Route.Paused, tx.Route.PauseDetail = paused, ""
			tx.Audit(store.Action{Actor: auth.Name(ctx), Name: action, Note: note})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.Senders.Wake(route.ID)
	return s.readRoute(ctx, route)
}

func (s *Services) PauseRoute(ctx context.Context, request *dlqv1.PauseRouteRequest) (*dlqv1.PauseRouteResponse, error) {
	route, err := s.setPaused(ctx, request.GetRoute(), true, "route.pause", request.GetNote())
	return &dlqv1.PauseRouteResponse{Route: route}, err
}

func (s *Services) ResumeRoute(ctx context.Context, request *dlqv1.ResumeRouteRequest) (*dlqv1.ResumeRouteResponse, error) {
	route, err := s.setPaused(ctx, request.GetRoute(), false, "route.resume", request.GetNote())
	return &dlqv1.ResumeRouteResponse{Route: route}, err
}

func (s *Services) CheckRoute(ctx context.Context, request *dlqv1.CheckRouteRequest) (*dlqv1.CheckRouteResponse, error) {
	route, err := s.liveRoute(request.GetRoute())
	if err != nil {
		return nil, err
	}
	findings := s.Health.Check(ctx, route)
	// The broker's findings are worth having even when the store is away.
	recent, _ := search.RecentMessages(ctx, s.Store, route)
	for _, finding := range route.Inspector.CheckEnvelopes(ctx, recent) {
		finding.Route = route.Name
		findings = append(findings, finding)
	}
	return &dlqv1.CheckRouteResponse{Findings: findings}, nil
}
