package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/pacing"
)

// Describe returns a job, or a plan, in the API's form. It is not yet redacted.
func Describe(route *catalog.Route, job *store.Job) *dlqv1.Replay {
	request, guard := job.Request, job.Guard()
	replay := &dlqv1.Replay{
		Route: route.Name, State: job.State, StateDetail: stateDetail(route, job), Counts: countsOf(job.Tally), Skips: skipsOf(job.Tally),
		Warnings: job.Warnings, Unreadable: job.Unreadable, Filter: request.GetFilter(), Rate: job.Rate, Force: request.GetForce(),
		Patch: request.GetPatch(), Destination: request.GetDestination(), MaxReturnRatio: guard.Ratio, RedoOf: request.GetRedoOf(),
		RestOf: request.GetRestOf(), RequestId: request.GetRequestId(), Note: request.GetNote(), Creator: job.Creator,
		CreateTime: job.CreateTime.Proto(), EndTime: job.EndTime.Proto(), Repair: request.GetRepair(),
	}
	if job.ID != 0 {
		replay.Id = strconv.FormatInt(job.ID, 10)
	}
	if job.ReturnDelay > 0 {
		replay.ReturnDelay = durationpb.New(job.ReturnDelay)
	}
	if guard.CanarySize > 0 {
		replay.Canary = &dlqv1.Canary{Size: int32(guard.CanarySize), Observe: durationpb.New(guard.Observe)}
	}

	// Only a plan, also one that awaits approval, or a job that is moving, has a time to count down.
	if job.ID == 0 || job.State == awaitingApproval || job.State == running && !job.RoutePaused && !route.Removed {
		replay.WatchEndTime = job.Progress.WatchUntil.Proto()
		if rate := pacing.JobRate(job.Rate, route.Replay.Rate); rate > 0 {
			replay.EstimatedDuration = durationpb.New(guard.Estimate(job.Progress, job.Tally.Totals(), rate, store.Now()))
		}
	}
	return replay
}

// stateDetail is worked out on each read, so that it agrees with the counts beside it.
func stateDetail(route *catalog.Route, job *store.Job) string {
	switch {
	case job.State == paused && job.SelfPaused:
		return job.Guard().DescribeReturns(job.Progress, job.Tally.Totals())
	case job.State == done:
		return outcome(job.Tally)
	case job.State != running:
		return job.Detail
	case route.Removed:
		return "waiting: the route is no longer configured"
	case job.RoutePaused:
		return "waiting: the route is paused"
	case job.Progress.WatchUntil != 0:
		return "the canary is watching for letters that come back"
	}
	return job.Detail
}

// outcome says what went wrong in a job that is done. It is empty if nothing did.
func outcome(tally store.Tally) string {
	var parts []string
	for _, bad := range []struct {
		state dlqv1.ItemState
		words string
	}{{itemReturned, "came back"}, {itemFailed, "refused by the broker"}, {itemInDoubt, "in doubt"}} {
		if n := tally.Count(bad.state); n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", bad.words))
		}
	}
	return strings.Join(parts, ", ")
}

func countsOf(tally store.Tally) *dlqv1.ReplayCounts {
	counts := &dlqv1.ReplayCounts{
		Pending: tally.Count(itemPending), Sent: tally.Count(itemSent, itemReturned, itemResolved), Skipped: tally.Count(itemSkipped),
		Failed: tally.Count(itemFailed), InDoubt: tally.Count(itemInDoubt), Returned: tally.Count(itemReturned), Resolved: tally.Count(itemResolved),
	}
	counts.Selected = counts.Pending + counts.Sent + counts.Skipped + counts.Failed + counts.InDoubt
	return counts
}

func skipsOf(tally store.Tally) (skips []*dlqv1.SkipCount) {
	for result, count := range tally {
		if result.Skip != dlqv1.Skip_SKIP_UNSPECIFIED {
			skips = append(skips, &dlqv1.SkipCount{Cause: result.Skip, Count: count})
		}
	}
	slices.SortFunc(skips, func(a, b *dlqv1.SkipCount) int { return cmp.Compare(a.GetCause(), b.GetCause()) })
	return skips
}

func describeOr(route *catalog.Route, job *store.Job, err error) (*dlqv1.Replay, error) {
	if err != nil {
		return nil, err
	}
	return Describe(route, job), nil
}
