package main

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

func newReclassifyCommand() *cobra.Command {
	var chosen selection
	request := &dlqv1.ReclassifyLettersRequest{Filter: &chosen.filter}
	cmd := clientCommand(&cobra.Command{
		Use:     "reclassify ROUTE [ID...]",
		Short:   "Apply today's schema, rules and grouping to stored letters; nothing is sent",
		Example: "  dlq reclassify orders --dry-run\n  dlq reclassify orders --since 2d --yes",
		Args:    arguments("ROUTE", "[ID...]"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		request.Route = args[0]
		appendIDs(&chosen.filter, args[1:]...)
		// It only brings letters up to date, so the whole route is a safe default.
		chosen.filter.All = chosen.filter.All || proto.Size(&chosen.filter) == 0
		var result *dlqv1.ReclassifyLettersResponse
		call := func(validateOnly bool) (err error) {
			request.ValidateOnly = validateOnly
			result, err = c.letters.ReclassifyLetters(ctx, request)
			return err
		}
		err := call(chosen.dryRun || !chosen.yes)
		if err == nil && !chosen.dryRun && !chosen.yes && result.GetCount() > 0 {
			stderr.Table(changeTable(result))
			err = chosen.confirm(fmt.Sprintf("Reclassify %s of %s?", words.Count(result.GetCount(), "letter"), args[0]))
			if err == nil {
				err = call(false)
			}
		}
		if err != nil {
			return err
		}
		c.show(result, func() {
			verb := "Reclassified"
			if chosen.dryRun {
				verb = "Would reclassify"
			}
			stdout.Line("%s %s of %s; %s already up to date.", verb, words.Count(result.GetCount(), "letter"), args[0], humanize.Comma(result.GetUnchanged()))
			if result.GetCount() > 0 {
				stdout.Table(changeTable(result))
			}
		})
		if result.GetCount()+result.GetUnchanged() == 0 {
			c.warnOfMissingFields(ctx, args[0], &chosen.filter)
		}
		if unreadable := result.GetUnreadable(); unreadable > 0 {
			stderr.Line("Warning: left %s unchanged, because a body or a schema could not be read.", words.Count(unreadable, "letter"))
		}
		return nil
	})
	chosen.addFlags(cmd)
	addNoteFlag(cmd, &request.Note)
	return cmd
}

func changeTable(result *dlqv1.ReclassifyLettersResponse) display.Table {
	table := display.Table{{"LETTERS", "FROM", "TO", "EXAMPLE"}}
	for _, change := range result.GetChanges() {
		to := display.Word(change.GetToReason())
		if change.GetToReason() == change.GetFromReason() {
			to = "the same, regrouped"
		}
		table.Add(humanize.Comma(change.GetCount()), display.Word(change.GetFromReason()), to, change.GetExampleLetterId())
	}
	return table
}
