package intake

import (
	"context"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy/lifecycle"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// Captured is dead letters of one route on their way into the store.
type Captured struct {
	intake   *Intake
	route    *catalog.Route
	arrivals []*arrival
}

// Capture starts a batch for a route.
func (in *Intake) Capture(route *catalog.Route) *Captured {
	return &Captured{intake: in, route: route}
}

// Add classifies a dead letter. unclaimed says that its origin is no route's source.
func (c *Captured) Add(ctx context.Context, d drivers.Delivery, unclaimed bool) {
	a, exam := c.intake.examine(ctx, c.route, d.Message, d.Missing)
	a.classify(dlqv1.EventKind_EVENT_KIND_CAPTURED, exam,
		payload.Report{Error: d.Failure.Error, Native: d.Failure.Reason, Attempts: d.Failure.Attempts})
	a.event.NativeReason = envelope.Text(d.Failure.NativeReason, maxLabel)
	a.firstTime, a.lastTime = d.Failure.FirstTime, d.Failure.LastTime
	if d.Identity != nil {
		a.clues.Entry = identity.OfEntry(c.route.Queue, d.Identity)
	}
	if unclaimed {
		a.flags, a.noRetry = lifecycle.Unclaimed, "not retried, because its origin is no route's source"
	} else if c.route.Retry.Captured {
		a.checkLadder(ctx, c.route)
	}
	// Encoding here keeps it off the committing goroutine. Err has any error.
	if !c.route.Offloads(len(a.body)) {
		a.encode()
	}
	c.arrivals = append(c.arrivals, a)
}

// Commit makes batches of one route durable. It can be called again after an error.
func (in *Intake) Commit(ctx context.Context, batches []*Captured) error {
	var arrivals []*arrival
	for _, c := range batches {
		arrivals = append(arrivals, c.arrivals...)
	}
	// The room that there was may have gone while the drain waited for these.
	route, err := batches[0].route, in.store.Room()
	if err == nil && route.HasQuota() {
		_, err = in.store.Rehearse(ctx, route.ID, func(tx *store.Tx) error { return route.CheckQuota(tx.Usage()) })
	}
	if err != nil {
		return err
	}
	err = in.fail(ctx, route, arrivals)
	if err != nil {
		for _, a := range arrivals {
			// The commit may have gone through. The next try then finds the letter, and
			// must not take its object for unused: it writes another.
			a.stored = false
			a.encoded = a.encoded && !route.Offloads(len(a.body))
		}
	}
	return err
}

// Err says, after Commit, why the dead letter that was added at an index could not be stored.
func (c *Captured) Err(i int) error { return c.arrivals[i].result.Err }
