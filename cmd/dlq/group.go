package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	"github.com/dlq-gateway/dlq/cmd/dlq/internal/flagvalue"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

func newGroupCommand() *cobra.Command {
	update := &dlqv1.UpdateGroupRequest{}
	cmd := clientCommand(&cobra.Command{
		Use:   "group ROUTE ID",
		Short: "Show a group, or set its assignee, note or ticket",
		Example: `  dlq group orders 9f2c41d07be3a655
  dlq group orders 9f2c41d07be3a655 --assignee payments-oncall --ticket https://tickets.example.com/PAY-12
  dlq group orders 9f2c41d07be3a655 --assignee ""`,
		Args: arguments("ROUTE", "ID"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		if update.Assignee == nil && update.Note == nil && update.TicketUrl == nil {
			response, err := c.letters.GetGroup(ctx, &dlqv1.GetGroupRequest{Route: args[0], Id: args[1]})
			if err == nil {
				c.show(response, func() { printGroup(response.GetGroup()) })
			}
			return err
		}
		update.Route, update.Id = args[0], args[1]
		response, err := c.letters.UpdateGroup(ctx, update)
		if err == nil {
			c.show(response, func() { printGroup(response.GetGroup()) })
		}
		return err
	})
	addOptionalFlag(cmd, &update.Assignee, "assignee", "name", `who is working on it; "" removes it`)
	addOptionalFlag(cmd, &update.Note, "note", "text", `what is known so far; "" removes it`)
	addOptionalFlag(cmd, &update.TicketUrl, "ticket", "URL", `the link to its ticket; "" removes it`)
	return cmd
}

// addOptionalFlag adds a flag for which being empty differs from being absent.
func addOptionalFlag(cmd *cobra.Command, into **string, name, kind, usage string) {
	flagvalue.Func(cmd, name, "", kind, usage, func(text string) error {
		*into = &text
		return nil
	})
}

// addOwnerFlag refuses an empty owner, which would select every route.
func addOwnerFlag(cmd *cobra.Command, owner *string) {
	flagvalue.Func(cmd, "owner", "", "name", "only routes with exactly this owner", func(name string) error {
		if name == "" {
			return errors.New("it is empty")
		}
		*owner = name
		return nil
	})
}

func groupError(group *dlqv1.Group) string {
	return display.Join(": ", group.GetErrorType(), group.GetPath(), group.GetPattern())
}

// groupWork is the short form of a group's place in the work list.
func groupWork(group *dlqv1.Group) string {
	if group.GetRegression() {
		return display.Join(", ", "regression", group.GetAssignee())
	}
	return group.GetAssignee()
}

func printGroup(group *dlqv1.Group) {
	var fields display.Table
	fields.Field("Group", group.GetId())
	fields.Field("Route", group.GetRoute())
	fields.Field("Open letters", humanize.Comma(group.GetCount()))
	fields.Field("Reason", display.Word(group.GetReason()))
	fields.Field("Error", groupError(group))
	fields.Field("First seen", display.Time(group.GetFirstSeenTime()))
	fields.Field("Last seen", display.Time(group.GetLastSeenTime()))
	fields.Field("Cleared", display.Time(group.GetClearTime()))
	if group.GetRegression() {
		fields.Field("Regression", "it has failed again since it was cleared")
	}
	fields.Field("Assignee", group.GetAssignee())
	fields.Field("Ticket", group.GetTicketUrl())
	stdout.Table(fields)
	stdout.Section("Note", group.GetNote())
	for _, part := range group.GetMasked() {
		var values display.Table
		for _, value := range part.GetValues() {
			values.Add(humanize.Comma(value.GetCount()), value.GetValue())
		}
		stdout.Section(fmt.Sprintf("Mask %d has %s in the newest %s", part.GetPosition(),
			words.Count(part.GetDistinct(), "value"), words.Count(part.GetSampled(), "letter")), values.String())
	}
}
