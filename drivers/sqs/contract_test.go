package sqs_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/tests/testbed"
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

func TestContractWithLatency(t *testing.T) {
	testbed.Full(t)
	t.Parallel()
	bed := sqsbed.New(t)
	bed.SetLatency(30 * time.Millisecond)
	runOnBothKinds(t, bed)
}

func TestContractOnElasticMQ(t *testing.T) {
	testbed.Full(t)
	t.Parallel()
	runOnBothKinds(t, sqsbed.NewElasticMQ(t))
}

func TestContractOnYourAccount(t *testing.T) { runOnBothKinds(t, sqsbed.NewOutside(t)) }

// TestContractOnAnOutsideEndpoint runs the path that DLQ_TEST_SQS_REGION selects, against moto.
func TestContractOnAnOutsideEndpoint(t *testing.T) {
	testbed.Full(t)
	emulator := sqsbed.New(t)
	for name, value := range map[string]string{
		"DLQ_TEST_SQS_REGION": "us-east-1", "DLQ_TEST_SQS_URL": emulator.URL, "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test",
	} {
		t.Setenv(name, value)
	}
	drivertest.Run(t, sqsbed.NewOutside(t))
	left, err := emulator.Client.ListQueues(t.Context(), nil)
	require.NoError(t, err)
	assert.Empty(t, left.QueueUrls, "the suite deletes its queues")
}

func runOnBothKinds(t *testing.T, bed *sqsbed.Bed) {
	t.Run("standard", func(t *testing.T) { drivertest.Run(t, bed) })
	t.Run("FIFO", func(t *testing.T) { drivertest.Run(t, bed.FIFO()) })
}
