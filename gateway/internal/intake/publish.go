package intake

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/policy/lifecycle"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/identity"
)

const publishTimeout = 30 * time.Second

// Publish sends valid messages to the route's source in order, and dead-letters
// the others. After an error, nothing was sent.
func (in *Intake) Publish(ctx context.Context, route *catalog.Route, messages []*dlqv1.Message) ([]Result, error) {
	fresh := make([]*dlqv1.Message, len(messages))
	for i, m := range messages {
		// A message that is published again has no place in the source yet, and is not a send.
		fresh[i] = envelope.Copy(m)
		envelope.RestoreID(fresh[i])
		fresh[i].Headers = identity.Unstamped(m.GetHeaders())
		if origin := m.GetOrigin(); origin != nil {
			fresh[i].Origin = &dlqv1.Origin{Address: origin.GetAddress(), Partition: origin.Partition}
		}
	}
	arrivals := arrivalsOf(in.Examine(ctx, route, fresh))
	var invalid, valid []*arrival
	var addresses []string
	for i, a := range arrivals {
		if a.event != nil {
			// It must not hold its key against earlier messages that are still in the broker.
			a.orderKey, a.flags = "", lifecycle.Unpublished
			invalid = append(invalid, a)
			continue
		}
		address, err := route.SourceAddress(ctx, a.message.GetOrigin())
		switch {
		case err == nil && drops(ctx, route, address) != "":
			a.result.Err = problem.New(problem.FailedPrecondition, "the message was not published: %s", drops(ctx, route, address))
		case err == nil:
			valid, addresses = append(valid, a), append(addresses, address)
		case errors.Is(err, catalog.ErrNoDestination) && !errors.Is(err, drivers.ErrNotFound):
			a.result.Err = problem.Field(fmt.Sprintf("messages[%d].origin.address", i), "%v", err)
		default:
			return nil, err
		}
	}
	if err := in.fail(ctx, route, invalid); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	for len(valid) > 0 {
		var run []drivers.Outgoing
		for len(run) < len(valid) && addresses[len(run)] == addresses[0] {
			run = append(run, drivers.Outgoing{Message: valid[len(run)].message})
		}
		for i, outcome := range route.Link.Publish(ctx, addresses[0], run) {
			valid[i].result = publishResult(outcome)
		}
		valid, addresses = valid[len(run):], addresses[len(run):]
	}
	in.tellPassed(route, arrivals)
	return results(arrivals), nil
}

// drops says why the broker would deliver a message to no one, if that is known.
func drops(ctx context.Context, route *catalog.Route, address string) string {
	destination, _ := route.DescribeDestination(ctx, address) // Publishing reports any error.
	return destination.Drops
}

func publishResult(outcome drivers.Outcome) Result {
	switch outcome.Status {
	case drivers.Confirmed:
		verdict := &dlqv1.Verdict{Action: dlqv1.Action_ACTION_PUBLISHED, Ack: true}
		if outcome.Duplicate {
			verdict.Detail = "the broker had already seen this id, and kept only the first message"
		}
		return Result{Verdict: verdict}
	case drivers.Rejected:
		return Result{Err: problem.New(problem.FailedPrecondition, "the broker refused the message: %v", outcome.Err)}
	case drivers.Retryable:
		return Result{Err: problem.New(problem.Unavailable, "the message was not published: %v", outcome.Err)}
	}
	return Result{Err: problem.New(problem.Unknown, "the message may or may not have been published: %v", outcome.Err)}
}
