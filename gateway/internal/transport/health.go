package transport

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
)

const (
	readyTimeout  = 5 * time.Second
	watchInterval = time.Second
)

// ready keeps the reason to the log, because anyone may ask.
func (s *Server) ready(ctx context.Context) bool {
	if s.draining.Err() != nil {
		return false
	}
	if s.options.Ready == nil {
		return true
	}
	bounded, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	err := s.options.Ready(bounded)
	if err != nil && ctx.Err() == nil {
		s.options.Log.Warn("not ready", "error", err)
	}
	return err == nil
}

// health gives gRPC's health service the answer of /readyz.
type health struct {
	grpc_health_v1.UnimplementedHealthServer
	server *Server
}

func (h health) status(ctx context.Context, service string) grpc_health_v1.HealthCheckResponse_ServingStatus {
	if _, known := h.server.public.GetServiceInfo()[service]; !known && service != "" {
		return grpc_health_v1.HealthCheckResponse_SERVICE_UNKNOWN
	}
	if h.server.ready(ctx) {
		return grpc_health_v1.HealthCheckResponse_SERVING
	}
	return grpc_health_v1.HealthCheckResponse_NOT_SERVING
}

func (h health) Check(ctx context.Context, request *grpc_health_v1.HealthCheckRequest) (*grpc_health_v1.HealthCheckResponse, error) {
	current := h.status(ctx, request.GetService())
	if current == grpc_health_v1.HealthCheckResponse_SERVICE_UNKNOWN {
		return nil, status.Error(codes.NotFound, "no such service")
	}
	return &grpc_health_v1.HealthCheckResponse{Status: current}, nil
}

// Watch ends with the server, so that a watcher does not hold up the drain.
func (h health) Watch(request *grpc_health_v1.HealthCheckRequest, stream grpc_health_v1.Health_WatchServer) error {
	ctx := stream.Context()
	sent := grpc_health_v1.HealthCheckResponse_UNKNOWN
	for {
		last := h.server.draining.Err() != nil
		if current := h.status(ctx, request.GetService()); current != sent {
			if err := stream.Send(&grpc_health_v1.HealthCheckResponse{Status: current}); err != nil {
				return err
			}
			sent = current
		}
		if last {
			return status.Error(codes.Unavailable, "the gateway is shutting down")
		}
		select {
		case <-time.After(watchInterval):
		case <-h.server.draining.Done():
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
