package kafka_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
)

func TestThreeBrokersWithLatency(t *testing.T) {
	testbed.Full(t)
	bed := kafkabed.NewCluster(t)
	bed.SetLatency(30 * time.Millisecond)
	t.Run("Conformance", func(t *testing.T) { drivertest.Run(t, bed) })

	t.Run("TooFewReplicasIsNoDoubt", func(t *testing.T) {
		f := newFixture(t, bed, bed.Settings())
		strict := bed.Name("strict")
		bed.CreateTopic(t, strict, 1, map[string]string{"min.insync.replicas": "3"})
		follower := bed.Nodes[(bed.Leader(t, strict, 0).ID+1)%3]
		follower.Kill()
		f.eventually("the follower to fall out of sync", func() bool {
			topics, err := bed.Admin.ListTopics(f.ctx, strict)
			return err == nil && len(topics[strict].Partitions[0].ISR) == 2
		})
		assert.Equal(t, []drivers.Status{drivers.Retryable}, f.publish(strict, text("refused")))

		follower.Restart(t)
		bed.AwaitInSync(t)
		require.Equal(t, confirmed, f.publish(strict, text("later")))
		assert.Equal(t, []string{"later"}, values(bed.Read(t, strict, 0, 0, 1)))
	})
}
