package main

import (
	"context"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	"github.com/dlq-gateway/dlq/cmd/dlq/internal/flagvalue"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func newAuditCommand() *cobra.Command {
	request := &dlqv1.ListAuditEntriesRequest{}
	var limit uint
	cmd := clientCommand(&cobra.Command{
		Use:     "audit [ROUTE]",
		Short:   "List who did what, newest first",
		Example: "  dlq audit\n  dlq audit --actor ann --action discard --since 7d\n  dlq audit orders --limit 0 -o json",
		Args:    arguments("[ROUTE]"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		request.Route = firstOr(args, "")
		listed, err := listPages(ctx, c.platform.ListAuditEntries, request, limit)
		if err != nil {
			return err
		}
		table := display.Table{{"TIME", "WHO", "ACTION", "ROUTE", "TARGET", "LETTERS", "NOTE", "DETAIL"}}
		for _, entry := range listed.GetEntries() {
			table.Add(display.Time(entry.GetTime()), entry.GetActor(), entry.GetAction(), entry.GetRoute(), entry.GetTarget(),
				humanize.Comma(entry.GetCount()), display.Shorten(entry.GetNote(), summaryWidth), display.Shorten(withPlainNames(entry.GetDetail()), summaryWidth))
		}
		c.showList(listed, table, "No audit entries match.")
		return nil
	})
	addLimitFlag(cmd, &limit)
	addOwnerFlag(cmd, &request.Owner)
	cmd.Flags().StringVar(&request.Actor, "actor", "", "entries of people whose name has this `text`")
	cmd.Flags().StringVar(&request.Action, "action", "", "entries with this `action`, such as discard")
	cmd.Flags().StringVar(&request.NoteContains, "note-contains", "", "entries whose note has this `text`")
	flagvalue.Time(cmd, &request.Since, "since", "entries made at or after this: 2h, 7d, yesterday, 2026-03-01")
	flagvalue.Time(cmd, &request.Until, "until", "entries made before this")
	return cmd
}

var (
	// enumList is where a detail has the API's names. Elsewhere, such a name is the user's own text.
	enumList   = regexp.MustCompile(`"(?:reason|state)": *\[[A-Z_", ]*\]|force \[[A-Z_ ]*\]`)
	enumPrefix = regexp.MustCompile(`\b(?:SKIP|REASON|STATE)_`)
)

// withPlainNames writes the API's names as people type them in flags: SKIP_STILL_INVALID is still_invalid.
func withPlainNames(detail string) string {
	return enumList.ReplaceAllStringFunc(detail, func(list string) string { return strings.ToLower(enumPrefix.ReplaceAllString(list, "")) })
}
