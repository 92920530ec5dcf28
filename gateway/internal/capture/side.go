package capture

import (
	"context"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
)

// addSideQueues adds the second dead-letter queue that some routes have. It leaves
// out a queue that is another route's main one.
func addSideQueues(wanted map[queueKey][]*catalog.Route, routes []*catalog.Route) {
	for _, route := range routes {
		broker, ok := route.Link.(drivers.SideDrainer)
		if !ok || route.Removed {
			continue
		}
		key := queueKey{link: route.Link, queue: broker.SideQueue(route.Route.Route)}
		if key.queue != "" && len(wanted[key]) == 0 {
			key.side = true
			wanted[key] = append(wanted[key], route)
		}
	}
}

// open starts reading the drain's queue.
func (d *drain) open(ctx context.Context, route *catalog.Route) (drivers.Receiver, error) {
	if d.side {
		return route.Link.(drivers.SideDrainer).DrainSide(ctx, route.Route.Route)
	}
	return route.Link.Drain(ctx, route.Route.Route)
}
