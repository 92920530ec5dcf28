package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

func newExportCommand() *cobra.Command {
	request := &dlqv1.ExportLettersRequest{Filter: &dlqv1.Filter{}, PageSize: largestPage}
	var path string
	cmd := clientCommand(&cobra.Command{
		Use:   "export [ROUTE]",
		Short: "Write whole, unredacted letters as JSON Lines",
		Example: `  dlq export --file letters.jsonl
  dlq export orders --state dead | gzip > orders.jsonl.gz`,
		Args: arguments("[ROUTE]"),
	}, func(ctx context.Context, c *apiClient, args []string) (err error) {
		request.Route = firstOr(args, everyRoute)
		var tally exportTally
		write := func(w io.Writer) (err error) {
			tally, err = exportLetters(ctx, c, request, w)
			return err
		}
		if path == "" || path == "-" {
			err = write(os.Stdout)
		} else {
			err = writeNewFile(path, write)
		}
		if err != nil {
			return err
		}
		stderr.Line("Exported %s.", words.Count(tally.exported, "letter"))
		warnUnreadable(tally.unreadable)
		if tally.exported == 0 {
			c.warnOfMissingFields(ctx, request.GetRoute(), request.GetFilter())
		}
		if missed := tally.skipped + tally.unreadable; missed > 0 {
			return exitf(exitAttention, "the export is incomplete: it leaves out %s", words.Count(missed, "unreadable letter"))
		}
		return nil
	})
	addFilterFlags(cmd, request.Filter)
	cmd.Flags().StringVarP(&path, "file", "f", "", "write to this new `file`, which appears only when the export has ended")
	return cmd
}

type exportTally struct {
	exported int64
	// skipped letters match, but their bodies cannot be read. The filter could not be evaluated on the unreadable ones.
	skipped, unreadable int64
}

func exportLetters(ctx context.Context, c *apiClient, request *dlqv1.ExportLettersRequest, w io.Writer) (tally exportTally, err error) {
	for {
		page, err := c.letters.ExportLetters(ctx, request)
		if err != nil {
			return tally, err
		}
		var lines []byte
		for _, letter := range page.GetLetters() {
			line, err := display.JSON(letter, protojson.MarshalOptions{})
			if err != nil {
				return tally, err
			}
			lines = append(append(lines, line...), '\n')
		}
		if _, err := w.Write(lines); err != nil {
			return tally, err
		}
		for _, skipped := range page.GetSkipped() {
			stderr.Line("Skipped letter %s: %s.", skipped.GetLetterId(), skipped.GetCause())
		}
		tally.exported += int64(len(page.GetLetters()))
		tally.skipped += int64(len(page.GetSkipped()))
		tally.unreadable += page.GetUnreadable()
		request.PageToken = page.GetNextPageToken()
		if request.PageToken == "" {
			return tally, nil
		}
	}
}

// writeNewFile makes a private file that appears only once write has succeeded. It never
// replaces a file, which may be the only copy of letters that were purged since.
func writeNewFile(path string, write func(io.Writer) error) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s already exists; remove it or choose another name", path)
	}
	partial, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	if err := cmp.Or(write(partial), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}
