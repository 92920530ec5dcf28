package java

import (
	"os/exec"
	"testing"

	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
	"github.com/dlq-gateway/dlq/tests/testbed/scenariobed"
)

// An application has the jars of only one broker.
const (
	notKafka  = "amqp|rabbit"
	notRabbit = "kafka"
)

// withShell lets the shell fill in arguments from the environment that the table gives a program.
func withShell(java *exec.Cmd, arguments string) *exec.Cmd {
	return exec.Command("sh", append([]string{"-c", `exec "$@" ` + arguments, "sh"}, java.Args...)...)
}

// A listener does not end when the gateway refuses it. The tests of existing listeners cover what it does.
const refusal = "refusal"

func TestTheStarterPassesTheScenariosOnKafka(t *testing.T) {
	testbed.Full(t)
	classPath := shop(t, boot4, notKafka)
	scenariobed.Middleware(t, scenariobed.Kafka(kafkabed.New(t)), func() *exec.Cmd {
		return withShell(testbed.Java(t, classPath, "shop.kafka.KafkaShop", "--spring.profiles.active=steered"),
			`--spring.kafka.bootstrap-servers=$BROKER_URL --source=${BROKER_SOURCE%/*} --group=${BROKER_SOURCE#*/} --dlq.routes.$DLQ_ROUTE=${BROKER_SOURCE%/*}`)
	}, refusal)
}

func TestTheStarterPassesTheScenariosOnRabbitMQ(t *testing.T) {
	testbed.Full(t)
	classPath := shop(t, boot4, notRabbit)
	scenariobed.Middleware(t, scenariobed.RabbitMQ(rabbitmqbed.New(t)), func() *exec.Cmd {
		return withShell(testbed.Java(t, classPath, "shop.rabbit.RabbitShop", "--spring.profiles.active=steered"),
			`--spring.rabbitmq.addresses=${BROKER_URL%/} --source=$BROKER_SOURCE --dlq.routes.$DLQ_ROUTE=$BROKER_SOURCE`)
	}, refusal)
}
