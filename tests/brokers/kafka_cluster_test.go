package brokers_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
)

// TestKafkaLeadersAreKilled kills one leader during capture and another during a replay.
// The gateway is 30 ms away from three brokers.
func TestKafkaLeadersAreKilled(t *testing.T) {
	testbed.Full(t)
	const partitions, count, wave = 6, 3000, 100
	bed := kafkabed.NewCluster(t)
	bed.SetLatency(30 * time.Millisecond)
	bed.CreateTopic(t, "orders", partitions, nil)
	bed.CreateTopic(t, "orders-dlt", partitions, nil)
	g := serve(t, keys{"main": brokerKeys(bed)}, keys{orders: keys{"source": "orders/billing", "dead_letters": "orders-dlt"}})

	var killed *kafkabed.Node
	for first := 0; first < count; first += wave {
		var letters []*kgo.Record
		for n := first; n < first+wave; n++ {
			letters = append(letters, &kgo.Record{Topic: "orders-dlt", Partition: int32(n % partitions), Value: []byte(strconv.Itoa(n)), Headers: []kgo.RecordHeader{
				{Key: "dlq-origin", Value: []byte("orders")}, {Key: "dlq-origin-position", Value: fmt.Appendf(nil, "%d:%d", n%partitions, count+n)},
			}})
		}
		bed.Produce(t, letters...)
		if killed == nil && (g.Counts(t, orders).GetReceived() > 0 || first >= count/2) {
			// This broker is the group's coordinator, and it leads a third of the partitions.
			killed = bed.Leader(t, "__consumer_offsets", 0)
			killed.Kill()
		}
	}
	letters := g.awaitDead(t, orders, count)
	require.Len(t, distinct(bodies(messagesOf(letters))), count)
	killed.Restart(t)
	bed.AwaitInSync(t)

	id := g.StartReplay(t, &dlqv1.CreateReplayRequest{Route: orders, Filter: &dlqv1.Filter{All: true}, Rate: 300}).GetId()
	before := gatewaybed.Await(t, "the first sends", func() int64 { return g.Replay(t, id).GetCounts().GetSent() }, func(sent int64) bool { return sent > 0 })
	bed.Leader(t, "orders", 0).Kill()
	require.Less(t, before, int64(count), "the replay ended before the kill")
	counts := g.AwaitReplay(t, id, dlqv1.ReplayState_REPLAY_STATE_DONE).GetCounts()
	require.EqualValues(t, count, counts.GetSent()+counts.GetInDoubt(), "%v", counts)

	arrived := map[string]int{}
	bed.Leader(t, "orders", 0)
	ends, err := bed.Admin.ListEndOffsets(t.Context(), "orders")
	require.NoError(t, err)
	require.NoError(t, ends.Error())
	for partition, end := range ends["orders"] {
		for _, record := range bed.Read(t, "orders", partition, 0, int(end.Offset)) {
			n, err := strconv.Atoi(string(record.Value))
			require.NoError(t, err)
			require.EqualValues(t, n%partitions, partition, "letter %d changed its partition", n)
			arrived[string(record.Value)]++
		}
	}
	for _, letter := range g.AllLetters(t, orders, nil) {
		body := bodyOf(letter.GetMessage())
		if letter.GetState() == dlqv1.State_STATE_IN_DOUBT {
			assert.LessOrEqual(t, arrived[body], 1, "letter %s", body)
			t.Logf("letter %s is in doubt: %s", body, letter.GetStateDetail())
		} else {
			assert.Equal(t, 1, arrived[body], "letter %s", body)
		}
	}
}
