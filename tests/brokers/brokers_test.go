// Package brokers_test takes the dlq binary through the same scenarios on every broker.
package brokers_test

import (
	"flag"
	"log"
	"os"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
	"github.com/dlq-gateway/dlq/tests/testbed/servicebusbed"
	"github.com/dlq-gateway/dlq/tests/testbed/sqsbed"
)

// TestMain lets all five brokers run at once, since their tests mostly wait.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", "5"); err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}

// scenarios run one after another on a broker, because some cut its link.
var scenarios = []struct {
	name string
	run  func(*testing.T, drivertest.Harness)
}{
	{"a replay that fails again is the same letter", testLifecycle},
	{"generated messages survive the round trip", testRoundTrip},
	{"a refused message fails alone", testRefusal},
	{"the ladder retries and gives up", testLadder},
	{"framework headers are read and stripped", testFrameworks},
	{"a shared error queue is dispatched by origin", testSharedErrorQueue},
	{"one consumer works through the gateway", testConsumer},
	{"an explanation finds the cause and not the broker's marks", testExplain},
	{"a check names what is wrong", testCheck},
	{"a cut loses nothing and stops no other route", testCut},
}

// brokers start a server and run the tests that only it has.
var brokers = map[string]func(*testing.T) drivertest.Harness{
	"nats": func(t *testing.T) drivertest.Harness {
		bed := natsbed.New(t)
		t.Run("dead-letter streams", func(t *testing.T) { testLifecycle(t, bed.WithDeadLetterStreams()) })
		return bed
	},
	"servicebus": func(t *testing.T) drivertest.Harness { return servicebusbed.New(t) },
	"sqs": func(t *testing.T) drivertest.Harness {
		bed := sqsbed.New(t)
		t.Run("FIFO", func(t *testing.T) { testLifecycle(t, bed.FIFO()) })
		t.Run("ten attributes leave no room for a marker", func(t *testing.T) { testTenAttributes(t, bed) })
		t.Run("SNS notifications", func(t *testing.T) { testSNS(t, bed) })
		t.Run("Lambda records", func(t *testing.T) { testLambdaRecords(t, bed) })
		t.Run("NServiceBus envelopes", func(t *testing.T) { testNServiceBusOnSQS(t, bed) })
		t.Run("a shared redrive target", func(t *testing.T) {
			shared := bed.NewQueue(t).Route().DeadLetters
			testSharedQueue(t, bed, shared, func() drivertest.Queue { return bed.NewSource(t, shared) }, failNatively)
		})
		return bed
	},
	"rabbitmq": func(t *testing.T) drivertest.Harness {
		bed := rabbitmqbed.New(t)
		testRabbitMQ(t, bed)
		t.Run("compression and properties", func(t *testing.T) { testCompressionAndProperties(t, bed) })
		t.Run("EasyNetQ records", func(t *testing.T) { testEasyNetQ(t, bed) })
		t.Run("a shared dead-letter queue", func(t *testing.T) {
			bed.Declare(t, "shared", nil)
			testSharedQueue(t, bed, "shared", func() drivertest.Queue {
				return bed.NewQueueWith(t, amqp.Table{"x-dead-letter-routing-key": "shared"}, nil)
			}, failNatively)
		})
		return bed
	},
	"kafka": func(t *testing.T) drivertest.Harness {
		bed := kafkabed.New(t)
		for _, scenario := range kafkaScenarios {
			t.Run(scenario.name, func(t *testing.T) { scenario.run(t, bed) })
		}
		return bed
	},
}

func TestEveryBroker(t *testing.T) {
	for name, start := range brokers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bed := start(t)
			for _, scenario := range scenarios {
				t.Run(scenario.name, func(t *testing.T) { scenario.run(t, bed) })
			}
		})
	}
}
