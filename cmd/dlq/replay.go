package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/google/uuid"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	"github.com/dlq-gateway/dlq/cmd/dlq/internal/flagvalue"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

// replayOptions are the flags of `dlq replay`.
type replayOptions struct {
	selection
	request        dlqv1.CreateReplayRequest
	canary         dlqv1.Canary
	patchFile      string
	maxReturnRatio float64
	detach         bool
	suggested      bool
	wait           *durationpb.Duration
}

func newReplayCommand() *cobra.Command {
	var o replayOptions
	cmd := &cobra.Command{
		Use:   "replay ROUTE [ID...]",
		Short: "Send letters again: see the plan, confirm, and watch",
		Long: `Send letters again. This shows what would be sent and what skipped, asks, and
then follows the replay. Ctrl-C stops watching; the replay goes on.`,
		Example: `  dlq replay orders --reason timeout --since 2h
  dlq replay orders --group 9f2c41d07be3a655 --patch '{"currency":"EUR"}'
  dlq replay orders --all --set 'payload.amount=decimal(payload.amount)' --remove payload.debug
  dlq replay orders --reason schema_violation --suggested
  dlq replay orders --all --canary 10 --rate 50 --wait 2m
  dlq replay orders 42 --force in_doubt --yes`,
		Args: arguments("ROUTE", "[ID...]"),
	}
	return o.attach(cmd, func(_ context.Context, _ *apiClient, args []string) error {
		o.request.Route = args[0]
		return o.addIDs(args[1:])
	})
}

func newReplayRedoCommand() *cobra.Command {
	var o replayOptions
	cmd := &cobra.Command{
		Use:   "redo ID",
		Short: "Send again what a replay sent",
		Long: `Send again what a replay sent, with its patch, repair and destination. Use this when
the letters arrived but were lost or mishandled. A letter that was sent, resolved or in
doubt is flagged as a possible duplicate.`,
		Example: "  dlq replays redo 7\n  dlq replays redo 7 --state sent --rate 50",
		Args:    arguments("ID"),
	}
	return o.attach(cmd, func(ctx context.Context, c *apiClient, args []string) error {
		first, err := c.replays.GetReplay(ctx, &dlqv1.GetReplayRequest{Id: args[0]})
		o.request.Route, o.request.RedoOf = first.GetReplay().GetRoute(), first.GetReplay().GetId()
		o.filter.All = proto.Size(&o.filter) == 0 || o.filter.All
		return err
	})
}

func newReplayRestCommand() *cobra.Command {
	var o replayOptions
	cmd := &cobra.Command{
		Use:   "rest ID",
		Short: "Replay what a replay did not get through",
		Long: `Replay the letters of a replay that came back, were refused or skipped, or were not
reached. It takes over that replay's patch, repair and destination.`,
		Example: "  dlq replays rest 7\n  dlq replays rest 7 --reason timeout --rate 50",
		Args:    arguments("ID"),
	}
	return o.attach(cmd, func(ctx context.Context, c *apiClient, args []string) error {
		first, err := c.replays.GetReplay(ctx, &dlqv1.GetReplayRequest{Id: args[0]})
		o.request.Route, o.request.RestOf = first.GetReplay().GetRoute(), first.GetReplay().GetId()
		o.filter.All = proto.Size(&o.filter) == 0 || o.filter.All
		return err
	})
}

// attach gives a command the flags of a replay, and runs one after choose has set its route and letters.
func (o *replayOptions) attach(cmd *cobra.Command, choose func(context.Context, *apiClient, []string) error) *cobra.Command {
	clientCommand(cmd, func(ctx context.Context, c *apiClient, args []string) error {
		if err := o.completeRequest(cmd); err != nil {
			return err
		}
		if err := choose(ctx, c, args); err != nil {
			return err
		}
		return o.run(ctx, c)
	})
	o.addFlags(cmd)
	addNoteFlag(cmd, &o.request.Note)
	flags := cmd.Flags()
	flags.Float64Var(&o.request.Rate, "rate", 0, "at most this many sends a second; the route's own rate applies too")
	flagvalue.Enums(cmd, &o.request.Force, "force", "send despite these checks, such as still_invalid,replay_limit")
	flags.StringVar(&o.request.Patch, "patch", "", "a `JSON` merge patch for each payload; the originals are kept")
	flags.StringVar(&o.patchFile, "patch-file", "", "read the patch from this `file`")
	addRepairFlags(cmd, &o.request.Repair)
	flags.BoolVar(&o.suggested, "suggested", false, "use the repair that the plan suggests for invalid payloads")
	flags.StringVar(&o.request.Destination, "destination", "", "send to this subject, queue or topic instead")
	flags.Int32Var(&o.canary.Size, "canary", 0, "send this many first, and double while they stay away")
	flagvalue.Duration(cmd, &o.canary.Observe, "observe", "how long to watch each step of the canary (default: as long as returns take, at least 10s)")
	flags.Float64Var(&o.maxReturnRatio, "max-return-ratio", 0.25, "pause when more than this share comes back; 1 never pauses")
	flags.StringVar(&o.request.RequestId, "request-id", "", "makes a repeat of this command follow the first replay")
	flags.BoolVar(&o.detach, "detach", false, "start the replay and do not watch it")
	addWaitFlag(cmd, &o.wait)
	cmd.MarkFlagsMutuallyExclusive("patch", "patch-file")
	// A repeat would get another suggestion, or none, once the letters are sent.
	cmd.MarkFlagsMutuallyExclusive("suggested", "request-id")
	cmd.MarkFlagsMutuallyExclusive("detach", "wait")
	return cmd
}

