package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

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
		c.showList(listed, table, "No replays. `dlq replay` starts one.")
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
		newReplayResumeCommand(), newReplayWatchCommand(), newReplayItemsCommand())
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
	return clientCommand(&cobra.Command{
		Use:     "watch ID",
		Short:   "Follow a replay until it ends or pauses",
		Example: "  dlq replays watch 7",
		Args:    arguments("ID"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		found, err := c.replays.GetReplay(ctx, &dlqv1.GetReplayRequest{Id: args[0]})
		if err != nil {
			return err
		}
		return watchReplay(ctx, c, found.GetReplay())
	})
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
			table.Add(item.GetLetterId(), display.Word(item.GetState()), display.Join(": ", display.Word(item.GetSkip()), item.GetDetail()))
		}
		c.showList(listed, table, "No items match.")
		return nil
	})
	flagvalue.Enum(cmd, &request.State, "state", "only items with this result, such as skipped, failed or returned")
	addLimitFlag(cmd, &limit)
	return cmd
}

func printReplay(replay *dlqv1.Replay) {
	var fields display.Table
	fields.Field("Replay", replay.GetId())
	fields.Field("Route", replay.GetRoute())
	fields.Field("State", display.Join(": ", display.Word(replay.GetState()), replay.GetStateDetail()))
	fields.Field("Progress", describeCounts(replay.GetCounts()))
	fields.Field("Started", display.Join(" by ", display.Time(replay.GetCreateTime()), replay.GetCreator()))
	fields.Field("Ended", display.Time(replay.GetEndTime()))
	fields.Field("Note", replay.GetNote())
	if filter, err := display.JSON(replay.GetFilter(), protojson.MarshalOptions{}); err == nil {
		fields.Field("Filter", string(filter))
	}
	stdout.Table(append(fields, replaySettings(replay)...))
	stdout.Section("Patch", display.Indent(replay.GetPatch()))
	stdout.Section("Skipped", skipTable(replay).String())
	stdout.Section("Warnings", warningLines(replay))
}

func replaySettings(replay *dlqv1.Replay) (fields display.Table) {
	fields.Field("Destination", replay.GetDestination())
	fields.Field("Rate", describeRate(replay.GetRate()))
	if canary := replay.GetCanary(); canary != nil {
		fields.Field("Canary", fmt.Sprintf("%d first, watching each step for %s", canary.GetSize(), display.Duration(canary.GetObserve().AsDuration())))
	}
	var forced []string
	for _, skip := range replay.GetForce() {
		forced = append(forced, display.Word(skip))
	}
	fields.Field("Forced", strings.Join(forced, ", "))
	if left := replay.GetEstimatedDuration().AsDuration(); left > 0 {
		fields.Field("Time", "about "+display.Duration(max(time.Second, left.Round(time.Second))))
	}
	return fields
}

// describeRate is empty for no limit.
func describeRate(perSecond float64) string {
	if perSecond == 0 {
		return ""
	}
	return strconv.FormatFloat(perSecond, 'f', -1, 64) + "/s"
}

func describeCounts(counts *dlqv1.ReplayCounts) string {
	some := func(count int64, label string) string {
		if count == 0 {
			return ""
		}
		return humanize.Comma(count) + " " + label
	}
	return display.Join(", ", humanize.Comma(counts.GetSent())+" of "+humanize.Comma(counts.GetSelected())+" sent",
		some(counts.GetSkipped(), "skipped"), some(counts.GetFailed(), "refused"), some(counts.GetInDoubt(), "in doubt"),
		some(counts.GetReturned(), "came back"), some(counts.GetResolved(), "resolved"))
}

var skipAdvice = map[dlqv1.Skip]string{
	dlqv1.Skip_SKIP_ALREADY_PROCESSED: "a consumer completed this key with this payload",
	dlqv1.Skip_SKIP_DUPLICATE:         "another letter with this key and payload is sent",
	dlqv1.Skip_SKIP_KEY_CONFLICT:      "this key was completed or sent with another payload",
	dlqv1.Skip_SKIP_SUPERSEDED:        "a later message of this key was completed",
	dlqv1.Skip_SKIP_STILL_INVALID:     "the payload fails the schema; repair it with --patch",
	dlqv1.Skip_SKIP_REPLAY_LIMIT:      "replayed as often as the route allows; see --force",
	dlqv1.Skip_SKIP_IN_DOUBT:          "may already have arrived; check, then resolve it or use --force",
	dlqv1.Skip_SKIP_WRONG_STATE:       "not waiting to be sent",
	dlqv1.Skip_SKIP_NO_PAYLOAD:        "the gateway does not have the payload",
	dlqv1.Skip_SKIP_NO_DESTINATION:    "the origin is unknown or outside the route; give --destination",
	dlqv1.Skip_SKIP_KEY_HELD:          "an earlier letter of this key waits; deal with that one first",
	dlqv1.Skip_SKIP_PATCH_FAILED:      "the patch cannot be applied to the payload",
}

func skipTable(replay *dlqv1.Replay) (table display.Table) {
	for _, skip := range replay.GetSkips() {
		table.Add(humanize.Comma(skip.GetCount()), display.Word(skip.GetCause()), skipAdvice[skip.GetCause()])
	}
	return table
}

func warningLines(replay *dlqv1.Replay) string {
	var lines display.Table
	for _, warning := range replay.GetWarnings() {
		lines.Add(warning)
	}
	return lines.String()
}
