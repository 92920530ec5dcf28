package servicebus_test

import (
	"testing"
	"time"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/servicebusbed"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	drivertest.Run(t, servicebusbed.New(t))
}

func TestConformanceWithLatency(t *testing.T) {
	t.Parallel()
	bed := servicebusbed.New(t)
	bed.SetLatency(30 * time.Millisecond)
	drivertest.Run(t, bed)
}

// TestConformanceOnAnOutsideNamespace runs the path that DLQ_TEST_SERVICEBUS selects, against a stand-in.
func TestConformanceOnAnOutsideNamespace(t *testing.T) {
	testbed.Full(t)
	connectionString, adminURL := servicebusbed.NewStandIn(t).AsEmulator(t)
	t.Setenv("DLQ_TEST_SERVICEBUS", connectionString)
	t.Setenv("DLQ_TEST_SERVICEBUS_ADMIN", adminURL)
	drivertest.Run(t, servicebusbed.New(t))
}
