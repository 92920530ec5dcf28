package rabbitmq_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
)

func TestAgainstACluster(t *testing.T) {
	testbed.Full(t)
	bed := rabbitmqbed.NewCluster(t)
	t.Run("ContractThroughLatency", func(t *testing.T) {
		bed.SetLatency(30 * time.Millisecond)
		defer bed.SetLatency(0)
		drivertest.Run(t, bed)
	})

	classic := bed.NewQueueWith(t, nil, nil).Route()
	bed.Kill(bed.Leader(t, classic.Source))
	t.Run("AQueueOnADeadNodeIsNotMissing", func(t *testing.T) {
		broker := drivertest.Open(t, bed)
		_, err := broker.Source(t.Context(), classic)
		require.Error(t, err)
		assert.NotErrorIs(t, err, drivers.ErrNotFound)
		// The broker would take another minute to answer.
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		outcome := broker.Publish(ctx, classic.Source, []drivers.Outgoing{{Message: text("a"), Marker: "m"}})[0]
		assert.Contains(t, []drivers.Status{drivers.Unknown, drivers.Retryable}, outcome.Status, "%v", outcome.Err)
	})
	t.Run("ContractWithANodeDown", func(t *testing.T) { drivertest.Run(t, bed) })
}
