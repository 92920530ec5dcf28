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

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/capture"
	"github.com/dlq-gateway/dlq/gateway/internal/delivery"
	"github.com/dlq-gateway/dlq/gateway/internal/inspect"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/refusal"
	"github.com/dlq-gateway/dlq/gateway/internal/replay"
	"github.com/dlq-gateway/dlq/gateway/internal/routing"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const everyRoute = "-"

// Services is every service of the API.
type Services struct {
	dlqv1.UnsafeLetterServiceServer
	dlqv1.UnsafeMessageServiceServer
	dlqv1.UnsafePlatformServiceServer
	dlqv1.UnsafeReplayServiceServer
	dlqv1.UnsafeRouteServiceServer

	Store   *store.Store
	Routes  *routing.Current
	Intake  *intake.Intake
	Drains  *capture.Drains
	Pools   *delivery.Pools
	Replays *replay.Service
	Version string
	Log     *slog.Logger
}

// Register adds the services to a server.
func (s *Services) Register(server grpc.ServiceRegistrar) {
	dlqv1.RegisterLetterServiceServer(server, s)
	dlqv1.RegisterMessageServiceServer(server, s)
	dlqv1.RegisterPlatformServiceServer(server, s)
	dlqv1.RegisterReplayServiceServer(server, s)
	dlqv1.RegisterRouteServiceServer(server, s)
}

// MapError is the one place where an error becomes a status.
func (s *Services) MapError(err error) error {
	if field, ok := errors.AsType[*inspect.FieldError](err); ok {
		return refusal.Field(field.Field, "%s", field.Message)
	}
	if known, ok := err.(interface{ GRPCStatus() *status.Status }); ok {
		return known.GRPCStatus().Err()
	}
	code := codes.Internal
	switch {
	case errors.Is(err, store.ErrFull):
		code = codes.ResourceExhausted
	case errors.Is(err, store.ErrNotFound):
		code = codes.NotFound
	case errors.Is(err, drivers.ErrNotFound), errors.Is(err, routing.ErrNoDestination):
		code = codes.FailedPrecondition
	case errors.Is(err, routing.ErrBroker), errors.Is(err, inspect.ErrUnavailable):
		code = codes.Unavailable
	case errors.Is(err, context.Canceled):
		code = codes.Canceled
	case errors.Is(err, store.ErrUnavailable):
		s.Log.Warn("a call failed in the store", "error", err)
		return status.Error(codes.Unavailable, "the store is unavailable; try again")
	case errors.Is(err, context.DeadlineExceeded):
		code = codes.DeadlineExceeded
	default:
		s.Log.Error("a call failed", "error", err)
		return status.Error(code, "internal error; the gateway's log has the cause")
	}
	return status.Error(code, envelope.Text(err.Error(), 4096))
}

// route returns the one route that a request names, configured or removed.
func (s *Services) route(name string) (*routing.Route, error) {
	if name == everyRoute {
		return nil, refusal.Field("route", `must name one route; "-" is only for reading`)
	}
	if route := s.Routes.Load().Named(name); route != nil {
		return route, nil
	}
	return nil, status.Errorf(codes.NotFound, "there is no route %.200q", name)
}

// liveRoute is route for calls that need its broker or its policy.
func (s *Services) liveRoute(name string) (*routing.Route, error) {
	route, err := s.route(name)
	if err == nil && route.Removed {
		return nil, status.Errorf(codes.FailedPrecondition, "route %s is no longer configured; its letters can still be read and exported", name)
	}
	return route, err
}

// routes returns the route named, or for "-" or nothing all that the caller may use.
func (s *Services) routes(ctx context.Context, name string) ([]*routing.Route, error) {
	if name != everyRoute && name != "" {
		route, err := s.route(name)
		return []*routing.Route{route}, err
	}
	return slices.DeleteFunc(slices.Clone(s.Routes.Load().All), func(r *routing.Route) bool { return !auth.Allowed(ctx, r.Name) }), nil
}

// lookUp finds a letter or a replay by id. One on a route that the caller may not
// use does not exist, as far as the caller can tell.
func lookUp[T any](ctx context.Context, s *Services, kind, id string, read func(context.Context, int64) (T, error), routeOf func(T) int64) (T, *routing.Route, error) {
	var none T
	missing := status.Errorf(codes.NotFound, "there is no %s %.40q", kind, id)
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
