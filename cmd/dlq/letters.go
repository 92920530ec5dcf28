package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"google.golang.org/grpc"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func newLettersCommand() *cobra.Command {
	return parentCommand("letters", "List, read and close letters",
		"  dlq letters list orders --state dead\n  dlq letters show 42\n  dlq letters discard orders 42 --note \"a test order\"",
		newLetterListCommand(), newLetterShowCommand(), newLetterPayloadCommand(),
		newDiscardCommand(), newRestoreCommand(), newResolveCommand(), newPurgeCommand(), newEraseCommand())
}

func newLetterListCommand() *cobra.Command {
	request := &dlqv1.ListLettersRequest{Filter: &dlqv1.Filter{}}
	var limit uint
	cmd := clientCommand(&cobra.Command{
		Use:   "list [ROUTE]",
		Short: "List letters, oldest first",
		Example: `  dlq letters list orders --state dead --since 2h
  dlq letters list --contains acme --newest
  dlq letters list orders --where 'payload.amount > 100' --payload -o json`,
		Args: arguments("[ROUTE]"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		request.Route = firstOr(args, everyRoute)
		// Each page counts its own unreadable letters.
		var unreadable int64
		listPage := func(ctx context.Context, request *dlqv1.ListLettersRequest, _ ...grpc.CallOption) (*dlqv1.ListLettersResponse, error) {
			page, err := c.letters.ListLetters(ctx, request)
			unreadable += page.GetUnreadable()
			return page, err
		}
		listed, err := listPages(ctx, listPage, request, limit)
		if err != nil {
			return err
		}
		listed.Unreadable = unreadable
		table := display.Table{{"ID", "ROUTE", "STATE", "REASON", "AGE", "MESSAGE", "ERROR"}}
		if request.GetIncludePayload() {
			table[0] = append(table[0], "PAYLOAD")
		}
		for _, letter := range listed.GetLetters() {
			row := []string{
				letter.GetId(), letter.GetRoute(), display.Word(letter.GetState()), display.Word(letter.GetReason()),
				display.Age(letter.GetCreateTime()), display.Shorten(string(envelope.ID(letter.GetMessage())), 40),
				display.Shorten(describeFailure(letter.GetError(), letter.GetViolations()), summaryWidth),
			}
			if request.GetIncludePayload() {
				row = append(row, display.Shorten(letterPayload(letter), summaryWidth))
			}
			table.Add(row...)
		}
		c.showList(listed, table, "No letters match.")
		warnUnreadable(unreadable)
		showWarnings(listed.GetWarnings())
		return nil
	})
	addFilterFlags(cmd, request.Filter)
	addLimitFlag(cmd, &limit)
	cmd.Flags().BoolVar(&request.NewestFirst, "newest", false, "list the newest first")
	cmd.Flags().BoolVar(&request.IncludePayload, "payload", false, "include payloads")
	return cmd
}

// describeFailure gives the first violation, which outranks an error, or else the error.
func describeFailure(failure *dlqv1.Error, violations []*dlqv1.Violation) string {
	if len(violations) > 0 {
		return display.Join(": ", violations[0].GetPath(), violations[0].GetMessage())
	}
	return display.Join(": ", failure.GetType(), failure.GetMessage())
}

func letterPayload(letter *dlqv1.Letter) string {
	return cmp.Or(letter.GetDecodedPayload(), string(envelope.Body(letter.GetMessage())))
}

func newLetterShowCommand() *cobra.Command {
	return clientCommand(&cobra.Command{
		Use:     "show ID",
		Short:   "Show a letter with its payload, error and history",
		Example: "  dlq letters show 42",
		Args:    arguments("ID"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		found, err := c.letters.GetLetter(ctx, &dlqv1.GetLetterRequest{Id: args[0]})
		if err != nil {
			return err
		}
		c.show(found, func() { printLetter(found.GetLetter()) })
		return nil
	})
}

func printLetter(letter *dlqv1.Letter) {
	var fields display.Table
	fields.Field("Letter", letter.GetId())
	fields.Field("Route", letter.GetRoute())
	fields.Field("State", display.Join(": ", display.Word(letter.GetState()), letter.GetStateDetail()))
	fields.Field("Reason", display.Join(", ", display.Word(letter.GetReason()), display.Word(letter.GetFailureClass())))
	fields.Field("Broker's reason", letter.GetNativeReason())
	fields.Field("Group", letter.GetGroupId())
	if letter.Attempts != nil {
		fields.Field("Attempts", fmt.Sprint(letter.GetAttempts()))
	}
	fields.Field("Replays", fmt.Sprint(letter.GetReplayCount()))
	if letter.GetPossibleDuplicate() {
		fields.Field("Duplicate", "possibly")
	}
	fields.Field("First failed", display.Time(letter.GetFirstFailureTime()))
	fields.Field("Last failed", display.Time(letter.GetLastFailureTime()))
	fields.Field("Arrived", display.Time(letter.GetCreateTime()))
	fields.Field("Next retry", display.Time(letter.GetRetryTime()))
	fields.Field("Expires", display.Time(letter.GetExpireTime()))
	fields.Field("Idempotency key", letter.GetIdempotencyKey())
	fields.Field("Ordering key", letter.GetOrderingKey())
	fields.Field("Waits behind", letter.GetBlockedBy())
	fields.Field("Envelopes", strings.Join(letter.GetEnvelopes(), ", "))
	printMessage(fields, letter.GetMessage())

	var properties display.Table
	for _, name := range slices.Sorted(maps.Keys(letter.GetBrokerProperties())) {
		properties.Add(name, letter.GetBrokerProperties()[name])
	}
	stdout.Section("Broker properties", properties.String())
	stdout.Section("Error", describeFailure(letter.GetError(), nil))
	stdout.Section("Violations", violationTable(letter.GetViolations()).String())
	stdout.Section(fmt.Sprintf("Payload (%s, %s)", display.Word(letter.GetPayloadState()), humanize.IBytes(uint64(letter.GetPayloadSize()))),
		cmp.Or(letter.GetPayloadProblem(), display.Indent(letterPayload(letter)), "(none)"))
	stdout.Section("Stack", letter.GetError().GetStack())
	var history display.Table
	for _, event := range letter.GetHistory() {
		history.Add(display.Time(event.GetTime()), fmt.Sprint("send ", event.GetSend()), display.Word(event.GetKind()), describeEvent(event))
	}
	stdout.Section("History", history.String())
}

func describeEvent(event *dlqv1.Event) string {
	labelled := func(label, value string) string {
		if value == "" {
			return ""
		}
		return label + " " + value
	}
	return display.Join(", ", display.Word(event.GetReason()),
		display.Shorten(describeFailure(event.GetError(), event.GetViolations()), summaryWidth), event.GetDetail(),
		labelled("to", event.GetDestination()), labelled("replay", event.GetReplayId()), labelled("by", event.GetActor()))
}

func newLetterPayloadCommand() *cobra.Command {
	return clientCommand(&cobra.Command{
		Use:   "payload ID",
		Short: "Write a letter's payload exactly as it arrived",
		Long: `Write a letter's payload exactly as it arrived, with nothing redacted. The read
is audited. On a terminal, control characters are spelled out.`,
		Example: "  dlq letters payload 42 > order.bin",
		Args:    arguments("ID"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		body, err := c.letters.GetPayload(ctx, &dlqv1.GetPayloadRequest{Id: args[0]})
		if err != nil {
			return err
		}
		c.show(body, func() { stdout.Raw(body.GetData()) })
		return nil
	})
}
