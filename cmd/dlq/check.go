package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

// routeChecker lists routes and checks each, through a gateway or by itself.
type routeChecker struct {
	routes []string
	check  func(ctx context.Context, route string) ([]*dlqv1.Finding, error)
}

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [ROUTE...]",
		Short: "Find broker settings that would lose messages",
		Long: `Read the broker settings behind each route, and explain what would lose messages
and how to fix it. Nothing is consumed or changed. The exit code is 3 on danger.`,
		Example: "  dlq check --config dlq.yaml\n  dlq check orders --strict",
		Args:    arguments("[ROUTE...]"),
	}
	offline := newOfflineConfig(cmd, "the gateway at --server does the check")
	strict := cmd.Flags().Bool("strict", false, "also exit with 3 on a warning, or a setting that could not be read")
	clientCommand(cmd, func(ctx context.Context, c *apiClient, args []string) error {
		checker, err := newRouteChecker(ctx, c, offline)
		if err != nil {
			return err
		}
		routes, err := choose("route", args, checker.routes)
		if err != nil {
			return err
		}
		findings, err := checker.checkAll(ctx, routes, c)
		if err != nil {
			return err
		}
		all := &dlqv1.CheckRouteResponse{Findings: slices.Concat(findings...)}
		c.show(all, func() {
			for i, route := range routes {
				printFindings(route, findings[i])
			}
		})
		return checkOutcome(all.GetFindings(), *strict)
	})
	cmd.MarkFlagsMutuallyExclusive("config", "server")
	return cmd
}

func newRouteChecker(ctx context.Context, c *apiClient, offline *offlineConfig) (routeChecker, error) {
	if offline.path != "" {
		config, err := offline.load()
		if err != nil {
			return routeChecker{}, err
		}
		return routeChecker{config.Routes(), config.Check}, nil
	}
	checker := routeChecker{check: func(ctx context.Context, route string) ([]*dlqv1.Finding, error) {
		checked, err := c.routes.CheckRoute(ctx, &dlqv1.CheckRouteRequest{Route: route})
		return checked.GetFindings(), err
	}}
	listed, err := c.routes.ListRoutes(ctx, &dlqv1.ListRoutesRequest{})
	if unavailable(err) {
		stderr.Line("To check with no gateway running, give --config.")
	}
	for _, route := range listed.GetRoutes() {
		if !route.GetRemoved() {
			checker.routes = append(checker.routes, route.GetName())
		}
	}
	return checker, err
}

// checkAll checks several routes at a time, so that a slow broker costs less.
func (r routeChecker) checkAll(ctx context.Context, routes []string, c *apiClient) ([][]*dlqv1.Finding, error) {
	findings := make([][]*dlqv1.Finding, len(routes))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, route := range routes {
		group.Go(func() (err error) {
			ctx, cancel := context.WithTimeout(ctx, c.timeout)
			defer cancel()
			findings[i], err = r.check(ctx, route)
			return err
		})
	}
	return findings, group.Wait()
}

func printFindings(route string, findings []*dlqv1.Finding) {
	if len(findings) == 0 {
		stdout.Line("%s: ok", route)
	}
	for _, finding := range findings {
		stdout.Line("%s: %s %s", route, strings.ToUpper(display.Word(finding.GetSeverity())), finding.GetCode())
		stdout.Block("  ", finding.GetMessage())
		if fix := finding.GetFix(); fix != "" {
			stdout.Block("  ", "Fix: "+fix)
		}
	}
}

func checkOutcome(findings []*dlqv1.Finding, strict bool) error {
	counts := map[dlqv1.Severity]int{}
	for _, finding := range findings {
		counts[finding.GetSeverity()]++
	}
	dangers, warnings, unread := counts[dlqv1.Severity_SEVERITY_DANGER], counts[dlqv1.Severity_SEVERITY_WARNING], counts[dlqv1.Severity_SEVERITY_UNKNOWN]
	summary := words.Count(dangers, "danger") + ", " + words.Count(warnings, "warning") + ", " + words.Count(unread, "setting") + " not read"
	if dangers > 0 || (strict && warnings+unread > 0) {
		return exitf(exitAttention, "%s", summary)
	}
	stderr.Line("%s.", summary)
	return nil
}
