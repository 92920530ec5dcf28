package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func newEraseCommand() *cobra.Command {
	var chosen selection
	request := &dlqv1.EraseLettersRequest{Filter: &chosen.filter}
	cmd := clientCommand(&cobra.Command{
		Use:   "erase ROUTE [ID...]",
		Short: "Delete letters in any state, with every copy and quote of their values",
		Long: `Delete letters in any state, with every copy and quote of their values.

ROUTE can be "-" for every route. The command exits with 3 if some letters could not be read.`,
		Example: `  dlq letters erase - --contains ann@example.com --note "ticket 4711"`,
		Args:    arguments("ROUTE", "[ID...]"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		if err := chosen.addIDs(args[1:]); err != nil {
			return err
		}
		request.Route = args[0]
		routes := request.GetRoute()
		if routes == "-" {
			routes = "all routes"
		}
		var result *dlqv1.EraseLettersResponse
		call := func(expected *int64) (_ int64, err error) {
			request.ValidateOnly, request.ExpectedCount = expected == nil, expected
			result, err = c.letters.EraseLetters(ctx, request)
			return result.GetCount(), err
		}
		err := chosen.apply(func() (int64, error) { return call(nil) }, func(expected int64) error {
			warnOfApproval(result)
			if chosen.dryRun {
				return nil
			}
			// Even with no letter, the audit log or a free page can have the value.
			question := fmt.Sprintf("Erase %s of %s, and every quote of the values? This cannot be undone.", display.Count(expected, "letter"), routes)
			if err := chosen.confirm(question); err != nil {
				return err
			}
			_, err := call(&expected)
			return err
		})
		if err != nil {
			return err
		}
		c.show(result, func() {
			done := "Erased"
			if chosen.dryRun {
				done = "Would erase"
			}
			stdout.Line("%s %s of %s.", done, display.Count(result.GetCount(), "letter"), routes)
		})
		if result.GetUnreadable() > 0 {
			return exitf(exitAttention, "%s could not be read, and may hold the value", display.Count(result.GetUnreadable(), "letter"))
		}
		return nil
	})
	chosen.addFlags(cmd)
	addNoteFlag(cmd, &request.Note)
	return cmd
}
