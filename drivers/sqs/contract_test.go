package sqs_test

import (
	"testing"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/tests/testbed/sqsbed"
)

func TestContract(t *testing.T) {
	t.Parallel()
	drivertest.Run(t, sqsbed.New(t))
}

func TestContractOnFIFO(t *testing.T) {
	t.Parallel()
	drivertest.Run(t, sqsbed.New(t).FIFO())
}
