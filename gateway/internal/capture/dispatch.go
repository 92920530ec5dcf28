package capture

import (
	"context"
	"errors"
	"slices"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// share is one route's part of a batch.
type share struct {
	route    *catalog.Route
	captured *intake.Captured
	// places are the indexes of its deliveries in the batch.
	places []int
}

// dispatch divides a batch among the drain's routes and classifies it.
func (d *drain) dispatch(ctx context.Context, deliveries []drivers.Delivery) ([]*share, error) {
	routes := *d.routes.Load()
	sends, err := d.claimedSends(ctx, routes, deliveries)
	if err != nil {
		return nil, err
	}
	var shares []*share
	for place, delivery := range deliveries {
		told := routes[0].Inspector.ReadFailure(delivery)
		route, unclaimed := routes[0], false
		if len(routes) == 1 {
			unclaimed = isForeign(ctx, route, told.Message.GetOrigin())
		} else {
			if route, err = d.owner(ctx, routes, sends, told); err != nil {
				return nil, err
			}
			if unclaimed = route == nil; unclaimed {
				// With no catch-all, the first route keeps it rather than let it block the queue.
				route = routes[max(slices.IndexFunc(routes, func(r *catalog.Route) bool { return r.CatchAll }), 0)]
			}
		}
		i := slices.IndexFunc(shares, func(s *share) bool { return s.route == route })
		if i < 0 {
			i, shares = len(shares), append(shares, &share{route: route, captured: d.intake.Capture(route)})
		}
		shares[i].captured.Add(ctx, told, unclaimed)
		shares[i].places = append(shares[i].places, place)
	}
	return shares, nil
}

// isForeign says whether an origin is known to lie outside the only route of a
// queue, as when another route that shared the queue has been removed.
func isForeign(ctx context.Context, route *catalog.Route, origin *dlqv1.Origin) bool {
	if origin.GetAddress() == "" || origin.GetAddress() == route.ReplayTo {
		return false
	}
	source, err := route.DescribeSource(ctx)
	if err != nil {
		return false
	}
	_, own := source.Resolve(origin)
	return !own
}

func (d *drain) claimedSends(ctx context.Context, routes []*catalog.Route, deliveries []drivers.Delivery) (store.Sends, error) {
	var letters []int64
	for _, delivery := range deliveries {
		if marker := d.intake.MarkerOf(delivery.Message); len(routes) > 1 && marker.Letter != 0 {
			letters = append(letters, marker.Letter)
		}
	}
	return d.store.Sends(ctx, letters)
}

// owner returns the route whose source a dead letter came from. Failing that, as
// after a send to replay_to, it is the route that sent it, or nil.
func (d *drain) owner(ctx context.Context, routes []*catalog.Route, sends store.Sends, delivery drivers.Delivery) (*catalog.Route, error) {
	var sender, reader *catalog.Route
	marker := d.intake.MarkerOf(delivery.Message)
	send := sends.Get(marker.Letter, marker.Send)
	for _, route := range routes {
		sent := send != nil && send.Route == route.ID && send.Digest == identity.DigestOf(envelope.Body(delivery.Message))
		if sent {
			sender = route
		}
		source, err := route.DescribeSource(ctx)
		if err != nil && !errors.Is(err, drivers.ErrNotFound) {
			return nil, err
		}
		if origin := delivery.Message.GetOrigin(); err == nil && origin != nil {
			if _, ok := source.Resolve(origin); ok && (reader == nil || sent) {
				reader = route
			}
		}
	}
	if reader == nil {
		return sender, nil
	}
	return reader, nil
}
