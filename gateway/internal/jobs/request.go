package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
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

// completeRequest checks a request, and adds what it takes over from an earlier job.
func (s *Service) completeRequest(ctx context.Context, route *catalog.Route, request *dlqv1.CreateReplayRequest) (*dlqv1.CreateReplayRequest, error) {
	if err := search.CheckDeliberate(request.GetFilter()); err != nil {
		return nil, err
	}
	for i, cause := range request.GetForce() {
		if !policy.Forcible(cause) {
			return nil, problem.Field(fmt.Sprintf("force[%d]", i), "%s cannot be forced", cause)
		}
	}
	if request.GetPatch() != "" {
		if err := payload.CheckPatch(request.GetPatch()); err != nil {
			return nil, err
		}
	}
	if _, err := payload.CompileRepair(request.GetRepair()); err != nil {
		return nil, err
	}
	if request.GetRedoOf() != "" && request.GetRestOf() != "" {
		return nil, problem.Field("restOf", "cannot go with redoOf")
	}
	if earlierJob(request) == 0 {
		return request, nil
	}

	first, err := s.store.Job(ctx, earlierJob(request))
	if errors.Is(err, store.ErrNotFound) || err == nil && first.Route != route.ID {
		field := "redoOf"
		if request.GetRestOf() != "" {
			field = "restOf"
		}
		return nil, problem.Field(field, "route %s has no replay %d", route.Name, earlierJob(request))
	} else if err != nil {
		return nil, err
	}
	if first.PatchErased() {
		return nil, problem.New(problem.FailedPrecondition,
			"the patch, repair or destination of replay %d had a value that was erased; start a new replay", first.ID)
	}
	redo := proto.CloneOf(request)
	redo.Patch = cmp.Or(request.GetPatch(), first.Request.GetPatch())
	if len(request.GetRepair()) == 0 {
		redo.Repair = first.Request.GetRepair()
	}
	redo.Destination = cmp.Or(request.GetDestination(), first.Request.GetDestination())
	if request.GetRestOf() != "" {
		return redo, nil
	}
	redo.Force = append(redo.Force, dlqv1.Skip_SKIP_ALREADY_SENT, dlqv1.Skip_SKIP_IN_DOUBT)
	// The payloads are the same as then, so what was overridden about them still is.
	for _, cause := range []dlqv1.Skip{dlqv1.Skip_SKIP_STILL_INVALID, dlqv1.Skip_SKIP_KEY_CONFLICT} {
		if slices.Contains(first.Request.GetForce(), cause) {
			redo.Force = append(redo.Force, cause)
		}
	}
	slices.Sort(redo.Force)
	redo.Force = slices.Compact(redo.Force)
	return redo, nil
}

// earlierJob returns the id of the job that a request repeats or sends the rest of, or zero.
func earlierJob(request *dlqv1.CreateReplayRequest) int64 {
	id, _ := strconv.ParseInt(cmp.Or(request.GetRedoOf(), request.GetRestOf()), 10, 64) // The API has checked its spelling.
	return id
}

func checkDestination(ctx context.Context, route *catalog.Route, address string) error {
	if address == "" {
		return nil
	}
	if _, err := route.DescribeDestination(ctx, address); errors.Is(err, drivers.ErrNotFound) {
		return problem.Field("destination", "%v", err)
	}
	return nil
}
