package sdk_test

import (
	"testing"

	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/scenariobed"
)

func TestGoScenarios(t *testing.T) {
	t.Run("consumer", func(t *testing.T) { scenariobed.Consumer(t, goProgram("consumer")) })
	t.Run("nats", func(t *testing.T) { scenariobed.Middleware(t, scenariobed.NATS(natsbed.New(t)), goProgram("nats")) })
}
