package main

import "github.com/spf13/cobra"

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version of this command",
		Example: "  dlq version",
		Args:    arguments(),
		Run:     func(*cobra.Command, []string) { stdout.Line("dlq %s", buildVersion()) },
	}
}
