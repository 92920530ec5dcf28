package main

import (
	"context"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func newAutoReplayCommand() *cobra.Command {
	var route string
	cmd := clientCommand(&cobra.Command{
		Use:     "auto-replay",
		Short:   "List, pause and resume the rules that replay letters by themselves",
		Example: "  dlq auto-replay --route orders\n  dlq auto-replay resume orders locks",
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, c *apiClient, _ []string) error {
		listed, err := c.replays.ListAutoReplays(ctx, &dlqv1.ListAutoReplaysRequest{Route: route})
		if err != nil {
			return err
		}
		table := display.Table{{"ROUTE", "RULE", "WHEN", "STATE", "LAST REPLAY", "NEXT RUN", "DETAIL"}}
		for _, rule := range listed.GetAutoReplays() {
			table.Add(rule.GetRoute(), rule.GetName(), describeWhen(rule), display.Word(rule.GetState()), rule.GetLastReplayId(),
				display.Time(rule.GetNextRunTime()), rule.GetStateDetail())
		}
		c.showList(listed, table, "No rules. Add auto_replay to a route in the configuration.")
		return nil
	})
	cmd.Flags().StringVar(&route, "route", "-", "only this route's rules")
	cmd.AddCommand(
		autoReplayAction("pause", "Keep a rule from starting replays, and cancel the one under way",
			func(ctx context.Context, c *apiClient, route, name, note string) (autoReplayResponse, error) {
				return c.replays.PauseAutoReplay(ctx, &dlqv1.PauseAutoReplayRequest{Route: route, Name: name, Note: note})
			}),
		autoReplayAction("resume", "Start a paused or stopped rule again",
			func(ctx context.Context, c *apiClient, route, name, note string) (autoReplayResponse, error) {
				return c.replays.ResumeAutoReplay(ctx, &dlqv1.ResumeAutoReplayRequest{Route: route, Name: name, Note: note})
			}))
	return cmd
}

func describeWhen(rule *dlqv1.AutoReplay) string {
	if rule.GetAfter() != nil {
		return "after " + display.Duration(rule.GetAfter().AsDuration())
	}
	return rule.GetSchedule() + " (" + rule.GetTimeZone() + ")"
}

type autoReplayResponse interface {
	proto.Message
	GetAutoReplay() *dlqv1.AutoReplay
}

func autoReplayAction(verb, short string, call func(ctx context.Context, c *apiClient, route, name, note string) (autoReplayResponse, error)) *cobra.Command {
	var note string
	cmd := clientCommand(&cobra.Command{
		Use: verb + " ROUTE RULE", Short: short, Example: "  dlq auto-replay " + verb + " orders locks", Args: arguments("ROUTE", "RULE"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		response, err := call(ctx, c, args[0], args[1], note)
		if err != nil {
			return err
		}
		rule := response.GetAutoReplay()
		c.show(response, func() {
			stdout.Line("Rule %s of %s is %s.", rule.GetName(), rule.GetRoute(), display.Word(rule.GetState()))
		})
		return nil
	})
	addNoteFlag(cmd, &note)
	return cmd
}
