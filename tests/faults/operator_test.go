package faults

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/timing"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

const operatorPoll = 150 * time.Millisecond

// operate does what the person on call for a route would: replays whatever is dead
// or in doubt, and discards the letters that the replay skipped as second copies.
func operate(ctx context.Context, gateway *caller, route string) {
	for serial := 1; timing.Sleep(ctx, operatorPoll); serial++ {
		counts := call(ctx, gateway, func(ctx context.Context, c *gatewaybed.Client) (*dlqv1.GetRouteResponse, error) {
			return c.Routes.GetRoute(ctx, &dlqv1.GetRouteRequest{Route: route})
		}).GetRoute().GetCounts()
		if counts.GetDead()+counts.GetInDoubt() == 0 {
			continue
		}
		job := call(ctx, gateway, func(ctx context.Context, c *gatewaybed.Client) (*dlqv1.CreateReplayResponse, error) {
			return c.Replays.CreateReplay(ctx, &dlqv1.CreateReplayRequest{
				Route: route, RequestId: fmt.Sprintf("%s-%d", route, serial), MaxReturnRatio: proto.Float64(1),
				Filter: &dlqv1.Filter{State: []dlqv1.State{dlqv1.State_STATE_DEAD, dlqv1.State_STATE_IN_DOUBT}},
				Force:  []dlqv1.Skip{dlqv1.Skip_SKIP_IN_DOUBT},
			})
		}).GetReplay()
		for job.GetState() == dlqv1.ReplayState_REPLAY_STATE_RUNNING && timing.Sleep(ctx, operatorPoll) {
			job = call(ctx, gateway, func(ctx context.Context, c *gatewaybed.Client) (*dlqv1.GetReplayResponse, error) {
				return c.Replays.GetReplay(ctx, &dlqv1.GetReplayRequest{Id: job.GetId()})
			}).GetReplay()
		}
		if job.GetCounts().GetSkipped() > 0 {
			discardSecondCopies(ctx, gateway, job)
		}
	}
}

// discardSecondCopies reads one page. The next replay skips the rest again.
func discardSecondCopies(ctx context.Context, gateway *caller, job *dlqv1.Replay) {
	skipped := call(ctx, gateway, func(ctx context.Context, c *gatewaybed.Client) (*dlqv1.ListReplayItemsResponse, error) {
		return c.Replays.ListReplayItems(ctx, &dlqv1.ListReplayItemsRequest{Id: job.GetId(), State: dlqv1.ItemState_ITEM_STATE_SKIPPED, PageSize: pageSize})
	})
	var ids []string
	for _, item := range skipped.GetItems() {
		if item.GetSkip() == dlqv1.Skip_SKIP_DUPLICATE || item.GetSkip() == dlqv1.Skip_SKIP_ALREADY_PROCESSED {
			ids = append(ids, item.GetLetterId())
		}
	}
	if len(ids) > 0 {
		call(ctx, gateway, func(ctx context.Context, c *gatewaybed.Client) (*dlqv1.DiscardLettersResponse, error) {
			return c.Letters.DiscardLetters(ctx, &dlqv1.DiscardLettersRequest{Route: job.GetRoute(), Filter: &dlqv1.Filter{Ids: ids}})
		})
	}
}
