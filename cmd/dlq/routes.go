package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

func newRoutesCommand() *cobra.Command {
	var owner string
	cmd := clientCommand(&cobra.Command{
		Use:     "routes",
		Short:   "List routes, worst first",
		Example: "  dlq routes\n  dlq routes show orders\n  dlq routes -o json | jq '.routes[].counts.dead'",
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, c *apiClient, _ []string) error { return listRoutes(ctx, c, owner) })
	addOwnerFlag(cmd, &owner)
	cmd.AddCommand(newRouteShowCommand(), newRoutePauseCommand(), newRouteResumeCommand())
	return cmd
}

func listRoutes(ctx context.Context, c *apiClient, owner string) error {
	listed, err := c.routes.ListRoutes(ctx, &dlqv1.ListRoutesRequest{Owner: owner})
	if err != nil {
		return err
	}
	severity := func(route *dlqv1.Route) int {
		switch state := route.GetHealth().GetState(); {
		case state != dlqv1.HealthState_HEALTH_STATE_OK && state != dlqv1.HealthState_HEALTH_STATE_CAPTURE_PAUSED:
			return 2
		case len(route.GetHealth().GetDangers()) > 0 || route.GetPauseDetail() != "":
			return 1
		}
		return 0
	}
	waiting := func(route *dlqv1.Route) int64 { return route.GetCounts().GetDead() + route.GetCounts().GetInDoubt() }
	slices.SortStableFunc(listed.Routes, func(a, b *dlqv1.Route) int {
		return cmp.Or(cmp.Compare(severity(b), severity(a)), cmp.Compare(waiting(b), waiting(a)))
	})
	table := display.Table{{"ROUTE", "DRIVER", "OWNER", "DEAD", "IN DOUBT", "RETRYING", "PARKED", "BACKLOG", "OLDEST", "HEALTH"}}
	for _, route := range listed.GetRoutes() {
		counts := route.GetCounts()
		table.Add(route.GetName(), route.GetDriver(), route.GetOwner(),
			humanize.Comma(counts.GetDead()), humanize.Comma(counts.GetInDoubt()), humanize.Comma(counts.GetRetrying()), humanize.Comma(counts.GetParked()),
			backlogOf(route), display.Age(route.GetOldestDeadTime()), display.Shorten(routeHealth(route), summaryWidth))
	}
	c.showList(listed, table, "No routes. `dlq discover` proposes some from a broker.")
	for _, route := range listed.GetRoutes() {
		if detail := route.GetPauseDetail(); detail != "" {
			stderr.Line("The gateway paused %s: %s", route.GetName(), detail)
		}
	}
	return nil
}

// backlogOf is empty when the broker does not tell.
func backlogOf(route *dlqv1.Route) string {
	if route.Backlog == nil {
		return ""
	}
	return humanize.Comma(route.GetBacklog())
}

func routeHealth(route *dlqv1.Route) string {
	state := display.Word(route.GetHealth().GetState())
	if dangers := len(route.GetHealth().GetDangers()); dangers > 0 {
		state += ", " + words.Count(dangers, "danger")
	}
	health := display.Join(": ", state, route.GetHealth().GetMessage())
	if route.GetPaused() {
		return "paused, " + health
	}
	return health
}