func (o *replayOptions) completeRequest(cmd *cobra.Command) error {
	for _, name := range []string{"patch", "patch-file", "destination", "request-id"} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
			return exitf(exitUsage, "--%s is empty", name)
		}
	}
	o.request.Filter = &o.filter
	if o.canary.Size != 0 || o.canary.Observe != nil {
		o.request.Canary = &o.canary
	}
	if cmd.Flag("max-return-ratio").Changed {
		o.request.MaxReturnRatio = &o.maxReturnRatio
	}
	if o.patchFile != "" {
		file, err := openInput(o.patchFile)
		if err != nil {
			return err
		}
		defer file.Close()
		patch, err := io.ReadAll(asText(io.LimitReader(file, largestInput)))
		if err != nil {
			return err
		}
		o.request.Patch = string(patch)
		if o.request.Patch == "" {
			return exitf(exitUsage, "%s is empty", o.patchFile)
		}
	}
	return nil
}

// errPlanOnly ends a command that has a plan and will start no replay.
var errPlanOnly = errors.New("plan only")

func (o *replayOptions) run(ctx context.Context, c *apiClient) error {
	// A repeat under the caller's own id must be the same request, whatever has
	// become of the letters since, so it carries no count.
	repeatable := o.request.RequestId != ""
	if !repeatable {
		o.request.RequestId = uuid.NewString()
	}
	var plan, started *dlqv1.CreateReplayResponse
	err := o.apply(func() (_ int64, err error) {
		plan, err = o.plan(ctx, c)
		return plan.GetReplay().GetCounts().GetSelected(), err
	}, func(selected int64) (err error) {
		if o.dryRun {
			c.show(plan, func() { printPlan(stdout, plan.GetReplay()) })
			return errPlanOnly
		}
		printPlan(stderr, plan.GetReplay())
		pending := plan.GetReplay().GetCounts().GetPending()
		if !repeatable {
			o.request.ExpectedCount = &selected
			if pending == 0 {
				return nothingToSend(c, plan)
			}
		}
		if err := o.confirm(fmt.Sprintf("Send %s?", words.Count(pending, "letter"))); err != nil {
			return err
		}
		return persist(ctx, func() (err error) {
			started, err = c.replays.CreateReplay(ctx, &o.request)
			if unavailable(err) {
				return fmt.Errorf("the replay may have started, so look at `%s` first: %w", c.hint("replays"), err)
			}
			return err
		})
	})
	switch {
	case errors.Is(err, errPlanOnly):
		return nil
	case err != nil:
		return err
	case started.GetReplay().GetState() == awaitingApproval:
		return replayIsHeld(c, started)
	case !o.detach:
		return watchReplay(ctx, c, started.GetReplay(), o.wait.AsDuration())
	}
	id := started.GetReplay().GetId()
	c.show(started, func() { stdout.Line("Started replay %s. Follow it with `%s`.", id, c.hint("replays watch", id)) })
	return nil
}

// plan asks for the plan. With --suggested, it takes the suggestion once, and plans with that.
func (o *replayOptions) plan(ctx context.Context, c *apiClient) (*dlqv1.CreateReplayResponse, error) {
	request := proto.CloneOf(&o.request)
	request.ValidateOnly, request.RequestId, request.ExpectedCount = true, "", nil
	plan, err := c.replays.CreateReplay(ctx, request)
	if err == nil && len(request.GetRepair()) > 0 {
		// A route that redacts masks the steps, but these came from this very command.
		plan.Replay.Repair = request.GetRepair()
	}
	if err != nil || !o.suggested || plan.GetReplay().GetCounts().GetSelected() == 0 {
		return plan, err
	}
	if len(plan.GetReplay().GetSuggestedRepair()) == 0 {
		printPlan(stderr, plan.GetReplay())
		return nil, errors.New("the plan suggests no repair, so nothing was sent; give your own with --set, --rename or --remove")
	}
	o.request.Repair, o.suggested = plan.GetReplay().GetSuggestedRepair(), false
	return o.plan(ctx, c)
}

func nothingToSend(c *apiClient, plan *dlqv1.CreateReplayResponse) error {
	c.show(plan, func() { stdout.Line("Nothing to send.") })
	if plan.GetReplay().GetCounts().GetSelected() > 0 {
		return exitf(exitAttention, "every letter would be skipped")
	}
	return errPlanOnly
}

func printPlan(out *display.Printer, plan *dlqv1.Replay) {
	counts := plan.GetCounts()
	out.Line("Plan for %s: %s selected, %d to send, %d to skip.",
		plan.GetRoute(), words.Count(counts.GetSelected(), "letter"), counts.GetPending(), counts.GetSkipped())
	out.Block("  ", replaySettings(plan).String())
	out.Section("Repair", repairLines(plan.GetRepair()))
	out.Section("Skipped", skipTable(plan).String())
	change := "Patch"
	if len(plan.GetRepair()) > 0 {
		change = "Repair"
	}
	for _, preview := range plan.GetPreviews() {
		changes := cmp.Or(preview.GetProblem(), previewChanges(preview), "(no visible change)")
		out.Section(change+" of letter "+preview.GetLetterId(), changes)
		out.Section("Still wrong with letter "+preview.GetLetterId(), violationTable(preview.GetViolations()).String())
	}
	printSuggestion(out, plan)
	out.Section("Warnings", warningLines(plan))
	if plan.GetId() == "" {
		warnOfApproval(plan)
	}
}
