package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	"github.com/dlq-gateway/dlq/gateway"
	"github.com/dlq-gateway/dlq/internal/words"
)

func newConfigCommand() *cobra.Command {
	const example = "  dlq config check dlq.yaml"
	return parentCommand("config", "Check configuration files", example, &cobra.Command{
		Use:     "check FILE",
		Short:   "Check a file with its includes, schemas and rules, with no network",
		Example: example,
		Args:    arguments("FILE"),
		RunE: func(_ *cobra.Command, args []string) error {
			config, err := gateway.Load(args[0], allDrivers())
			if err != nil {
				return err
			}
			stdout.Line("%s is valid: %s, %s.", args[0], words.Count(len(config.Brokers()), "broker"), words.Count(len(config.Routes()), "route"))
			return nil
		},
	})
}

// offlineConfig is the configuration of a command that calls no gateway: a file,
// or else what `dlq serve` runs with when it has none.
type offlineConfig struct {
	path     string
	defaults gateway.Defaults
}

func newOfflineConfig(cmd *cobra.Command, without string) *offlineConfig {
	c := &offlineConfig{defaults: gateway.Defaults{DataDir: "dlq-data", NATSAddr: usualNATSAddr}}
	cmd.Flags().StringVarP(&c.path, "config", "c", "", "the configuration `file`; without it, "+without)
	return c
}

func (c *offlineConfig) load() (*gateway.Config, error) {
	if c.path == "" {
		return gateway.Default(c.defaults, allDrivers())
	}
	return gateway.Load(c.path, allDrivers())
}

// choose returns the routes or brokers that were named, or all if none was.
func choose(kind string, named, known []string) ([]string, error) {
	for _, name := range named {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("the configuration has no %s %q; it has: %s", kind, name, display.Shorten(strings.Join(known, ", "), 200))
		}
	}
	if len(known) == 0 {
		return nil, fmt.Errorf("the configuration has no %ss", kind)
	}
	if len(named) == 0 {
		return known, nil
	}
	return named, nil
}
