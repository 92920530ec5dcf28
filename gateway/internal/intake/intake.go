// Package intake takes messages into custody. Whether a message was captured,
// reported, screened or completed, it goes the same way: a ledger loads the facts,
// packages match and lifecycle decide, and the store applies the result.
package intake

import (
	"context"
	"sync"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy/lifecycle"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Intake is safe for concurrent use.
type Intake struct {
	store *store.Store
	hooks Hooks

	mu      sync.Mutex
	waiting map[queue][]*submission
}

// Hooks are called after a commit.
type Hooks struct {
	// Due says that a route has something to send.
	Due func(route int64)
	// Failed counts a failure that was stored.
	Failed func(route string, reason dlqv1.Reason)
	// Traffic can be nil.
	Traffic Traffic
}

// Traffic is told how a route's messages fare.
type Traffic interface {
	// Passed tells of a message that was published, or that a handler may see.
	Passed(*catalog.Route, *dlqv1.Message)
	// Failed counts the failures of one commit.
	Failed(route *catalog.Route, failures int)
}

// Result is what became of one message: a verdict, or why there is none.
type Result struct {
	Verdict *dlqv1.Verdict
	Err     error
	// Letter is a copy of the status of the message's letter, if it has one.
	Letter lifecycle.Status
}

// New returns an intake that writes to a store.
func New(letters *store.Store, hooks Hooks) *Intake {
	return &Intake{store: letters, hooks: hooks, waiting: map[queue][]*submission{}}
}

// fail commits failures.
func (in *Intake) fail(ctx context.Context, route *catalog.Route, arrivals []*arrival) error {
	if len(arrivals) == 0 {
		return nil
	}
	if err := in.encodeAll(ctx, route, arrivals); err != nil {
		return err
	}
	return in.merge(ctx, queue{route: route}, arrivals)
}

func (in *Intake) write(ctx context.Context, route *catalog.Route, arrivals []*arrival, enter func(*ledger)) error {
	var g *ledger
	err := in.store.Write(ctx, route.ID, func(tx *store.Tx) error {
		g = in.openLedger(tx, route, arrivals)
		enter(g)
		for _, a := range arrivals {
			if a.encoded && !a.stored {
				tx.Abandon(a.content)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if g.wakeSender {
		in.hooks.Due(route.ID)
	}
	if len(g.failures) > 0 && in.hooks.Traffic != nil {
		in.hooks.Traffic.Failed(route, len(g.failures))
	}
	for _, reason := range g.failures {
		in.hooks.Failed(route.Name, reason)
	}
	return nil
}

// encodeAll encodes arrivals and moves their large bodies to object storage, which
// must not happen while the route is locked.
func (in *Intake) encodeAll(ctx context.Context, route *catalog.Route, arrivals []*arrival) error {
	var large []*arrival
	var contents []*store.Encoded
	for _, a := range arrivals {
		if a.encoded {
			continue
		}
		a.encode()
		if a.encoded && a.payload == dlqv1.PayloadState_PAYLOAD_STATE_PRESENT && route.Offloads(len(a.body)) {
			large, contents = append(large, a), append(contents, &a.content)
		}
	}
	err := in.store.Offload(ctx, route.ID, contents, route.Capture.Bucket)
	for _, a := range large {
		a.encoded = err == nil
	}
	return err
}

func results(arrivals []*arrival) []Result {
	all := make([]Result, len(arrivals))
	for i, a := range arrivals {
		all[i] = a.result
	}
	return all
}
