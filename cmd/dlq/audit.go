package main

import (
	"context"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func newAuditCommand() *cobra.Command {
	var limit uint
	cmd := clientCommand(&cobra.Command{
		Use:     "audit [ROUTE]",
		Short:   "List who did what, newest first",
		Example: "  dlq audit\n  dlq audit orders --limit 0 -o json",
		Args:    arguments("[ROUTE]"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		listed, err := listPages(ctx, c.platform.ListAuditEntries, &dlqv1.ListAuditEntriesRequest{Route: firstOr(args, "")}, limit)
		if err != nil {
			return err
		}
		table := display.Table{{"TIME", "WHO", "ACTION", "ROUTE", "TARGET", "LETTERS", "NOTE", "DETAIL"}}
		for _, entry := range listed.GetEntries() {
			table.Add(display.Time(entry.GetTime()), entry.GetActor(), entry.GetAction(), entry.GetRoute(), entry.GetTarget(),
				humanize.Comma(entry.GetCount()), display.Shorten(entry.GetNote(), summaryWidth), display.Shorten(entry.GetDetail(), summaryWidth))
		}
		c.showList(listed, table, "The audit log is empty.")
		return nil
	})
	addLimitFlag(cmd, &limit)
	return cmd
}
