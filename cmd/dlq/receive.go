package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	"github.com/dlq-gateway/dlq/cmd/dlq/internal/flagvalue"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func newReceiveCommand() *cobra.Command {
	request := &dlqv1.ReceiveRequest{}
	var ack bool
	cmd := clientCommand(&cobra.Command{
		Use:   "receive ROUTE",
		Short: "Take messages from a route's source, as its consumer",
		Long: `Take messages from a route's source, as its consumer. This is not a way to peek:
a message that is not settled with --ack, dlq ack or dlq nack before its lease
ends counts as a timeout.`,
		Example: "  dlq receive orders --max 10 --ack\n  dlq receive orders --wait 30s --lease 5m",
		Args:    arguments("ROUTE"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		request.Route = args[0]
		received, err := c.messages.Receive(ctx, request)
		if err != nil {
			return err
		}
		c.show(received, func() { printDeliveries(received.GetDeliveries()) })
		var receipts []string
		for _, delivery := range received.GetDeliveries() {
			receipts = append(receipts, delivery.GetReceipt())
		}
		switch {
		case stdout.Err() != nil:
			return fmt.Errorf("nothing was acknowledged: %w", stdout.Err())
		case len(receipts) == 0:
			stderr.Line("No messages arrived. --wait waits longer.")
		case !ack:
			stderr.Line("Settle each with `%s` or `dlq nack`, or it counts as a timeout.", c.hint("ack", args[0], "RECEIPT"))
		default:
			acked, err := c.messages.Ack(ctx, &dlqv1.AckRequest{Route: args[0], Receipts: receipts})
			if err != nil {
				return err
			}
			return firstRefusal(acked.GetVerdicts())
		}
		return nil
	})
	cmd.Flags().Int32Var(&request.Max, "max", 1, "take at most this many")
	flagvalue.Duration(cmd, &request.Wait, "wait", "how long to wait for the first, up to 1m (default 1s)")
	flagvalue.Duration(cmd, &request.Lease, "lease", "how long you have to settle each, up to 1h (default 30s)")
	cmd.Flags().BoolVar(&ack, "ack", false, "acknowledge the messages once they are printed")
	return cmd
}

func printDeliveries(deliveries []*dlqv1.Delivery) {
	for i, delivery := range deliveries {
		if i > 0 {
			stdout.Line("")
		}
		printMessage(display.Table{{"Receipt", delivery.GetReceipt()}, {"Attempt", fmt.Sprint(delivery.GetAttempt())}}, delivery.GetMessage())
		stdout.Section("Payload", display.Indent(string(envelope.Body(delivery.GetMessage()))))
	}
}

func newAckCommand() *cobra.Command {
	return clientCommand(&cobra.Command{
		Use:     "ack ROUTE RECEIPT...",
		Short:   "Settle received messages as handled",
		Example: `  dlq ack orders "$receipt"`,
		Args:    arguments("ROUTE", "RECEIPT..."),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		acked, err := c.messages.Ack(ctx, &dlqv1.AckRequest{Route: args[0], Receipts: args[1:]})
		if err != nil {
			return err
		}
		c.show(acked, func() { stdout.Table(verdictTable(acked.GetVerdicts()...)) })
		return firstRefusal(acked.GetVerdicts())
	})
}

func newNackCommand() *cobra.Command {
	var failure dlqv1.Failure
	cmd := clientCommand(&cobra.Command{
		Use:     "nack ROUTE RECEIPT",
		Short:   "Settle a received message as failed",
		Example: `  dlq nack orders "$receipt" --reason rejected --error "unknown customer"`,
		Args:    arguments("ROUTE", "RECEIPT"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		nacked, err := c.messages.Nack(ctx, &dlqv1.NackRequest{
			Route: args[0], Receipt: args[1], Error: failure.Error, Reason: failure.Reason, Attempt: failure.Attempt,
		})
		if err != nil {
			return err
		}
		c.show(nacked, func() { stdout.Table(verdictTable(nacked.GetVerdict())) })
		return nil
	})
	addFailureFlags(cmd, &failure)
	return cmd
}
