package main

import (
	"context"

	"github.com/spf13/cobra"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func newReportCommand() *cobra.Command {
	var input messageFlags
	var failure dlqv1.Failure
	cmd := clientCommand(&cobra.Command{
		Use:   "report ROUTE [FILE]",
		Short: "Report that handling a message failed",
		Example: `  dlq report orders order.json --id e-42 --reason timeout --error "no answer in 5s"
  dlq report orders --data '{"order_id":42}' --error-type DiscountNotFound`,
		Args: arguments("ROUTE", "[FILE]"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		message, err := input.read(args[1:])
		if err != nil {
			return err
		}
		reported, err := c.messages.ReportFailure(ctx, &dlqv1.ReportFailureRequest{
			Route: args[0], Message: message,
			Error: failure.Error, Reason: failure.Reason, Attempt: failure.Attempt, RequestId: failure.RequestId,
		})
		if err != nil {
			return err
		}
		c.show(reported, func() { stdout.Table(verdictTable(reported.GetVerdict())) })
		return nil
	})
	input.addFlags(cmd)
	addFailureFlags(cmd, &failure)
	cmd.Flags().StringVar(&failure.RequestId, "request-id", "", "makes a repeat of this report land on the same letter")
	return cmd
}
