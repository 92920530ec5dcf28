package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func newEncryptionCommand() *cobra.Command {
	var exitCode bool
	cmd := clientCommand(&cobra.Command{
		Use:     "encryption",
		Short:   "Show which encryption keys the store needs, and how far a change of key is",
		Example: "  dlq encryption\n  until dlq encryption --exit-code; do sleep 10; done",
		Args:    arguments(),
	}, func(ctx context.Context, c *apiClient, _ []string) error {
		status, err := c.platform.GetEncryption(ctx, &dlqv1.GetEncryptionRequest{})
		if err != nil {
			return err
		}
		c.show(status, func() {
			if status.GetState() == dlqv1.EncryptionState_ENCRYPTION_STATE_REWRITING {
				stdout.Line("Encryption: rewriting, %d%% done", status.GetPercentDone())
			} else {
				stdout.Line("Encryption: %s", display.Word(status.GetState()))
			}
			stdout.Line("%s", status.GetDetail())
			for _, key := range status.GetKeys() {
				stdout.Line("  key %s  %s", key.GetId(), useOf(key))
			}
		})
		if exitCode && status.GetState() != dlqv1.EncryptionState_ENCRYPTION_STATE_ENCRYPTED {
			return exitf(exitAttention, "not all data is encrypted with the first key")
		}
		return nil
	})
	cmd.Flags().BoolVar(&exitCode, "exit-code", false, "exit with 3 unless all data is encrypted with the first key")
	return cmd
}

func useOf(key *dlqv1.EncryptionKey) string {
	switch {
	case key.GetCurrent():
		return "for new data"
	case key.GetNeeded():
		return "still needed"
	}
	return "not in use"
}
