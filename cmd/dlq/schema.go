package main

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	"github.com/dlq-gateway/dlq/gateway"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

func newSchemaCommand() *cobra.Command {
	return parentCommand("schema", "Try a schema before a route uses it", "  dlq schema test new.json --route orders", newSchemaTestCommand())
}

var schemaFormats = map[string]string{".proto": "proto", ".avsc": "avro"}

func newSchemaTestCommand() *cobra.Command {
	request := &dlqv1.TestSchemaRequest{Schema: &dlqv1.Schema{}, Filter: &dlqv1.Filter{}}
	var importPaths []string
	var exitCode bool
	cmd := clientCommand(&cobra.Command{
		Use:   "test FILE",
		Short: "Show what a new schema would do to stored letters and to healthy messages",
		Long: `Check a route's open letters, and its sample of healthy messages, against a schema
that it does not use yet. Nothing is changed.`,
		Example: `  dlq schema test new.json --route orders
  dlq schema test order.proto --route orders --message shop.Order --exit-code`,
		Args: arguments("FILE"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		if request.GetRoute() == "" {
			return exitf(exitUsage, "name the route with --route")
		}
		schema := request.GetSchema()
		schema.Format = cmp.Or(strings.ToLower(schema.GetFormat()), schemaFormats[strings.ToLower(filepath.Ext(args[0]))], "json")
		if schema.GetFormat() == "proto" && schema.GetMessage() == "" {
			return exitf(exitUsage, "give the full name of the Protobuf message with --message")
		}
		if err := gateway.ReadSchema(request, args[0], importPaths); err != nil {
			return err
		}
		response, err := c.routes.TestSchema(ctx, request)
		if err != nil {
			return err
		}
		c.show(response, func() { printSchemaTest(response) })
		if refused := response.GetHealthy().GetNewlyInvalid(); exitCode && refused > 0 {
			return exitf(exitAttention, "the schema would refuse %s", words.Count(refused, "healthy message"))
		}
		if exitCode && response.GetHealthy().GetTotal() == 0 {
			return exitf(exitAttention, "the schema could not be tried on healthy messages")
		}
		return nil
	})
	flags := cmd.Flags()
	flags.StringVarP(&request.Route, "route", "r", "", "the `route` to try it on")
	flags.StringVar(&request.Schema.Format, "format", "", "json, proto or avro (default: by the file's ending)")
	flags.StringVar(&request.Schema.Message, "message", "", "the Protobuf message's full `name`")
	flags.StringArrayVar(&importPaths, "import-path", nil, "another `folder` to find Protobuf imports in")
	flags.StringVar(&request.Schema.Version, "schema-version", "", "add or replace only this `version` of a route that has several")
	flags.BoolVar(&exitCode, "exit-code", false, "exit with 3 if it would refuse a healthy message, or there is none to try")
	addFilterFlags(cmd, request.Filter)
	return cmd
}

func printSchemaTest(response *dlqv1.TestSchemaResponse) {
	table := display.Table{{"MESSAGES", "TOTAL", "VALID", "INVALID", "UNREADABLE", "NEWLY VALID", "NEWLY INVALID"}}
	add := func(name string, o *dlqv1.SchemaOutcome) {
		row := []string{name}
		for _, n := range []int64{o.GetTotal(), o.GetValid(), o.GetInvalid(), o.GetUnreadable(), o.GetNewlyValid(), o.GetNewlyInvalid()} {
			row = append(row, humanize.Comma(n))
		}
		table.Add(row...)
	}
	add("letters", response.GetLetters())
	add("healthy", response.GetHealthy())
	stdout.Table(table)
	stdout.Section("Letters that it would refuse", violationCounts(response.GetLetters()))
	stdout.Section("Healthy messages that it would refuse", violationCounts(response.GetHealthy()))
	if response.GetHealthy().GetTotal() == 0 {
		stderr.Line("Warning: the gateway has no healthy messages of this route, so the schema may still refuse some.")
	}
}

func violationCounts(outcome *dlqv1.SchemaOutcome) string {
	var table display.Table
	for _, violation := range outcome.GetViolations() {
		row := []string{humanize.Comma(violation.GetCount()), cmp.Or(violation.GetPath(), "(the payload)"), violation.GetMessage()}
		if id := violation.GetLetterId(); id != "" {
			row = append(row, "such as letter "+id)
		}
		table.Add(row...)
	}
	return table.String()
}
