package servicebus_test

import (
	"testing"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/tests/testbed/servicebusbed"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	drivertest.Run(t, servicebusbed.New(t))
}
