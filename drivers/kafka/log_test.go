package kafka_test

import (
	"fmt"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers"
)

func readLogTakesFromEachPartitionByItsSize(f *fixture) {
	f.recreate(f.topic, 3)
	var records []*kgo.Record
	for i := range 400 {
		records = append(records, &kgo.Record{Topic: f.topic, Partition: int32(min(i%4, 1)), Value: fmt.Append(nil, i)})
	}
	f.bed.Produce(f, records...)
	messages, hasOlder, err := f.broker.(drivers.LogReader).ReadLog(f.ctx, f.route, 100, 100)
	require.NoError(f, err)
	require.True(f, hasOlder)
	require.Len(f, messages, 100)
	byPartition := map[int32]int{}
	for _, m := range messages {
		byPartition[m.GetOrigin().GetPartition()]++
	}
	require.InDelta(f, 25, byPartition[0], 2)
	require.InDelta(f, 75, byPartition[1], 2)
}
