package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/internal/words"
)

// proposedRoute is a route as the configuration spells it.
type proposedRoute struct {
	Broker      string          `yaml:"broker"`
	Source      *yaml.Node      `yaml:"source,omitempty"`
	DeadLetters string          `yaml:"dead_letters,omitempty"`
	ReplayTo    string          `yaml:"replay_to,omitempty"`
	Capture     map[string]bool `yaml:"capture,flow"`
}

func newDiscoverCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "discover [BROKER...]",
		Short: "List a broker's queues as ready route YAML",
		Long: `List the queues and dead-letter queues of the configured brokers, and print a route
for each, with capture paused. Nothing is consumed or changed.`,
		Example: "  dlq discover main --config dlq.yaml > routes.yaml    # then add: include: [routes.yaml]",
		Args:    arguments("[BROKER...]"),
	}
	offline := newOfflineConfig(cmd, "the NATS server at --nats")
	cmd.Flags().StringVar(&offline.defaults.NATSAddr, "nats", offline.defaults.NATSAddr, "the `address` of a NATS server")
	cmd.MarkFlagsMutuallyExclusive("config", "nats")
	timeout := cmd.Flags().Duration("timeout", 5*time.Minute, "how long to wait for each broker")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		config, err := offline.load()
		if err != nil {
			return err
		}
		brokers, err := choose("broker", args, config.Brokers())
		if err != nil {
			return err
		}
		routes := map[string]proposedRoute{}
		var failures []error
		for _, broker := range brokers {
			ctx, cancel := context.WithTimeout(cmd.Context(), *timeout)
			found, err := config.Discover(ctx, broker)
			cancel()
			if err != nil {
				failures = append(failures, fmt.Errorf("broker %s: %w", broker, err))
				continue
			}
			stderr.Line("Found %s on %s.", words.Count(len(found), "route"), broker)
			for _, route := range found {
				propose(routes, broker, route)
			}
		}
		if len(routes) > 0 {
			failures = append(failures, printProposals(routes))
		}
		return errors.Join(failures...)
	}
	return cmd
}

var notInRouteName = regexp.MustCompile(`[^a-z0-9._]+`)

// propose adds a route under a valid name that is not yet taken.
func propose(routes map[string]proposedRoute, broker string, route drivers.Route) {
	const longestName = 120
	base := notInRouteName.ReplaceAllString(strings.ToLower(cmp.Or(route.Name, route.Source, route.DeadLetters)), "-")
	base = cmp.Or(strings.Trim(base[:min(len(base), longestName)], "._-"), "route")
	name := base
	for n := 2; routes[name].Broker != ""; n++ {
		name = fmt.Sprint(base, "-", n)
	}
	literal := strings.NewReplacer("${", "$${").Replace
	var source *yaml.Node
	if route.Source != "" {
		source = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: literal(route.Source), LineComment: route.Advice}
	}
	routes[name] = proposedRoute{
		Broker: literal(broker), Source: source, DeadLetters: literal(route.DeadLetters), ReplayTo: literal(route.ReplayTo),
		Capture: map[string]bool{"paused": true},
	}
}

func printProposals(routes map[string]proposedRoute) error {
	var text strings.Builder
	text.WriteString("# Include these routes in your configuration, and run `dlq check --config FILE`.\n" +
		"# Then remove `capture` from each route that should drain its dead letters.\n")
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := cmp.Or(encoder.Encode(map[string]any{"routes": routes}), encoder.Close()); err != nil {
		return err
	}
	stdout.Raw([]byte(text.String()))
	return nil
}
