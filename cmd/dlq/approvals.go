package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/status"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	"github.com/dlq-gateway/dlq/cmd/dlq/internal/flagvalue"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

const awaitingApproval = dlqv1.ReplayState_REPLAY_STATE_AWAITING_APPROVAL

func newApprovalsCommand() *cobra.Command {
	request := &dlqv1.ListApprovalsRequest{}
	var limit uint
	cmd := clientCommand(&cobra.Command{
		Use:     "approvals",
		Short:   "List, approve and reject what waits for a second person",
		Example: "  dlq approvals --state pending\n  dlq approvals approve 3",
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, c *apiClient, _ []string) error {
		listed, err := listPages(ctx, c.platform.ListApprovals, request, limit)
		if err != nil {
			return err
		}
		table := display.Table{{"ID", "ROUTE", "ACTION", "LETTERS", "STATE", "AGE", "BY", "NOTE"}}
		for _, a := range listed.GetApprovals() {
			table.Add(a.GetId(), a.GetRoute(), display.Join(" ", display.Word(a.GetAction()), a.GetReplayId()), humanize.Comma(a.GetCount()),
				display.Word(a.GetState()), display.Age(a.GetCreateTime()), a.GetRequester(), display.Shorten(a.GetNote(), summaryWidth))
		}
		c.showList(listed, table, "No requests for approval match.")
		return nil
	})
	cmd.Flags().StringVar(&request.Route, "route", "", "only this route's requests")
	flagvalue.Enums(cmd, &request.State, "state", "only requests in these states, such as pending")
	addLimitFlag(cmd, &limit)

	show := clientCommand(&cobra.Command{
		Use: "show ID", Short: "Show a request, with a replay's plan", Example: "  dlq approvals show 3", Args: arguments("ID"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		found, replay, err := readApproval(ctx, c, args[0])
		if err == nil {
			c.show(found, func() { printApproval(stdout, found.GetApproval(), replay) })
		}
		return err
	})
	byID := func(_ context.Context, _ *apiClient, id string) (string, error) { return id, nil }
	cmd.AddCommand(show, newApproveCommand("approvals", "a request", byID), newRejectCommand("approvals", "a request", byID))
	return cmd
}

// findApproval returns the id of the request that a command's argument stands for.
type findApproval func(ctx context.Context, c *apiClient, id string) (string, error)

func approvalOfReplay(ctx context.Context, c *apiClient, id string) (string, error) {
	found, err := c.replays.GetReplay(ctx, &dlqv1.GetReplayRequest{Id: id})
	if err == nil && found.GetReplay().GetApprovalId() == "" {
		err = exitf(exitFailed, "replay %s needed no approval", id)
	}
	return found.GetReplay().GetApprovalId(), err
}

func newApproveCommand(parent, what string, find findApproval) *cobra.Command {
	var consent selection
	var note string
	cmd := clientCommand(&cobra.Command{
		Use: "approve ID", Short: "Show " + what + " that waits, ask, and approve it",
		Example: "  dlq " + parent + ` approve 3 --note "the fix is deployed"`, Args: arguments("ID"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		id, err := find(ctx, c, args[0])
		if err != nil {
			return err
		}
		found, replay, err := readApproval(ctx, c, id)
		if err != nil {
			return err
		}
		// In any other case the gateway refuses, and says why.
		if a := found.GetApproval(); a.GetState() == dlqv1.ApprovalState_APPROVAL_STATE_PENDING && found.GetMayDecide() && !found.GetOwn() {
			printApproval(stderr, a, replay)
			question := fmt.Sprintf("Let %s %s %s of %s?", a.GetRequester(), display.Word(a.GetAction()), words.Count(a.GetCount(), "letter"), a.GetRoute())
			if err := consent.confirm(question); err != nil {
				return err
			}
		}
		response, err := c.platform.Approve(ctx, &dlqv1.ApproveRequest{Id: id, Note: note})
		if err != nil {
			return err
		}
		c.show(response, func() {
			if a := response.GetApproval(); a.GetReplayId() != "" {
				stdout.Line("Approved. Follow replay %s with `%s`.", a.GetReplayId(), c.hint("replays watch", a.GetReplayId()))
			} else {
				stdout.Line("Approved. The %s changed %d of %s.", display.Word(a.GetAction()), a.GetChanged(), words.Count(a.GetCount(), "letter"))
			}
		})
		return nil
	})
	cmd.Flags().BoolVarP(&consent.yes, "yes", "y", false, "do not ask")
	addNoteFlag(cmd, &note)
	return cmd
}

func newRejectCommand(parent, what string, find findApproval) *cobra.Command {
	var note string
	cmd := clientCommand(&cobra.Command{
		Use: "reject ID", Short: "Reject " + what + " that waits for approval, or withdraw your own",
		Example: "  dlq " + parent + ` reject 3 --note "the consumer is still down"`, Args: arguments("ID"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		id, err := find(ctx, c, args[0])
		if err != nil {
			return err
		}
		response, err := c.platform.Reject(ctx, &dlqv1.RejectRequest{Id: id, Note: note})
		if err == nil {
			c.show(response, func() { stdout.Line("Rejected. No letter was changed.") })
		}
		return err
	})
	addNoteFlag(cmd, &note)
	return cmd
}

// readApproval returns a request, and the replay that it holds now, if any.
func readApproval(ctx context.Context, c *apiClient, id string) (*dlqv1.GetApprovalResponse, *dlqv1.Replay, error) {
	found, err := c.platform.GetApproval(ctx, &dlqv1.GetApprovalRequest{Id: id})
	a := found.GetApproval()
	if err != nil || a.GetReplayId() == "" || a.GetState() != dlqv1.ApprovalState_APPROVAL_STATE_PENDING {
		return found, nil, err
	}
	held, err := c.replays.GetReplay(ctx, &dlqv1.GetReplayRequest{Id: a.GetReplayId()})
	return found, held.GetReplay(), err
}

func printApproval(out *display.Printer, a *dlqv1.Approval, held *dlqv1.Replay) {
	var fields display.Table
	fields.Field("Request", fmt.Sprintf("%s: %s %s of %s", a.GetId(), display.Word(a.GetAction()), words.Count(a.GetCount(), "letter"), a.GetRoute()))
	fields.Field("State", display.Join(" by ", display.Word(a.GetState()), a.GetDecider()))
	fields.Field("Held because", a.GetReason())
	fields.Field("Asked", display.Join(" by ", display.Time(a.GetCreateTime()), a.GetRequester()))
	fields.Field("Note", a.GetNote())
	fields.Field("Expires", display.Time(a.GetExpireTime()))
	fields.Field("Ended", display.Time(a.GetDecideTime()))
	fields.Field("Decision note", a.GetDecisionNote())
	fields.Field("Replay", a.GetReplayId())
	fields.Field("Filter", describeFilter(a.GetFilter()))
	const shown = 10
	ids := a.GetLetterIds()[:min(len(a.GetLetterIds()), shown)]
	if more := a.GetCount() - int64(len(ids)); len(ids) > 0 && more > 0 {
		fields.Field("Letters", strings.Join(ids, ", ")+" and "+humanize.Comma(more)+" more")
	} else {
		fields.Field("Letters", strings.Join(ids, ", "))
	}
	out.Table(fields)
	if held != nil {
		out.Section("Patch", display.Indent(held.GetPatch()))
		out.Line("")
		printPlan(out, held)
	}
}

// warnOfApproval says that a change will not be made at once. result is that of its dry run.
func warnOfApproval(result any) {
	if planned, ok := result.(interface{ GetApprovalReason() string }); ok && planned.GetApprovalReason() != "" {
		stderr.Line("This needs another person's approval, because %s.", planned.GetApprovalReason())
	}
}

// replayIsHeld ends a command whose replay was created, but sends nothing yet.
func replayIsHeld(c *apiClient, created *dlqv1.CreateReplayResponse) error {
	id := created.GetReplay().GetId()
	c.show(created, func() { stdout.Line("Replay %s awaits approval.", id) })
	return exitf(exitAttention, "nothing was sent yet. Another person must run `%s`. Wait for that with `%s`",
		c.hint("replays approve", id), c.hint("replays watch", id))
}

// heldBy returns the requests that hold a call, if that is why it failed.
func heldBy(refusal *status.Status) []string {
	for _, detail := range refusal.Details() {
		if info, _ := detail.(*errdetails.ErrorInfo); info.GetReason() == "APPROVAL_REQUIRED" {
			return strings.Split(info.GetMetadata()["approvalIds"], ",")
		}
	}
	return nil
}
