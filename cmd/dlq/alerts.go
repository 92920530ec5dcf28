package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

func newAlertsCommand() *cobra.Command {
	var exitCode bool
	var owner string
	cmd := clientCommand(&cobra.Command{
		Use:     "alerts [ROUTE]",
		Short:   "List the alerts that are firing",
		Example: "  dlq alerts\n  dlq alerts orders --exit-code",
		Args:    arguments("[ROUTE]"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		listed, err := c.platform.ListAlerts(ctx, &dlqv1.ListAlertsRequest{Route: firstOr(args, ""), Owner: owner})
		if err != nil {
			return err
		}
		table := display.Table{{"ROUTE", "OWNER", "KIND", "FOR", "SUMMARY"}}
		for _, alert := range listed.GetAlerts() {
			table.Add(alert.GetRoute(), alert.GetOwner(), display.Word(alert.GetKind()), display.Age(alert.GetFireTime()), alert.GetSummary())
		}
		c.showList(listed, table, "No alerts are firing.")
		if !c.json {
			printAlertLinks(listed.GetAlerts())
		}
		if firing := len(listed.GetAlerts()); exitCode && firing > 0 {
			return exitf(exitAttention, "%s firing", words.Count(firing, "alert"))
		}
		return nil
	})
	addOwnerFlag(cmd, &owner)
	cmd.Flags().BoolVar(&exitCode, "exit-code", false, "exit with 3 if any alert is firing")
	return cmd
}

// printAlertLinks keeps the links out of the table, which they would make too wide.
func printAlertLinks(alerts []*dlqv1.Alert) {
	var links display.Table
	runbooks := map[string]bool{}
	for _, alert := range alerts {
		if alert.GetUrl() != "" {
			links.Add(alert.GetRoute(), display.Word(alert.GetKind()), alert.GetUrl())
		}
		if alert.GetRunbook() != "" && !runbooks[alert.GetRoute()] {
			runbooks[alert.GetRoute()] = true
			links.Add(alert.GetRoute(), "runbook", alert.GetRunbook())
		}
	}
	stderr.Section("Links", links.String())
}
