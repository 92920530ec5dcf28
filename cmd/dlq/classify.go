package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	"github.com/dlq-gateway/dlq/gateway"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func newClassifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "classify [FILE]",
		Short: "Show what a route's policy decides for a payload, and why",
		Long: `Show what a route's schema, rules and retries decide if a handler fails on this
payload, and why. No gateway or broker is needed, and nothing is stored.`,
		Example: `  dlq classify order.json --config dlq.yaml --route orders
  dlq classify order.json -c dlq.yaml -r orders --error-type DiscountNotFound`,
		Args: arguments("[FILE]"),
	}
	var input messageFlags
	var failure dlqv1.Failure
	var format outputFormat
	offline := newOfflineConfig(cmd, "the route of a gateway with no configuration")
	named := cmd.Flags().StringArrayP("route", "r", nil, "the `route`, if the configuration has several")
	input.addFlags(cmd)
	addFailureFlags(cmd, &failure)
	format.addFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		config, err := offline.load()
		if err != nil {
			return err
		}
		routes, err := choose("route", *named, config.Routes())
		if err != nil {
			return err
		}
		if len(routes) > 1 {
			return exitf(exitUsage, "choose one route with --route, such as --route %s", routes[0])
		}
		failure.Message, err = input.read(args)
		if err != nil {
			return err
		}
		decided, err := config.Classify(cmd.Context(), routes[0], &failure)
		if err != nil {
			return err
		}
		result, err := classificationJSON(routes[0], decided)
		if err != nil {
			return err
		}
		format.show(result, func() { printClassification(routes[0], decided) })
		return nil
	}
	return cmd
}

func printClassification(route string, decided gateway.Classification) {
	var fields display.Table
	fields.Field("Route", route)
	fields.Field("Valid", fmt.Sprint(decided.Valid))
	fields.Field("Reason", display.Join(", ", display.Word(decided.Reason), display.Word(decided.Class)))
	fields.Field("Action", display.Word(decided.Action))
	fields.Field("Why", decided.Why)
	fields.Field("Group", decided.GroupID)
	fields.Field("Idempotency key", decided.IdempotencyKey)
	fields.Field("Ordering key", decided.OrderingKey)
	stdout.Table(fields)
	stdout.Section("Violations", violationTable(decided.Violations).String())
}

// classificationJSON uses the API's names for what the API also has.
func classificationJSON(route string, decided gateway.Classification) (*structpb.Struct, error) {
	violations := []any{}
	for _, violation := range decided.Violations {
		violations = append(violations, map[string]any{"path": violation.GetPath(), "message": violation.GetMessage()})
	}
	return structpb.NewStruct(map[string]any{
		"route": route, "valid": decided.Valid, "why": decided.Why, "violations": violations, "groupId": decided.GroupID,
		"reason": decided.Reason.String(), "failureClass": decided.Class.String(), "action": decided.Action.String(),
		"idempotencyKey": display.Text(decided.IdempotencyKey), "orderingKey": display.Text(decided.OrderingKey),
	})
}
