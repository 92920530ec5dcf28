package main

import "github.com/spf13/cobra"

func newBackupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy a SQLite store to a new file, even while its gateway runs",
		Long: `Copy a SQLite store to a new file, even while its gateway runs. The copy is itself
a store: to restore it, name it as store in the configuration. Payloads kept in
a bucket are not copied.`,
		Example: "  dlq backup dlq-backup.db --config dlq.yaml",
		Args:    arguments("FILE"),
	}
	offline := newOfflineConfig(cmd, "the store under --data")
	cmd.Flags().StringVar(&offline.defaults.DataDir, "data", offline.defaults.DataDir, "the data `folder` of a gateway with no configuration")
	cmd.MarkFlagsMutuallyExclusive("config", "data")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		config, err := offline.load()
		if err != nil {
			return err
		}
		if err := config.Backup(cmd.Context(), args[0]); err != nil {
			return err
		}
		stdout.Line("Backed up the store to %s.", args[0])
		return nil
	}
	return cmd
}
