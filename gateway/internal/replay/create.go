package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

// itemsPerCommit lets other writes in while a large selection is stored.
const itemsPerCommit = 10_000

// Create starts a job, or with validate_only returns its plan. A request whose id
// has started a job returns that job.
func (s *Service) Create(ctx context.Context, route *catalog.Route, request *dlqv1.CreateReplayRequest, actor string) (*dlqv1.Replay, error) {
	if err := checkRequest(request); err != nil {
		return nil, err
	}
	if request.GetRequestId() != "" && !request.GetValidateOnly() {
		var earlier *store.Job
		_, err := s.Store.Rehearse(ctx, route.ID, func(tx *store.Tx) (err error) {
			earlier, err = repeated(tx, request)
			return err
		})
		if earlier != nil || err != nil {
			return describeOr(route, earlier, err)
		}
	}
	if address := request.GetDestination(); address != "" {
		if _, err := route.DescribeDestination(ctx, address); errors.Is(err, drivers.ErrNotFound) {
			return nil, problem.Field("destination", "%v", err)
		}
	}
	selection, err := search.Select(s.Store, []*catalog.Route{route}, request.GetFilter(), policy.Claim.From(), "")
	if err != nil {
		return nil, err
	}
	items, err := selection.Items(ctx)
	if err = cmp.Or(err, search.CheckCount(request.ExpectedCount, len(items))); err != nil {
		return nil, err
	}
	job := &store.Job{Rate: request.GetRate(), Creator: actor, Request: request}
	if request.GetValidateOnly() {
		return s.plan(ctx, route, job, items)
	}
	sample, err := prepare(ctx, s.Store, route, terms{destination: request.GetDestination()}, items[:min(len(items), previews)])
	if err != nil {
		return nil, err
	}
	var notes warnings
	notes.about(route, request, sample)
	job.Warnings = notes
	started, err := s.start(ctx, route, job, items)
	if err == nil {
		s.Wake(route.ID)
	}
	return describeOr(route, started, err)
}

func checkRequest(request *dlqv1.CreateReplayRequest) error {
	if err := search.CheckDeliberate(request.GetFilter()); err != nil {
		return err
	}
	for i, cause := range request.GetForce() {
		if !policy.Forceable(cause) {
			return problem.Field(fmt.Sprintf("force[%d]", i), "%s cannot be forced", cause)
		}
	}
	if request.GetPatch() != "" {
		return payload.CheckPatch(request.GetPatch())
	}
	return nil
}

// repeated returns the job that this very request started before, if any.
func repeated(tx *store.Tx, request *dlqv1.CreateReplayRequest) (*store.Job, error) {
	if request.GetRequestId() == "" {
		return nil, nil
	}
	earlier := tx.JobByRequest(request.GetRequestId())
	if earlier != nil && !proto.Equal(earlier.Request, request) {
		return nil, problem.New(problem.AlreadyExists, "requestId %q started replay %d with a different request", request.GetRequestId(), earlier.ID)
	}
	return earlier, nil
}

// start stores a job, which no one sees until the commit that adds its last items.
func (s *Service) start(ctx context.Context, route *catalog.Route, job *store.Job, items []store.Item) (started *store.Job, err error) {
	selected := int64(len(items))
	for started == nil && err == nil {
		batch := items[:min(len(items), itemsPerCommit)]
		items = items[len(batch):]
		err = s.Store.Write(ctx, route.ID, func(tx *store.Tx) (err error) {
			if started, err = repeated(tx, job.Request); started != nil || err != nil {
				return err
			}
			if job.ID == 0 {
				tx.CreateJob(job)
			}
			if tx.AddItems(job.ID, batch); len(items) == 0 {
				if job.State = running; selected == 0 {
					job.State, job.EndTime = dlqv1.ReplayState_REPLAY_STATE_DONE, tx.Now
				}
				tx.SaveJob(job)
				auditStart(tx, job, selected)
				started = tx.Job(job.ID)
			}
			return nil
		})
	}
	return started, err
}

func auditStart(tx *store.Tx, job *store.Job, selected int64) {
	request := job.Request
	action := store.Action{
		Actor: job.Creator, Name: "replay", Target: strconv.FormatInt(job.ID, 10), Letters: selected, Note: request.GetNote(),
		Detail: search.DescribeFilter(request.GetFilter()),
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
}
