package nats_test

import (
	"testing"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

func TestConformanceOnAdvisories(t *testing.T) {
	t.Parallel()
	drivertest.Run(t, natsbed.New(t))
}

func TestConformanceOnDeadLetterStreams(t *testing.T) {
	t.Parallel()
	drivertest.Run(t, natsbed.New(t).WithDeadLetterStreams())
}
