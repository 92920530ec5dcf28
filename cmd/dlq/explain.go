package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

func newExplainCommand() *cobra.Command {
	request := &dlqv1.GetExplanationRequest{Filter: &dlqv1.Filter{}}
	var typedFilter []string
	cmd := &cobra.Command{
		Use:   "explain ROUTE",
		Short: "Show what sets a route's letters apart from healthy messages",
		Long: `Compare a route's letters with its healthy messages, and show the segments that
stand out. Each comes with the command that replays exactly those letters.`,
		Example: `  dlq explain orders
  dlq explain orders --since 2h
  dlq explain orders --group 5f0c2b7e9a1d4c38`,
		Args: arguments("ROUTE"),
	}
	addFilterFlags(cmd, request.Filter)
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		// A segment's expression includes the one that was typed.
		if flag.Name != "where" && flag.Name != "all" {
			flag.Value = recorded{flag.Value, flag.Name, &typedFilter}
		}
	})
	return clientCommand(cmd, func(ctx context.Context, c *apiClient, args []string) error {
		request.Route = args[0]
		response, err := c.letters.GetExplanation(ctx, request)
		if err != nil {
			return err
		}
		c.show(response, func() {
			printExplanation(response.GetExplanation(), func(segment *dlqv1.Segment) string {
				return c.hint(slices.Concat([]string{"replay", args[0]}, typedFilter, []string{"--where", shellWord(segment.GetWhere())})...)
			})
		})
		if response.GetExplanation().GetLetters() == 0 {
			c.warnOfMissingFields(ctx, args[0], request.GetFilter())
		}
		return nil
	})
}

// recorded is a flag that notes how it was typed.
type recorded struct {
	pflag.Value
	name  string
	typed *[]string
}

func (r recorded) Set(value string) error {
	*r.typed = append(*r.typed, "--"+r.name+"="+shellWord(value))
	return r.Value.Set(value)
}

var plainWord = regexp.MustCompile(`^[\w.,:/@+-]+$`)

// shellWord returns text as one word of a POSIX shell.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func printExplanation(e *dlqv1.Explanation, replayCommand func(*dlqv1.Segment) string) {
	stdout.Line("%s", e.GetSummary())
	var segments, commands display.Table
	for _, segment := range e.GetSegments() {
		row := []string{fmt.Sprintf("%4s", words.Percent(segment.GetShare())), segment.GetSummary()}
		if e.GetBaseline() > 0 {
			row = append(row, "(healthy "+words.Percent(segment.GetBaselineShare())+")")
		}
		segments.Add(append(row, "since "+clockTime(segment.GetFirstFailureTime()))...)
		commands.Add(replayCommand(segment), "# "+words.Count(segment.GetCount(), "letter"))
	}
	stdout.Block(" ", segments.String())
	if rest := e.GetUnexplained(); rest > 0 && len(segments) > 0 {
		stdout.Line(" %4s  in none of these (%s)", words.Percent(float64(rest)/float64(e.GetLetters())), humanize.Comma(rest))
	}
	var shared []string
	for _, segment := range e.GetShared() {
		shared = append(shared, segment.GetSummary())
	}
	stdout.Section("True of all of them, and perhaps of healthy messages too:", strings.Join(shared, "\n"))
	stdout.Section("To see the plan for a segment, and then replay it:", commands.String())
	if e.GetUnreadable() > 0 {
		stderr.Line("Warning: the payload of %s could not be read or decoded.", words.Count(e.GetUnreadable(), "letter"))
	}
}

// clockTime leaves out the date if it is today's.
func clockTime(t *timestamppb.Timestamp) string {
	local := t.AsTime().Local()
	if local.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return local.Format("15:04")
	}
	return local.Format("2006-01-02 15:04")
}
