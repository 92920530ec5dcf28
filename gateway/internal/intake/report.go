package intake

import (
	"context"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// Report decides what becomes of each failure, and commits those that the
// gateway keeps. After an error, some may have been committed.
func (in *Intake) Report(ctx context.Context, route *catalog.Route, failures []*dlqv1.Failure) ([]Result, error) {
	arrivals := make([]*arrival, len(failures))
	var kept []*arrival
	for i, failure := range failures {
		a, exam := in.examine(ctx, route, failure.GetMessage(), false)
		arrivals[i] = a
		attempt := int(failure.GetAttempt())
		a.classify(dlqv1.EventKind_EVENT_KIND_REPORTED, exam,
			payload.Report{Error: failure.GetError(), Claimed: failure.GetReason(), Attempts: max(attempt, 1)})
		if wait, ok := route.Ladder().InlineWait(a.event.GetReason(), attempt); ok {
			a.result.Verdict = &dlqv1.Verdict{
				Action: dlqv1.Action_ACTION_RETRY_INLINE, Reason: a.event.GetReason(), RetryAfter: durationpb.New(wait),
			}
			continue
		}
		if id := failure.GetRequestId(); id != "" {
			a.clues.Entry, a.clues.Reported = identity.OfRequest(id), true
		}
		a.checkLadder(ctx, route)
		kept = append(kept, a)
	}
	if err := in.fail(ctx, route, kept); err != nil {
		return nil, err
	}
	return results(arrivals), nil
}
