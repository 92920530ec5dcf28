package catalog

import (
	"context"
	"errors"
	"fmt"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// ErrNoDestination says that the gateway cannot tell where a message belongs.
var ErrNoDestination = problem.New(problem.FailedPrecondition, "no destination")

// DescribeSource returns a recent description of the route's source.
func (r *Route) DescribeSource(ctx context.Context) (drivers.Source, error) {
	return r.sources.get(ctx, "", func(ctx context.Context) (drivers.Source, error) {
		return r.Link.Source(ctx, r.Route.Route)
	})
}

// LastSource returns the latest description of the route's source, however old, or
// why there is none. It does no I/O.
func (r *Route) LastSource() (drivers.Source, error) { return r.sources.last("") }

// DescribeDestination returns a recent description of an address.
func (r *Route) DescribeDestination(ctx context.Context, address string) (drivers.Destination, error) {
	return r.destinations.get(ctx, address, func(ctx context.Context) (drivers.Destination, error) {
		destination, err := r.Link.Destination(ctx, address)
		if destination.FanOutAssumed && (r.AllowFanOut || address == r.ReplayTo) {
			destination.FansOut = false
		}
		return destination, err
	})
}

// SourceAddress returns the address within the route's source that an origin
// stands for. Its error is ErrNoDestination or ErrBroker.
func (r *Route) SourceAddress(ctx context.Context, origin *dlqv1.Origin) (string, error) {
	source, err := r.DescribeSource(ctx)
	switch {
	case errors.Is(err, drivers.ErrNotFound):
		return "", fmt.Errorf("%w: %w", ErrNoDestination, err)
	case err != nil:
		return "", err
	case origin.GetAddress() == "" && source.Address == "":
		return "", fmt.Errorf("%w: the message has no origin.address, and source %s has several", ErrNoDestination, r.Source)
	case origin.GetAddress() == "":
		return source.Address, nil
	}
	address, ok := source.Resolve(origin)
	if !ok {
		return "", fmt.Errorf("%w: its origin %.200q is outside source %s", ErrNoDestination, origin.GetAddress(), r.Source)
	}
	if address == "" {
		return "", fmt.Errorf("%w: nothing can be sent to source %s; set replay_to", ErrNoDestination, r.Source)
	}
	return address, nil
}

// RequireOwnOrigin returns ErrNoDestination for an origin that is neither in the
// route's source nor its replay_to.
func (r *Route) RequireOwnOrigin(ctx context.Context, origin *dlqv1.Origin) error {
	if origin.GetAddress() == "" || origin.GetAddress() == r.ReplayTo {
		return nil
	}
	source, err := r.DescribeSource(ctx)
	switch {
	case errors.Is(err, drivers.ErrNotFound):
		// With its source gone, the route can still send to replay_to.
		if origin.GetAddress() == r.Source {
			return nil
		}
	case err != nil:
		return err
	default:
		if _, own := source.Resolve(origin); own {
			return nil
		}
	}
	return fmt.Errorf("%w: its origin %.200q is outside source %s", ErrNoDestination, origin.GetAddress(), r.Source)
}

// ReturnAddress is where a letter with this origin is sent unless a replay says otherwise.
func (r *Route) ReturnAddress(ctx context.Context, origin *dlqv1.Origin) (string, error) {
	if r.ReplayTo != "" {
		return r.ReplayTo, nil
	}
	return r.SourceAddress(ctx, origin)
}

// NoRetryReason says why the ladder may not send to an address, or is empty.
func (r *Route) NoRetryReason(address string, destination drivers.Destination) string {
	if !destination.FansOut || r.AllowFanOut || r.ReplayTo != "" {
		return ""
	}
	return fmt.Sprintf("not retried, because %s can fan out to other consumers: set replay_to, or fan_out: allow", address)
}
