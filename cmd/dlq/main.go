// Command dlq runs the gateway, and is its command-line client.
package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/kafka"
	"github.com/dlq-gateway/dlq/drivers/nats"
	"github.com/dlq-gateway/dlq/drivers/rabbitmq"
	"github.com/dlq-gateway/dlq/drivers/servicebus"
	"github.com/dlq-gateway/dlq/drivers/sqs"
)

// version is set by a release build: -ldflags "-X main.version=v1.2.3".
var version string

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func allDrivers() []drivers.Driver {
	return []drivers.Driver{nats.Driver(), servicebus.Driver(), sqs.Driver(), rabbitmq.Driver(), kafka.Driver()}
}

func main() {
	os.Exit(execute(newRootCommand()))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "dlq",
		Short: "One API for the dead letters of every broker",
		Long: `DLQ Gateway keeps the failed messages of NATS JetStream, Azure Service Bus, SQS,
RabbitMQ and Kafka behind one API, and replays them safely.

Client commands call the gateway named by --server or DLQ_SERVER.`,
		Example: `  dlq serve --demo                      # a gateway with sample failures
  dlq routes                            # what is failing?
  dlq groups orders                     # why?
  dlq explain payments                  # and if no error says why?
  dlq replay orders --reason timeout    # see the plan, then send them again`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addGroup := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	addGroup("Find and replay failures",
		newRoutesCommand(), newGroupsCommand(), newGroupCommand(), newSummaryCommand(), newReclassifyCommand(),
		newExplainCommand(), newLettersCommand(), newReplayCommand(), newReplaysCommand(), newAutoReplayCommand(),
		newApprovalsCommand(), newAlertsCommand(), newAuditCommand())
	addGroup("Stop a failure from happening again", newFixturesCommand(), newSchemaCommand())
	addGroup("Act as a producer or consumer",
		newPublishCommand(), newReceiveCommand(), newAckCommand(), newNackCommand(), newReportCommand())
	addGroup("Run a gateway",
		newServeCommand(), newConfigCommand(), newCheckCommand(), newDiscoverCommand(), newClassifyCommand(),
		newBackupCommand(), newEncryptionCommand(), newExportCommand(), newImportCommand())
	root.AddCommand(newLoginCommand(), newLogoutCommand(), newVersionCommand())
	return root
}
