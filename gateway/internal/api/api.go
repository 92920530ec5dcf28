// Package api implements the gRPC services. Transport has already authenticated,
// authorized and validated each request, except that a handler must itself check
// access to the routes behind "-" and behind ids. Handlers then delegate.
package api

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"sync"

	"google.golang.org/grpc"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/autoreplay"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/health"
	"github.com/dlq-gateway/dlq/gateway/internal/healthy"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/jobs"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/receive"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/sender"
	"github.com/dlq-gateway/dlq/gateway/internal/store"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const everyRoute = "-"

// Services is every service of the API.
type Services struct {
	dlqv1.UnsafeLetterServiceServer
	dlqv1.UnsafeMessageServiceServer
	dlqv1.UnsafePlatformServiceServer
	dlqv1.UnsafeReplayServiceServer
	dlqv1.UnsafeRouteServiceServer

	Store      *store.Store
	Routes     *catalog.Current
	Intake     *intake.Intake
	Health     *health.Monitor
	Healthy    *healthy.Samples
	Pools      *receive.Pools
	Jobs       *jobs.Service
	Senders    *sender.Senders
	AutoReplay *autoreplay.Service
	Version    string

	searches search.Watched
	Log      *slog.Logger

	// applying has the ids of the approved requests whose change this replica is making.
	applying sync.Map
}

// Register adds the services to a server.
func (s *Services) Register(server grpc.ServiceRegistrar) {
	dlqv1.RegisterLetterServiceServer(server, s)
	dlqv1.RegisterMessageServiceServer(server, s)
	dlqv1.RegisterPlatformServiceServer(server, s)
	dlqv1.RegisterReplayServiceServer(server, s)
	dlqv1.RegisterRouteServiceServer(server, s)
}

// MapError returns the status that answers a handler's error.
func (s *Services) MapError(err error) error {
	return problem.Status(err, s.Log).Err()
}

// route returns the one route that a request names, configured or removed.
func (s *Services) route(name string) (*catalog.Route, error) {
	if name == everyRoute {
		return nil, problem.Field("route", `this call needs one route's name, not "-"`)
	}
	if route := s.Routes.Load().Named(name); route != nil {
		return route, nil
	}
	return nil, problem.New(problem.NotFound, "there is no route %.200q", name)
}

// liveRoute is route for calls that need its broker or its policy.
func (s *Services) liveRoute(name string) (*catalog.Route, error) {
	route, err := s.route(name)
	if err == nil && route.Removed {
		return nil, problem.New(problem.FailedPrecondition, "route %s is no longer configured; its letters can still be read and exported", name)
	}
	return route, err
}

// routes returns the route named, or for "-" or nothing all that the caller may use.
func (s *Services) routes(ctx context.Context, name string) ([]*catalog.Route, error) {
	if name != everyRoute && name != "" {
		route, err := s.route(name)
		return []*catalog.Route{route}, err
	}
	return slices.DeleteFunc(slices.Clone(s.Routes.Load().All), func(r *catalog.Route) bool { return !auth.Allowed(ctx, r.Name) }), nil
}

// lookUp finds a letter or a replay by id. One on a route that the caller may not
// use does not exist, as far as the caller can tell.
func lookUp[T any](ctx context.Context, s *Services, kind, id string, read func(context.Context, int64) (T, error), routeOf func(T) int64) (T, *catalog.Route, error) {
	var none T
	missing := problem.New(problem.NotFound, "there is no %s %.40q", kind, id)
	number, err := strconv.ParseInt(id, 10, 64)
	if err != nil {
		return none, nil, missing
	}
	found, err := read(ctx, number)
	if errors.Is(err, store.ErrNotFound) {
		return none, nil, missing
	} else if err != nil {
		return none, nil, err
	}
	route := s.Routes.Load().ByID(routeOf(found))
	if route == nil || !auth.Allowed(ctx, route.Name) {
		return none, nil, missing
	}
	return found, route, nil
}
