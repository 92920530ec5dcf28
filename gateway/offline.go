package gateway

import (
	"context"
	"fmt"
	"strings"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/reasons"
	"github.com/dlq-gateway/dlq/policy"
)

func (c *Config) route(name string) (*catalog.Route, error) {
	settings := c.settings.Routes[name]
	if settings == nil {
		return nil, fmt.Errorf("there is no route %q; the configuration has: %s", name, strings.Join(c.Routes(), ", "))
	}
	return &catalog.Route{Route: settings, Inspector: c.inspectors[name]}, nil
}

// Check reads the broker's settings behind a route and says what could lose
// messages, worst first. It needs no running gateway, and consumes nothing.
func (c *Config) Check(ctx context.Context, name string) ([]*dlqv1.Finding, error) {
	route, err := c.route(name)
	if err != nil {
		return nil, err
	}
	route.Link, err = c.openBroker(route.Broker)
	if err != nil {
		return nil, err
	}
	defer route.Link.Close()
	route.Queue, err = route.Link.DeadLetterQueue(route.Route.Route)
	if err != nil {
		return nil, err
	}
	return route.Check(ctx), nil
}

// Discover proposes a route for each consumer or queue of a broker.
func (c *Config) Discover(ctx context.Context, name string) ([]drivers.Route, error) {
	broker, err := c.openBroker(name)
	if err != nil {
		return nil, err
	}
	defer broker.Close()
	return broker.Discover(ctx)
}

// Backup writes a consistent copy of a SQLite store, which may be in use, to a new file.
func (c *Config) Backup(ctx context.Context, destination string) error {
	return store.Backup(ctx, c.settings.Store, destination)
}

// Classification is what a route's policy makes of a failure.
type Classification struct {
	// Valid says that the payload passes the route's schema, or that it has none.
	Valid  bool
	Reason dlqv1.Reason
	Class  dlqv1.FailureClass
	// Action is the verdict of a first report, if the broker allows a retry.
	Action dlqv1.Action
	// Why names the schema, rule or default that decided.
	Why                                  string
	Violations                           []*dlqv1.Violation
	GroupID, IdempotencyKey, OrderingKey string
}

// Classify decides a failure as a report would, and stores nothing. It uses the
// network only for a schema registry, and fails if that is out of reach.
func (c *Config) Classify(ctx context.Context, name string, failure *dlqv1.Failure) (Classification, error) {
	route, err := c.route(name)
	if err != nil {
		return Classification{}, err
	}
	exam, attempt := route.Inspector.Examine(ctx, failure.GetMessage()), int(failure.GetAttempt())
	if exam.Unavailable != nil {
		return Classification{}, fmt.Errorf("the payload cannot be checked: %w", exam.Unavailable)
	}
	decision := exam.Classify(payload.Report{Error: failure.GetError(), Claimed: failure.GetReason(), Attempts: max(attempt, 1)})
	action := dlqv1.Action_ACTION_DEAD_LETTERED
	if _, inline := route.Ladder().InlineWait(decision.Reason, attempt); inline {
		action = dlqv1.Action_ACTION_RETRY_INLINE
	} else if policy.Retriable(decision.Reason) && len(route.Retry.Delayed) > 0 && !route.Capture.OmitPayload {
		action = dlqv1.Action_ACTION_RETRY_SCHEDULED
	}
	return Classification{
		Valid: exam.Invalid == dlqv1.Reason_REASON_UNSPECIFIED, Reason: decision.Reason, Class: reasons.ClassOf(decision.Reason),
		Action: action, Why: decision.Why, Violations: decision.Violations, GroupID: search.GroupID(decision.Group.ID),
		IdempotencyKey: exam.IdempotencyKey(), OrderingKey: exam.OrderingKey(),
	}, nil
}
