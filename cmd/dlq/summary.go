package main

import (
	"context"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	"github.com/dlq-gateway/dlq/cmd/dlq/internal/flagvalue"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

// summaryPart is one list of a summary. time is the one that matters in that list.
type summaryPart struct {
	name, title, timeTitle string
	list                   *dlqv1.GroupList
	time                   func(*dlqv1.Group) *timestamppb.Timestamp
}

func newSummaryCommand() *cobra.Command {
	request := &dlqv1.GetSummaryRequest{}
	cmd := clientCommand(&cobra.Command{
		Use:         "summary [ROUTE]",
		Short:       "List the failures that are new, back again, cleared or oldest",
		Example:     "  dlq summary --owner team-pay --since 7d\n  dlq summary --limit 1000 -o csv > failures.csv",
		Args:        arguments("[ROUTE]"),
		Annotations: map[string]string{writesCSV: "true"},
	}, func(ctx context.Context, c *apiClient, args []string) error {
		request.Route = firstOr(args, "")
		summary, err := c.letters.GetSummary(ctx, request)
		if err != nil {
			return err
		}
		parts := []summaryPart{
			{"new", "New", "FIRST SEEN", summary.GetNewGroups(), (*dlqv1.Group).GetFirstSeenTime},
			{"regression", "Regressions", "LAST SEEN", summary.GetRegressions(), (*dlqv1.Group).GetLastSeenTime},
			{"cleared", "Cleared", "CLEARED", summary.GetClearedGroups(), (*dlqv1.Group).GetClearTime},
			{"oldest", "Oldest", "WAITING SINCE", summary.GetOldestGroups(), (*dlqv1.Group).GetOldestTime},
		}
		c.show(summary, func() {
			if c.csv {
				stdout.CSV(summaryRows(parts))
			} else {
				stdout.Line("Since %s", display.Time(summary.GetSince()))
				printSummary(parts)
			}
		})
		for _, part := range parts {
			if shown := len(part.list.GetGroups()); int64(shown) < part.list.GetTotalSize() {
				stderr.Line("%s: showing %d of %s. Raise --limit for more.", part.title, shown, words.Count(part.list.GetTotalSize(), "group"))
			}
		}
		return nil
	})
	addOwnerFlag(cmd, &request.Owner)
	flagvalue.Time(cmd, &request.Since, "since", "the start of the period (default 7d)")
	cmd.Flags().Int32Var(&request.Limit, "limit", 50, "at most this `many` groups in each list, up to 1000")
	return cmd
}

func printSummary(parts []summaryPart) {
	for _, part := range parts {
		table := display.Table{{"GROUP", "ROUTE", "WAITING", part.timeTitle, "WORK", "REASON", "ERROR"}}
		for _, group := range part.list.GetGroups() {
			table.Add(group.GetId(), group.GetRoute(), humanize.Comma(group.GetCount()), display.Time(part.time(group)), groupWork(group),
				display.Word(group.GetReason()), display.Shorten(groupError(group), summaryWidth))
		}
		text := "None."
		if len(table) > 1 {
			text = table.String()
		}
		stdout.Section(part.title, text)
	}
}

func summaryRows(parts []summaryPart) display.Table {
	utc := func(t *timestamppb.Timestamp) string {
		if t == nil {
			return ""
		}
		return t.AsTime().Format(time.RFC3339)
	}
	table := display.Table{{
		"list", "owner", "route", "group", "waiting", "reason", "error_type", "path", "pattern",
		"first_seen", "last_seen", "cleared", "oldest", "regression", "assignee", "ticket", "note",
	}}
	for _, part := range parts {
		for _, g := range part.list.GetGroups() {
			table.Add(part.name, g.GetOwner(), g.GetRoute(), g.GetId(), strconv.FormatInt(g.GetCount(), 10), display.Word(g.GetReason()),
				g.GetErrorType(), g.GetPath(), g.GetPattern(), utc(g.GetFirstSeenTime()), utc(g.GetLastSeenTime()), utc(g.GetClearTime()),
				utc(g.GetOldestTime()), strconv.FormatBool(g.GetRegression()), g.GetAssignee(), g.GetTicketUrl(), g.GetNote())
		}
	}
	return table
}
