package main

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	"github.com/dlq-gateway/dlq/cmd/dlq/internal/flagvalue"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func newReplaysCommand() *cobra.Command {
	request := &dlqv1.ListReplaysRequest{}
	var limit uint
	cmd := clientCommand(&cobra.Command{
		Use:     "replays",
		Short:   "List, watch and steer replays",
		Example: "  dlq replays --route orders --state running,paused\n  dlq replays watch 7",
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, c *apiClient, _ []string) error {
		listed, err := listPages(ctx, c.replays.ListReplays, request, limit)
		if err != nil {
			return err
		}
		table := display.Table{{"ID", "ROUTE", "STATE", "AGE", "BY", "PROGRESS"}}
		for _, replay := range listed.GetReplays() {
			table.Add(replay.GetId(), replay.GetRoute(), display.Word(replay.GetState()), display.Age(replay.GetCreateTime()),
				replay.GetCreator(), describeCounts(replay.GetCounts()))
		}
		c.showList(listed, table, "No replays match. `dlq replay` starts one.")
		return nil
	})
	cmd.Flags().StringVar(&request.Route, "route", "", "only this route's replays")
	flagvalue.Enums(cmd, &request.State, "state", "only replays in these states, such as running,paused")
	addLimitFlag(cmd, &limit)

	cmd.AddCommand(
		replayAction("show ID", "Show a replay's settings and progress", "  dlq replays show 7",
			func(ctx context.Context, c *apiClient, args []string) (replayResponse, error) {
				return c.replays.GetReplay(ctx, &dlqv1.GetReplayRequest{Id: args[0]})
			}),
		replayAction("pause ID", "Stop a replay after the batch under way", "  dlq replays pause 7",
			func(ctx context.Context, c *apiClient, args []string) (replayResponse, error) {
				return c.replays.PauseReplay(ctx, &dlqv1.PauseReplayRequest{Id: args[0]})
			}),
		replayAction("cancel ID", "End a replay; letters not yet sent keep their state", "  dlq replays cancel 7",
			func(ctx context.Context, c *apiClient, args []string) (replayResponse, error) {
				return c.replays.CancelReplay(ctx, &dlqv1.CancelReplayRequest{Id: args[0]})
			}),
		replayAction("rate ID RATE", "Set a replay's sends a second; 0 leaves only the route's rate", "  dlq replays rate 7 200", setReplayRate),
		newReplayResumeCommand(), newReplayRedoCommand(), newReplayRestCommand(), newReplayWatchCommand(), newReplayItemsCommand(),
		newApproveCommand("replays", "a replay", approvalOfReplay), newRejectCommand("replays", "a replay", approvalOfReplay))
	return cmd
}

type replayResponse interface {
	proto.Message
	GetReplay() *dlqv1.Replay
}

// replayAction is a command that makes one call and shows the replay after it.
func replayAction(use, short, example string, call func(context.Context, *apiClient, []string) (replayResponse, error)) *cobra.Command {
	return clientCommand(&cobra.Command{
		Use: use, Short: short, Example: example, Args: arguments(strings.Fields(use)[1:]...),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		response, err := call(ctx, c, args)
		if err != nil {
			return err
		}
		c.show(response, func() { printReplay(response.GetReplay()) })
		return nil
	})
}

func setReplayRate(ctx context.Context, c *apiClient, args []string) (replayResponse, error) {
	rate, err := strconv.ParseFloat(strings.TrimSuffix(args[1], "/s"), 64)
	if err != nil {
		return nil, exitf(exitUsage, "RATE must be a number of sends a second, such as 200 or 0.5")
	}
	return c.replays.UpdateReplay(ctx, &dlqv1.UpdateReplayRequest{Id: args[0], Rate: &rate})
}

func newReplayResumeCommand() *cobra.Command {
	var skipReturned bool
	cmd := replayAction("resume ID", "Continue a paused replay", "  dlq replays resume 7 && dlq replays watch 7",
		func(ctx context.Context, c *apiClient, args []string) (replayResponse, error) {
			return c.replays.ResumeReplay(ctx, &dlqv1.ResumeReplayRequest{Id: args[0], SkipReturned: skipReturned})
		})
	cmd.Flags().BoolVar(&skipReturned, "skip-returned", false, "leave the letters that came back dead, instead of sending them again")
	return cmd
}

func newReplayWatchCommand() *cobra.Command {
	var wait *durationpb.Duration
	cmd := clientCommand(&cobra.Command{
		Use:     "watch ID",
		Short:   "Follow a replay until it ends or pauses",
		Example: "  dlq replays watch 7",
		Args:    arguments("ID"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		found, err := c.replays.GetReplay(ctx, &dlqv1.GetReplayRequest{Id: args[0]})
		if err != nil {
			return err
		}
		return watchReplay(ctx, c, found.GetReplay(), wait.AsDuration())
	})
	addWaitFlag(cmd, &wait)
	return cmd
}

func newReplayItemsCommand() *cobra.Command {
	request := &dlqv1.ListReplayItemsRequest{}
	var limit uint
	cmd := clientCommand(&cobra.Command{
		Use:     "items ID",
		Short:   "List what became of each letter of a replay",
		Example: "  dlq replays items 7 --state skipped",
		Args:    arguments("ID"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		request.Id = args[0]
		listed, err := listPages(ctx, c.replays.ListReplayItems, request, limit)
		if err != nil {
			return err
		}
		table := display.Table{{"LETTER", "RESULT", "DETAIL"}}
		for _, item := range listed.GetItems() {
			failure := display.Shorten(describeFailure(item.GetError(), nil), summaryWidth)
			table.Add(item.GetLetterId(), display.Word(item.GetState()), display.Join(": ", display.Word(item.GetSkip()), item.GetDetail(), failure))
		}
		c.showList(listed, table, "No items match.")
		return nil
	})
	flagvalue.Enum(cmd, &request.State, "state", "only items with this result, such as skipped, failed or returned")
	addLimitFlag(cmd, &limit)
	return cmd
}
