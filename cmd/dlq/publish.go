package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

func newPublishCommand() *cobra.Command {
	var input messageFlags
	var lines bool
	cmd := clientCommand(&cobra.Command{
		Use:   "publish ROUTE [FILE]",
		Short: "Send a message to a route's source; an invalid one is dead-lettered",
		Example: `  dlq publish orders --data '{"order_id":42}' --id e-42 -H tenant=acme
  dlq publish orders order.json
  dlq publish orders orders.jsonl --lines`,
		Args: arguments("ROUTE", "[FILE]"),
	}, func(ctx context.Context, c *apiClient, args []string) (err error) {
		all := &dlqv1.PublishResponse{}
		send := func(messages []*dlqv1.Message) error {
			published, err := c.messages.Publish(ctx, &dlqv1.PublishRequest{Route: args[0], Messages: messages})
			all.Verdicts = append(all.Verdicts, published.GetVerdicts()...)
			return err
		}
		if lines {
			batch := batcher[*dlqv1.Message]{send: send}
			err = eachLine(firstOr(args[1:], standardInput), func(_ int, line []byte) error {
				return batch.add(input.withBody(line), len(line))
			})
			if err == nil {
				err = batch.flush()
			}
		} else {
			var message *dlqv1.Message
			message, err = input.read(args[1:])
			if err == nil {
				err = send([]*dlqv1.Message{message})
			}
		}
		if err != nil {
			if len(all.Verdicts) == 0 {
				return err
			}
			err = fmt.Errorf("stopped after %s: %w", words.Count(len(all.Verdicts), "message"), err)
		}
		return cmp.Or(err, showPublished(c, all))
	})
	input.addFlags(cmd)
	cmd.Flags().BoolVar(&lines, "lines", false, "send each line that is not blank as a message")
	cmd.MarkFlagsMutuallyExclusive("lines", "id")
	cmd.MarkFlagsMutuallyExclusive("lines", "data")
	return cmd
}

// showPublished prints the verdicts, and is an error unless every message was published.
func showPublished(c *apiClient, all *dlqv1.PublishResponse) error {
	held := slices.DeleteFunc(slices.Clone(all.GetVerdicts()), func(verdict *dlqv1.Verdict) bool {
		return verdict.GetAction() == dlqv1.Action_ACTION_PUBLISHED
	})
	c.show(all, func() {
		stdout.Line("Published %s.", words.Count(len(all.GetVerdicts())-len(held), "message"))
		if len(held) > 0 {
			stdout.Section("Not published", verdictTable(held...).String())
		}
	})
	if len(held) == 0 {
		return nil
	}
	return cmp.Or(firstRefusal(all.GetVerdicts()), exitf(exitAttention, "%s dead-lettered instead. See `%s`",
		words.Count(len(held), "message"), c.hint("letters show", held[0].GetLetterId())))
}
