package kafkabed_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
)

func TestClusterKeepsRecordsWhenItsLeaderIsKilled(t *testing.T) {
	testbed.Full(t)
	bed := kafkabed.NewCluster(t)
	bed.CreateTopic(t, "orders", 1, nil)
	bed.Produce(t, &kgo.Record{Topic: "orders", Value: []byte("before")})

	killed := bed.Leader(t, "orders", 0)
	killed.Kill()
	assert.NotEqual(t, killed.ID, bed.Leader(t, "orders", 0).ID)
	bed.Produce(t, &kgo.Record{Topic: "orders", Value: []byte("after")})
	killed.Restart(t)
	bed.AwaitInSync(t)

	records := bed.Read(t, "orders", 0, 0, 2)
	assert.Equal(t, "before", string(records[0].Value))
	assert.Equal(t, "after", string(records[1].Value))
}
