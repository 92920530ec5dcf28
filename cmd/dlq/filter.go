package main

import (
	"bufio"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	"github.com/dlq-gateway/dlq/cmd/dlq/internal/flagvalue"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

// addFilterFlags adds the flags that select letters. An empty value is refused,
// since an unset shell variable must not widen a selection.
func addFilterFlags(cmd *cobra.Command, filter *dlqv1.Filter) {
	text := func(into **string, name, kind, usage string) {
		flagvalue.Func(cmd, name, "", kind, usage, func(value string) error {
			switch {
			case value == "":
				return errors.New("it is empty")
			case *into != nil:
				return errors.New("give it only once")
			}
			*into = &value
			return nil
		})
	}
	flagvalue.Func(cmd, "id", "", "ids", "these letters", func(ids string) error {
		appendIDs(filter, ids)
		return nil
	})
	flagvalue.Enums(cmd, &filter.State, "state", "letters in these states, such as dead,in_doubt")
	flagvalue.Enums(cmd, &filter.Reason, "reason", "letters that failed for these reasons, such as timeout")
	text(&filter.GroupId, "group", "id", "letters of this group")
	text(&filter.ErrorType, "error-type", "type", "letters whose error has exactly this type")
	text(&filter.Contains, "contains", "text", "the letter with this id, and letters with this text in the payload, message id, key, headers, error, violations or note")
	text(&filter.Where, "where", "CEL", "letters for which this is true, such as 'payload.amount > 100'")
	flagvalue.Time(cmd, &filter.Since, "since", "letters that arrived at or after this: 2h, 7d, yesterday, 2026-03-01")
	flagvalue.Time(cmd, &filter.Until, "until", "letters that arrived before this")
	flagvalue.Time(cmd, &filter.FailedSince, "failed-since", "letters whose latest failure was at or after this")
	flagvalue.Time(cmd, &filter.FailedUntil, "failed-until", "letters whose latest failure was before this")
	text(&filter.MaxId, "max-id", "id", "letters with this id or a lower one")
	cmd.Flags().BoolVar(&filter.Blocking, "blocking", false, "letters that parked letters wait behind")
	cmd.Flags().BoolVar(&filter.Expiring, "expiring", false, "dead letters that retention will soon discard")
	cmd.Flags().BoolVar(&filter.All, "all", false, "every letter; a change needs this if it has no other filter")
}

// appendIDs adds letters to a filter. Each list can have several ids, with commas between them.
func appendIDs(filter *dlqv1.Filter, lists ...string) {
	for _, list := range lists {
		for id := range strings.SplitSeq(list, ",") {
			filter.Ids = append(filter.Ids, strings.TrimSpace(id))
		}
	}
}

// describeFilter writes a filter as `dlq audit` does. Nil is empty.
func describeFilter(filter *dlqv1.Filter) string {
	encoded, err := display.JSON(filter, protojson.MarshalOptions{})
	if filter == nil || err != nil {
		return ""
	}
	return withPlainNames(string(encoded))
}

// warnUnreadable says that a result leaves out letters on which its filter could not be evaluated.
func warnUnreadable(letters int64) {
	if letters > 0 {
		stderr.Line("Warning: %s could not be checked, so this may be incomplete. "+
			"Either the body cannot be read or decoded, or the expression costs too much.", words.Count(letters, "letter"))
	}
}

// showWarnings passes on what the gateway says about a result.
func showWarnings(warnings []string) {
	for _, warning := range warnings {
		stderr.Line("Warning: %s", warning)
	}
}

// warnOfMissingFields says why --where may have selected nothing, after a call whose response has no
// warnings. It gets them from a list. They are advice, so a failure to get them is not reported.
func (c *apiClient) warnOfMissingFields(ctx context.Context, route string, filter *dlqv1.Filter) {
	if filter.GetWhere() != "" {
		listed, _ := c.letters.ListLetters(ctx, &dlqv1.ListLettersRequest{Route: route, Filter: filter, PageSize: 1})
		showWarnings(listed.GetWarnings())
	}
}

// selection is the letters that a command will change, and the consent to do so.
type selection struct {
	filter      dlqv1.Filter
	yes, dryRun bool
}

func (s *selection) addFlags(cmd *cobra.Command) {
	addFilterFlags(cmd, &s.filter)
	cmd.Flags().BoolVarP(&s.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&s.dryRun, "dry-run", false, "show what would happen and change nothing")
}

// addIDs completes the filter with a command's arguments.
func (s *selection) addIDs(ids []string) error {
	appendIDs(&s.filter, ids...)
	if proto.Equal(&s.filter, &dlqv1.Filter{}) {
		return exitf(exitUsage, "say which letters: give their ids, a filter such as --reason or --group, or --all")
	}
	return nil
}

var answers = bufio.NewScanner(os.Stdin)

func (s *selection) confirm(question string) error {
	if s.yes {
		return nil
	}
	stderr.Prompt(question + " [y/N]")
	if !answers.Scan() {
		stderr.Line("")
		return exitf(exitUsage, "nobody answered, so nothing was changed; add --yes to go ahead without a question")
	}
	if answer := strings.ToLower(strings.TrimSpace(answers.Text())); answer != "y" && answer != "yes" {
		return exitf(exitFailed, "nothing was changed")
	}
	return nil
}

// apply counts the letters and calls change with that count. The gateway refuses if the
// count has changed. Then apply starts again and leaves out letters that arrive later,
// so that the count of a busy route holds still.
func (s *selection) apply(count func() (int64, error), change func(expected int64) error) error {
	const tries = 3
	expected, err := count()
	if err != nil {
		return err
	}
	for try := 1; ; try++ {
		refusal := change(expected)
		if code := status.Code(refusal); try == tries || heldBy(status.Convert(refusal)) != nil || (code != codes.FailedPrecondition && code != codes.Aborted) {
			return refusal
		}
		if s.filter.Until == nil && len(s.filter.Ids) == 0 {
			s.filter.Until = timestamppb.Now()
		}
		now, err := count()
		if err != nil || now == expected {
			return refusal
		}
		stderr.Line("The selection went from %d to %s in the meantime, so nothing was changed yet.", expected, words.Count(now, "letter"))
		expected = now
	}
}