func newRouteShowCommand() *cobra.Command {
	return clientCommand(&cobra.Command{
		Use:     "show ROUTE",
		Short:   "Show a route's health, counts and policy",
		Example: "  dlq routes show orders",
		Args:    arguments("ROUTE"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		found, err := c.routes.GetRoute(ctx, &dlqv1.GetRouteRequest{Route: args[0]})
		if err != nil {
			return err
		}
		c.show(found, func() { printRoute(found.GetRoute()) })
		return nil
	})
}

func printRoute(route *dlqv1.Route) {
	var fields, letters display.Table
	fields.Field("Route", route.GetName())
	fields.Field("Health", routeHealth(route))
	fields.Field("Paused because", route.GetPauseDetail())
	fields.Field("Owner", route.GetOwner())
	fields.Field("Broker", display.Join(", ", route.GetBroker(), route.GetDriver()))
	fields.Field("Source", route.GetSource())
	fields.Field("Dead letters", route.GetDeadLetters())
	fields.Field("On the broker", backlogOf(route))
	fields.Field("Oldest dead", display.Time(route.GetOldestDeadTime()))
	fields.Field("Stored", humanize.IBytes(uint64(route.GetStoredBytes())))
	stdout.Table(fields)
	var dangers []string
	for _, danger := range route.GetHealth().GetDangers() {
		dangers = append(dangers, danger.GetCode()+": "+display.Join("\n  Fix: ", danger.GetMessage(), danger.GetFix()))
	}
	if len(dangers) > 0 {
		stdout.Section("Dangers", strings.Join(dangers, "\n"))
	}

	counts := route.GetCounts().ProtoReflect()
	for i := range counts.Descriptor().Fields().Len() {
		field := counts.Descriptor().Fields().Get(i)
		letters.Add(string(field.Name()), humanize.Comma(counts.Get(field).Int()))
	}
	stdout.Section("Letters", letters.String())
	if policy := route.GetPolicy(); policy != nil {
		stdout.Section("Policy", policyTable(policy).String())
	}
}

func policyTable(policy *dlqv1.RoutePolicy) (table display.Table) {
	spans := func(none string, list ...*durationpb.Duration) string {
		var words []string
		for _, span := range list {
			if span != nil {
				words = append(words, display.Duration(span.AsDuration()))
			}
		}
		return cmp.Or(strings.Join(words, ", "), none)
	}
	table.Field("schema", fmt.Sprint(policy.GetHasSchema()))
	table.Field("confirms", fmt.Sprint(policy.GetConfirms()))
	table.Field("replay_to", policy.GetReplayTo())
	table.Field("idempotency_key", policy.GetIdempotencyKey())
	table.Field("ordering", display.Join(" by ", policy.GetOrderingMode(), policy.GetOrderingKey()))
	table.Field("retry.inline", spans("none", policy.GetInlineRetries()...))
	table.Field("retry.delayed", spans("none", policy.GetDelayedRetries()...))
	table.Field("replay.rate", cmp.Or(describeRate(policy.GetReplayRate()), "unlimited"))
	table.Field("replay.max_per_letter", fmt.Sprint(policy.GetMaxPerLetter()))
	if rule := policy.GetApproval(); rule != nil {
		table.Field("approval", fmt.Sprintf("over %d in %s; requests expire after %s", rule.GetOver(), spans("", rule.GetWindow()), spans("", rule.GetExpiry())))
	}
	table.Field("retention.dead", spans("forever", policy.GetDeadRetention()))
	for _, own := range policy.GetReasonRetention() {
		table.Field("retention.reasons."+display.Word(own.GetReason()), spans("forever", own.GetKeep()))
	}
	table.Field("retention.closed", spans("forever", policy.GetClosedRetention()))
	if quota := policy.GetCapture().GetMaxLetters(); quota > 0 {
		table.Field("capture.max_letters", humanize.Comma(quota))
	}
	if quota := policy.GetCapture().GetMaxBytes(); quota > 0 {
		table.Field("capture.max_bytes", humanize.IBytes(uint64(quota)))
	}
	alerts := policy.GetAlerts()
	if alerts.GetDepth() > 0 {
		table.Field("alerts.depth", humanize.Comma(alerts.GetDepth()))
	}
	if alerts.GetRateCount() > 0 {
		table.Field("alerts.rate", humanize.Comma(alerts.GetRateCount())+" in "+spans("", alerts.GetRateWindow()))
	}
	table.Field("alerts.age", spans("off", alerts.GetAge()))
	table.Field("alerts.new_group", spans("off", alerts.GetNewGroup()))
	table.Field("alerts.regression", fmt.Sprint(alerts.GetRegression()))
	table.Field("alerts.in_doubt", fmt.Sprint(alerts.GetInDoubt()))
	table.Field("alerts.parked", spans("off", alerts.GetParked()))
	table.Field("alerts.stalled", spans("off", alerts.GetStalled()))
	table.Field("group_by", policy.GetGroupBy())
	table.Field("redact", strings.Join(policy.GetRedact(), ", "))
	return table
}

func addNoteFlag(cmd *cobra.Command, note *string) {
	cmd.Flags().StringVarP(note, "note", "m", "", "why, for the audit log")
}

func newRoutePauseCommand() *cobra.Command {
	request := &dlqv1.PauseRouteRequest{}
	cmd := clientCommand(&cobra.Command{
		Use:     "pause ROUTE",
		Short:   "Stop a route's retries and replays; it still takes in failures",
		Example: `  dlq routes pause orders --note "database migration"`,
		Args:    arguments("ROUTE"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		request.Route = args[0]
		paused, err := c.routes.PauseRoute(ctx, request)
		if err != nil {
			return err
		}
		c.show(paused, func() {
			stdout.Line("Paused %s. It sends nothing until `%s`.", args[0], c.hint("routes resume", args[0]))
		})
		return nil
	})
	addNoteFlag(cmd, &request.Note)
	return cmd
}

func newRouteResumeCommand() *cobra.Command {
	request := &dlqv1.ResumeRouteRequest{}
	cmd := clientCommand(&cobra.Command{
		Use:     "resume ROUTE",
		Short:   "Let a paused route send again",
		Example: "  dlq routes resume orders",
		Args:    arguments("ROUTE"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		request.Route = args[0]
		resumed, err := c.routes.ResumeRoute(ctx, request)
		if err != nil {
			return err
		}
		c.show(resumed, func() { stdout.Line("Resumed %s.", args[0]) })
		if resumed.GetRoute().GetHealth().GetState() == dlqv1.HealthState_HEALTH_STATE_CAPTURE_PAUSED {
			stderr.Line("Warning: this resumes only sends. Capture is still paused: %s.", resumed.GetRoute().GetHealth().GetMessage())
		}
		return nil
	})
	addNoteFlag(cmd, &request.Note)
	return cmd
}
