package main

import (
	"context"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// summaryWidth is how much of a description fits in a table.
const summaryWidth = 70

func newGroupsCommand() *cobra.Command {
	request := &dlqv1.ListGroupsRequest{Filter: &dlqv1.Filter{}}
	var limit uint
	cmd := clientCommand(&cobra.Command{
		Use:   "groups [ROUTE]",
		Short: "Count open letters by the way they failed",
		Example: `  dlq groups orders
  dlq groups orders --since 2h
  dlq groups orders --by headers.tenant`,
		Args: arguments("[ROUTE]"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		request.Route = firstOr(args, everyRoute)
		listed, err := listPages(ctx, c.letters.ListGroups, request, limit)
		if err != nil {
			return err
		}
		defer warnUnreadable(listed.GetUnreadable())
		defer showWarnings(listed.GetWarnings())
		groups := listed.GetGroups()
		if request.GetBy() != "" {
			table := display.Table{{"COUNT", "ROUTE", "VALUE"}}
			for _, group := range groups {
				table.Add(humanize.Comma(group.GetCount()), group.GetRoute(), group.GetId())
			}
			c.showList(listed, table, "No letters match.")
			return nil
		}
		c.showList(listed, groupTable(groups), "No letters match.")
		if len(groups) > 0 && !c.json && stdout.Terminal() {
			stderr.Line("See the largest with `%s`.", c.hint("letters list", groups[0].GetRoute(), "--group", groups[0].GetId()))
		}
		return nil
	})
	addFilterFlags(cmd, request.Filter)
	addLimitFlag(cmd, &limit)
	addOptionalFlag(cmd, &request.Assignee, "assignee", "name", `only groups with this assignee; "" for those with none`)
	cmd.Flags().StringVar(&request.By, "by", "", "group by the value of this `CEL` expression instead")
	return cmd
}

func groupTable(groups []*dlqv1.Group) display.Table {
	table := display.Table{{"GROUP", "ROUTE", "COUNT", "REASON", "LAST", "24 HOURS", "WORK", "ERROR"}}
	for _, group := range groups {
		table.Add(group.GetId(), group.GetRoute(), humanize.Comma(group.GetCount()), display.Word(group.GetReason()),
			display.Age(group.GetLastSeenTime()), display.Sparkline(group.GetTrend()),
			groupWork(group), display.Shorten(groupError(group), summaryWidth))
	}
	return table
}
