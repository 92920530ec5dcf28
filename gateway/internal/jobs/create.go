package jobs

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/preflight"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/repair"
)

// itemsPerCommit lets other writes in while a large selection is stored.
const itemsPerCommit = 250 * store.ItemsPerBlock

// Create starts a job, or with validate_only returns its plan. A request whose id
// has started a job returns that job.
func (s *Service) Create(ctx context.Context, route *catalog.Route, request *dlqv1.CreateReplayRequest, actor string) (*dlqv1.Replay, error) {
	return s.create(ctx, route, request, actor, func(complete *dlqv1.CreateReplayRequest) ([]store.Item, int64, error) {
		return s.selectItems(ctx, route, complete)
	})
}

// selector returns the letters of a complete request, as selectItems does.
type selector func(*dlqv1.CreateReplayRequest) (items []store.Item, unreadable int64, err error)

func (s *Service) create(ctx context.Context, route *catalog.Route, request *dlqv1.CreateReplayRequest, actor string, choose selector) (*dlqv1.Replay, error) {
	request, err := s.completeRequest(ctx, route, request)
	if err != nil {
		return nil, err
	}
	var earlier *store.Job
	var measuredDelay time.Duration
	_, err = s.store.Rehearse(ctx, route.ID, func(tx *store.Tx) (err error) {
		measuredDelay = tx.Route.ReturnDelay
		earlier, err = startedBefore(tx, request)
		return err
	})
	if earlier != nil || err != nil {
		return describeOr(route, earlier, err)
	}
	if err := checkDestination(ctx, route, request.GetDestination()); err != nil {
		return nil, err
	}

	items, unreadable, err := choose(request)
	if err != nil {
		return nil, err
	}
	job := &store.Job{
		Rate: request.GetRate(), Creator: actor, Request: request, Unreadable: unreadable,
		ReturnDelay: max(measuredDelay, redeliveryTime(ctx, route)),
	}
	if request.GetValidateOnly() {
		return s.planWithApproval(ctx, route, job, items)
	}
	sample, err := preflight.Prepare(ctx, s.store, route, preflight.Terms{Destination: request.GetDestination()}, items[:min(len(items), previews)])
	if err != nil {
		return nil, err
	}
	notes := warningsAbout(route, request)
	notes.addFor(sample)
	job.Warnings = notes

	waits, err := s.admit(ctx, route, job, items)
	if err != nil {
		return nil, err
	}
	started, err := s.start(ctx, route, job, items, waits)
	if err == nil {
		s.wake(route.ID)
	}
	return describeOr(route, started, err)
}

// redeliveryTime is how long the broker may keep a failing message from the gateway.
// Consumers that confirm report a failure themselves.
func redeliveryTime(ctx context.Context, route *catalog.Route) time.Duration {
	if route.Confirms {
		return 0
	}
	source, _ := route.DescribeSource(ctx) // The plan warns of a broker that is away.
	return source.RedeliveryTime
}

// startedBefore returns the job that this very request started before, if any.
func startedBefore(tx *store.Tx, request *dlqv1.CreateReplayRequest) (*store.Job, error) {
	if request.GetRequestId() == "" || request.GetValidateOnly() {
		return nil, nil
	}
	earlier := tx.JobByRequest(request.GetRequestId())
	if earlier != nil && !proto.Equal(earlier.Request, request) {
		return nil, problem.New(problem.AlreadyExists, "requestId %q started replay %d with a different request", request.GetRequestId(), earlier.ID)
	}
	return earlier, nil
}

// start stores a job, which no one sees until the commit that adds its last items.
func (s *Service) start(ctx context.Context, route *catalog.Route, job *store.Job, items []store.Item, waits *gate) (started *store.Job, err error) {
	for unstored := items; started == nil && err == nil; {
		batch := unstored[:min(len(unstored), itemsPerCommit)]
		unstored = unstored[len(batch):]
		err = s.store.Write(ctx, route.ID, func(tx *store.Tx) (err error) {
			started, err = startedBefore(tx, job.Request)
			if started != nil || err != nil {
				return err
			}
			if job.ID == 0 {
				tx.CreateJob(job)
			}
			tx.AddItems(job.ID, batch)
			if len(unstored) == 0 {
				started = launch(tx, job, items, waits)
			}
			return nil
		})
	}
	return started, err
}

// launch makes a job visible. Doing this under the route's lock means that of two jobs
// with the same letters, the second always sees the first.
func launch(tx *store.Tx, job *store.Job, items []store.Item, waits *gate) *store.Job {
	held := heldByOthers(tx, job.Request)
	for _, item := range items {
		if detail := held.explain(item.Letter); detail != "" {
			tx.SetResult(job.ID, item.Seq, store.Result{State: itemSkipped, Skip: dlqv1.Skip_SKIP_IN_ANOTHER_REPLAY}, detail)
		}
	}
	if waits != nil {
		return waits.hold(tx, job)
	}
	job.State = running
	if len(items) == 0 {
		job.State, job.EndTime = done, tx.Now
	}
	tx.SaveJob(job)
	auditStart(tx, job, int64(len(items)))
	return tx.Job(job.ID)
}

func auditStart(tx *store.Tx, job *store.Job, selected int64) {
	request := job.Request
	action := store.Action{
		Actor: job.Creator, Name: "replay", Target: strconv.FormatInt(job.ID, 10), Letters: selected, Note: request.GetNote(),
		Detail: search.DescribeFilter(request.GetFilter()),
	}
	if request.GetRedoOf() != "" {
		action.Detail += " redo of " + request.GetRedoOf()
	}
	if request.GetRestOf() != "" {
		action.Detail += " rest of " + request.GetRestOf()
	}
	if len(request.GetForce()) > 0 {
		action.Detail += fmt.Sprint(" force ", request.GetForce())
	}
	if request.GetDestination() != "" {
		action.Detail += " to " + request.GetDestination()
	}
	tx.Audit(action)
	if request.GetPatch() != "" {
		action.Name = "patch"
		tx.Audit(action)
	}
	if len(request.GetRepair()) > 0 {
		action.Name, action.Detail = "repair", repair.Describe(request.GetRepair())
		tx.Audit(action)
	}
}
