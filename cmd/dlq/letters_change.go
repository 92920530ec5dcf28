package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// letterChange is the fields that the four requests share.
type letterChange struct {
	route, note string
	filter      *dlqv1.Filter
	// expected is nil for a call that only counts.
	expected *int64
}

type counted interface {
	proto.Message
	GetCount() int64
	GetUnreadable() int64
}

// changeVerb describes one of the commands that change letters.
type changeVerb struct {
	name, short, example string
	// question and done each take the letters and the route.
	question, done string
	call           func(context.Context, dlqv1.LetterServiceClient, letterChange) (counted, error)
}

func newDiscardCommand() *cobra.Command {
	return changeVerb{
		name: "discard", short: "Close letters without sending them; they can be restored until purged",
		example:  "  dlq letters discard orders 42 43 --note \"test orders\"\n  dlq letters discard orders --reason expired --until 30d --yes",
		question: "Discard %s of %s?", done: "Discarded %s of %s.",
		call: func(ctx context.Context, letters dlqv1.LetterServiceClient, c letterChange) (counted, error) {
			return letters.DiscardLetters(ctx, &dlqv1.DiscardLettersRequest{Route: c.route, Filter: c.filter, Note: c.note, ValidateOnly: c.expected == nil, ExpectedCount: c.expected})
		},
	}.command()
}

func newRestoreCommand() *cobra.Command {
	return changeVerb{
		name: "restore", short: "Make discarded letters dead again",
		example:  "  dlq letters restore orders 42",
		question: "Restore %s of %s?", done: "Restored %s of %s.",
		call: func(ctx context.Context, letters dlqv1.LetterServiceClient, c letterChange) (counted, error) {
			return letters.RestoreLetters(ctx, &dlqv1.RestoreLettersRequest{Route: c.route, Filter: c.filter, Note: c.note, ValidateOnly: c.expected == nil, ExpectedCount: c.expected})
		},
	}.command()
}

func newResolveCommand() *cobra.Command {
	return changeVerb{
		name: "resolve", short: "Close letters that were dealt with some other way",
		example:  `  dlq letters resolve orders --state in_doubt --note "found in the ledger"`,
		question: "Resolve %s of %s?", done: "Resolved %s of %s.",
		call: func(ctx context.Context, letters dlqv1.LetterServiceClient, c letterChange) (counted, error) {
			return letters.ResolveLetters(ctx, &dlqv1.ResolveLettersRequest{Route: c.route, Filter: c.filter, Note: c.note, ValidateOnly: c.expected == nil, ExpectedCount: c.expected})
		},
	}.command()
}

func newPurgeCommand() *cobra.Command {
	return changeVerb{
		name: "purge", short: "Delete closed letters for good, or others named by id or --state",
		example:  "  dlq letters purge orders --state discarded --until 7d",
		question: "Delete %s of %s for good? This cannot be undone.", done: "Purged %s of %s.",
		call: func(ctx context.Context, letters dlqv1.LetterServiceClient, c letterChange) (counted, error) {
			return letters.PurgeLetters(ctx, &dlqv1.PurgeLettersRequest{Route: c.route, Filter: c.filter, Note: c.note, ValidateOnly: c.expected == nil, ExpectedCount: c.expected})
		},
	}.command()
}

func (v changeVerb) command() *cobra.Command {
	var chosen selection
	change := letterChange{filter: &chosen.filter}
	cmd := clientCommand(&cobra.Command{
		Use: v.name + " ROUTE [ID...]", Short: v.short, Example: v.example, Args: arguments("ROUTE", "[ID...]"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		if err := chosen.addIDs(args[1:]); err != nil {
			return err
		}
		change.route = args[0]
		var result counted
		call := func(expected *int64) (_ int64, err error) {
			change.expected = expected
			result, err = v.call(ctx, c.letters, change)
			return result.GetCount(), err
		}
		err := chosen.apply(func() (int64, error) { return call(nil) }, func(expected int64) error {
			warnUnreadable(result.GetUnreadable())
			warnOfApproval(result)
			if chosen.dryRun || expected == 0 {
				return nil
			}
			if err := chosen.confirm(fmt.Sprintf(v.question, display.Count(expected, "letter"), change.route)); err != nil {
				return err
			}
			_, err := call(&expected)
			return err
		})
		if err != nil {
			return err
		}
		c.show(result, func() {
			letters := display.Count(result.GetCount(), "letter")
			switch {
			case result.GetCount() == 0:
				stdout.Line("No letters to %s: none match, or those that do are in another state.", v.name)
			case chosen.dryRun:
				stdout.Line("Would %s %s of %s.", v.name, letters, change.route)
			default:
				stdout.Line(v.done, letters, change.route)
			}
			if purged, ok := result.(*dlqv1.PurgeLettersResponse); ok && purged.GetOpen() > 0 {
				stdout.Line("Left %s. To purge open letters, give their ids or --state.", display.Count(purged.GetOpen(), "open letter"))
			}
		})
		return nil
	})
	chosen.addFlags(cmd)
	addNoteFlag(cmd, &change.note)
	return cmd
}
