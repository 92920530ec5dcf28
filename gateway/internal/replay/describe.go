package replay

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Describe returns a job, or a plan, as the API shows it.
func Describe(route *catalog.Route, job *store.Job) *dlqv1.Replay {
	request, tally := job.Request, job.Tally
	counts := &dlqv1.ReplayCounts{
		Pending: tally.Count(itemPending), Sent: sentCount(tally), Skipped: tally.Count(dlqv1.ItemState_ITEM_STATE_SKIPPED),
		Failed: tally.Count(dlqv1.ItemState_ITEM_STATE_FAILED), InDoubt: tally.Count(dlqv1.ItemState_ITEM_STATE_IN_DOUBT),
		Returned: tally.Count(dlqv1.ItemState_ITEM_STATE_RETURNED), Resolved: tally.Count(dlqv1.ItemState_ITEM_STATE_RESOLVED),
	}
	counts.Selected = counts.Pending + counts.Sent + counts.Skipped + counts.Failed + counts.InDoubt
	replay := &dlqv1.Replay{
		Route: route.Name, State: job.State, StateDetail: job.Detail, Counts: counts, Warnings: job.Warnings,
		Filter: request.GetFilter(), Rate: job.Rate, Force: request.GetForce(), Patch: request.GetPatch(),
		Destination: request.GetDestination(), MaxReturnRatio: returnRatio(request), RequestId: request.GetRequestId(),
		Note: request.GetNote(), Creator: job.Creator, CreateTime: job.CreateTime.Proto(), EndTime: job.EndTime.Proto(),
	}
	if replay.Patch != "" && route.Inspector.Redacts() {
		// A patch can hold the very values that the route hides.
		replay.Patch = `"[redacted]"`
	}
	if route.Removed && job.State == running {
		replay.StateDetail = "waiting: the route is no longer configured"
	}
	if job.ID != 0 {
		replay.Id = strconv.FormatInt(job.ID, 10)
	}
	if size, observe := canaryOf(request); size > 0 {
		replay.Canary = &dlqv1.Canary{Size: int32(size), Observe: durationpb.New(observe)}
	}
	for result, count := range tally {
		if result.Skip != dlqv1.Skip_SKIP_UNSPECIFIED {
			replay.Skips = append(replay.Skips, &dlqv1.SkipCount{Cause: result.Skip, Count: count})
		}
	}
	slices.SortFunc(replay.Skips, func(a, b *dlqv1.SkipCount) int { return cmp.Compare(a.GetCause(), b.GetCause()) })
	if rate := jobRate(route, job.Rate); rate > 0 && job.EndTime == 0 {
		replay.EstimatedDuration = durationpb.New(estimate(request, rate, counts))
	}
	return replay
}

// estimate adds the canary's remaining waits to the time that the rate needs.
func estimate(request *dlqv1.CreateReplayRequest, rate float64, counts *dlqv1.ReplayCounts) time.Duration {
	seconds := float64(counts.GetPending()) / rate
	step, observe := canaryOf(request)
	for through := int64(step); step > 0 && through < counts.GetSent()+counts.GetPending(); through += int64(step) {
		if through >= counts.GetSent() {
			seconds += observe.Seconds()
		}
		step = nextStep(step, rate, observe)
	}
	return time.Duration(min(seconds, math.MaxInt32) * float64(time.Second)).Round(time.Millisecond)
}

func describeOr(route *catalog.Route, job *store.Job, err error) (*dlqv1.Replay, error) {
	if err != nil {
		return nil, err
	}
	return Describe(route, job), nil
}
