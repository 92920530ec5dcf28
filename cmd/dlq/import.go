package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/internal/limits"
	"github.com/dlq-gateway/dlq/internal/words"
)

// partBytes is how much of a very large body goes into one call.
const partBytes = 8 << 20

func newImportCommand() *cobra.Command {
	cmd := clientCommand(&cobra.Command{
		Use:   "import [ROUTE] FILE",
		Short: "Store exported letters; importing one twice stores it once",
		Long: `Store exported letters, each in the route that it names or all in ROUTE. Importing
a letter twice stores it once, so an import that stopped can be run again.`,
		Example: `  dlq import letters.jsonl
  dlq export --server old:8080 | dlq import --server new:8080 -`,
		Args: arguments("FILE", "[FILE]"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		route, path := firstOr(args[:len(args)-1], everyRoute), args[len(args)-1]
		total := &dlqv1.ImportLettersResponse{}
		send := func(letters []*dlqv1.Letter, part *dlqv1.PayloadPart) error {
			imported, err := c.letters.ImportLetters(ctx, &dlqv1.ImportLettersRequest{Route: route, Letters: letters, Part: part})
			total.Count += imported.GetCount()
			total.Existing += imported.GetExisting()
			return err
		}
		batch := batcher[*dlqv1.Letter]{send: func(letters []*dlqv1.Letter) error { return send(letters, nil) }}
		err := eachLine(path, func(number int, line []byte) error {
			letter := &dlqv1.Letter{}
			// The decoder's own error can quote a payload.
			if protojson.Unmarshal(line, letter) != nil || letter.GetMessage() == nil {
				return fmt.Errorf("%s:%d: not a whole letter as `dlq export` writes them", path, number)
			}
			body := envelope.Body(letter.GetMessage())
			if len(body) <= limits.MessageBytes {
				// As text, a body can take six times its size in JSON.
				envelope.SetRawBody(letter.GetMessage(), body)
				return batch.add(letter, len(line))
			}
			if err := batch.flush(); err != nil {
				return err
			}
			letter.Message.Body = nil
			for offset := 0; offset < len(body); offset += partBytes {
				part := &dlqv1.PayloadPart{Offset: int64(offset), Data: body[offset:min(offset+partBytes, len(body))]}
				if err := send([]*dlqv1.Letter{letter}, part); err != nil {
					return err
				}
			}
			return nil
		})
		if err == nil {
			err = batch.flush()
		}
		if err != nil {
			return fmt.Errorf("stopped with %s stored (it is safe to run again): %w", words.Count(total.GetCount(), "letter"), err)
		}
		c.show(total, func() {
			stdout.Line("Imported %s; %d already there.", words.Count(total.GetCount(), "letter"), total.GetExisting())
		})
		return nil
	})
	cmd.ValidArgsFunction = nil // The first argument is more often a file than a route.
	return cmd
}
