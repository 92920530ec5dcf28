package main

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

// letterChange is the fields that the requests to change letters share.
type letterChange struct {
	route, note string
	filter      *dlqv1.Filter
	// expected is nil, and requestID empty, for a call that only counts.
	expected  *int64
	requestID string
}

type counted interface {
	proto.Message
	GetCount() int64
	GetUnreadable() int64
	GetWarnings() []string
}

// changeVerb describes one of the commands that change letters.
type changeVerb struct {
	name, short, long, example string
	// question and done each take the letters and the route.
	question, done string
	// erases marks an erasure. It runs even with no letters, because the audit log or a free page can
	// have the value. It has no request id, and letters that it cannot read need a person.
	erases bool
	call   func(context.Context, dlqv1.LetterServiceClient, letterChange) (counted, error)
}

func newDiscardCommand() *cobra.Command {
	return changeVerb{
		name: "discard", short: "Close letters without sending them; they can be restored until purged",
		example:  "  dlq letters discard orders 42 43 --note \"test orders\"\n  dlq letters discard orders --reason expired --until 30d --yes",
		question: "Discard %s of %s?", done: "Discarded %s of %s.",
		call: func(ctx context.Context, letters dlqv1.LetterServiceClient, c letterChange) (counted, error) {
			return letters.DiscardLetters(ctx, &dlqv1.DiscardLettersRequest{Route: c.route, Filter: c.filter, Note: c.note, ValidateOnly: c.expected == nil, ExpectedCount: c.expected, RequestId: c.requestID})
		},
	}.command()
}

func newRestoreCommand() *cobra.Command {
	return changeVerb{
		name: "restore", short: "Make discarded letters dead again",
		example:  "  dlq letters restore orders 42",
		question: "Restore %s of %s?", done: "Restored %s of %s.",
		call: func(ctx context.Context, letters dlqv1.LetterServiceClient, c letterChange) (counted, error) {
			return letters.RestoreLetters(ctx, &dlqv1.RestoreLettersRequest{Route: c.route, Filter: c.filter, Note: c.note, ValidateOnly: c.expected == nil, ExpectedCount: c.expected, RequestId: c.requestID})
		},
	}.command()
}

func newResolveCommand() *cobra.Command {
	return changeVerb{
		name: "resolve", short: "Close letters that were dealt with some other way",
		example:  `  dlq letters resolve orders --state in_doubt --note "found in the ledger"`,
		question: "Resolve %s of %s?", done: "Resolved %s of %s.",
		call: func(ctx context.Context, letters dlqv1.LetterServiceClient, c letterChange) (counted, error) {
			return letters.ResolveLetters(ctx, &dlqv1.ResolveLettersRequest{Route: c.route, Filter: c.filter, Note: c.note, ValidateOnly: c.expected == nil, ExpectedCount: c.expected, RequestId: c.requestID})
		},
	}.command()
}

func newPurgeCommand() *cobra.Command {
	return changeVerb{
		name: "purge", short: "Delete closed letters for good, or others named by id or --state",
		example:  "  dlq letters purge orders --state discarded --until 7d",
		question: "Delete %s of %s for good? This cannot be undone.", done: "Purged %s of %s.",
		call: func(ctx context.Context, letters dlqv1.LetterServiceClient, c letterChange) (counted, error) {
			return letters.PurgeLetters(ctx, &dlqv1.PurgeLettersRequest{Route: c.route, Filter: c.filter, Note: c.note, ValidateOnly: c.expected == nil, ExpectedCount: c.expected, RequestId: c.requestID})
		},
	}.command()
}

func newEraseCommand() *cobra.Command {
	return changeVerb{
		name: "erase", short: "Delete letters in any state, with every copy and quote of their values",
		long: `Delete letters in any state, with every copy and quote of their values.

ROUTE can be "-" for every route. The command exits with 3 if some letters could not be read.`,
		example:  `  dlq letters erase - --contains ann@example.com --note "ticket 4711"`,
		question: "Erase %s of %s, and every quote of the values? This cannot be undone.", done: "Erased %s of %s.",
		erases: true,
		call: func(ctx context.Context, letters dlqv1.LetterServiceClient, c letterChange) (counted, error) {
			return letters.EraseLetters(ctx, &dlqv1.EraseLettersRequest{Route: c.route, Filter: c.filter, Note: c.note, ValidateOnly: c.expected == nil, ExpectedCount: c.expected})
		},
	}.command()
}

func (v changeVerb) command() *cobra.Command {
	var chosen selection
	change := letterChange{filter: &chosen.filter}
	cmd := clientCommand(&cobra.Command{
		Use: v.name + " ROUTE [ID...]", Short: v.short, Long: v.long, Example: v.example, Args: arguments("ROUTE", "[ID...]"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		if err := chosen.addIDs(args[1:]); err != nil {
			return err
		}
		change.route = args[0]
		result, err := v.run(ctx, c, &chosen, change)
		if err != nil {
			return err
		}
		c.show(result, func() { v.print(result, change.route, chosen.dryRun) })
		if v.erases && result.GetUnreadable() > 0 {
			return exitf(exitAttention, "%s could not be read, and may hold the value", words.Count(result.GetUnreadable(), "letter"))
		}
		return nil
	})
	chosen.addFlags(cmd)
	addNoteFlag(cmd, &change.note)
	return cmd
}

// run counts the letters, asks, and changes them. It returns the gateway's last answer.
func (v changeVerb) run(ctx context.Context, c *apiClient, chosen *selection, change letterChange) (result counted, err error) {
	err = chosen.apply(func() (_ int64, err error) {
		result, err = v.call(ctx, c.letters, change)
		return result.GetCount(), err
	}, func(expected int64) (err error) {
		warnUnreadable(result.GetUnreadable())
		warnOfApproval(result)
		showWarnings(result.GetWarnings())
		if chosen.dryRun || (expected == 0 && !v.erases) {
			return nil
		}
		if err := chosen.confirm(fmt.Sprintf(v.question, words.Count(expected, "letter"), describeRoute(change.route))); err != nil {
			return err
		}
		result, err = v.commit(ctx, c, change, expected)
		return err
	})
	return result, err
}

// commit makes the change. If the answer is lost, it asks again under the same request id, and
// so learns what the first try did.
func (v changeVerb) commit(ctx context.Context, c *apiClient, change letterChange, expected int64) (result counted, err error) {
	change.expected, change.requestID = &expected, uuid.NewString()
	try := func() (err error) {
		result, err = v.call(ctx, c.letters, change)
		return err
	}
	if v.erases {
		err = try()
	} else {
		err = persist(ctx, try)
	}
	if unavailable(err) {
		return nil, fmt.Errorf("the letters may have changed. `%s` shows that, and running this command again finishes the work: %w", c.hint("audit"), err)
	}
	return result, err
}

func (v changeVerb) print(result counted, route string, dryRun bool) {
	letters := words.Count(result.GetCount(), "letter")
	switch {
	case result.GetCount() == 0 && !v.erases:
		stdout.Line("No letters to %s: none match, or those that do are in another state.", v.name)
	case dryRun:
		stdout.Line("Would %s %s of %s.", v.name, letters, describeRoute(route))
	default:
		stdout.Line(v.done, letters, describeRoute(route))
	}
	if purged, ok := result.(*dlqv1.PurgeLettersResponse); ok && purged.GetOpen() > 0 {
		stdout.Line("Left %s. To purge open letters, give their ids or --state.", words.Count(purged.GetOpen(), "open letter"))
	}
}

func describeRoute(route string) string {
	if route == everyRoute {
		return "all routes"
	}
	return route
}
