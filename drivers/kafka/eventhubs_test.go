package kafka_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/dlq-gateway/dlq/drivers"
)

// newEventHubs refuses what Microsoft says that the Standard tier of Event Hubs refuses:
// compression, and more than 1 KiB of offset metadata. It has no topic ids either.
func newEventHubs(t *testing.T) *fixture {
	f := newFakeFixture(t, kfake.MaxVersions(kversion.V2_4_0()))
	f.fake.Cluster.Fault(
		kfake.Fault{Keys: produce, Topic: f.topic, Err: kerr.UnsupportedForMessageFormat, Count: -1, When: func(r kmsg.Request) bool {
			var batch kmsg.RecordBatch
			return batch.ReadFrom(r.(*kmsg.ProduceRequest).Topics[0].Partitions[0].Records) == nil && batch.Attributes&7 != 0
		}},
		kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetCommit}, Err: kerr.OffsetMetadataTooLarge, Count: -1, When: func(r kmsg.Request) bool {
			return len(*r.(*kmsg.OffsetCommitRequest).Topics[0].Partitions[0].Metadata) > 1024
		}},
	)
	return f
}

func TestEventHubsTakesReplays(t *testing.T) {
	f := newEventHubs(t)
	order := strings.Repeat("compresses ", 100)
	tooLarge := text(strings.Repeat("x", 1<<20+100))
	outcomes := f.broker.Publish(f.ctx, f.topic, []drivers.Outgoing{{Message: text(order)}, {Message: tooLarge, Marker: "marker"}, {Message: text("last")}})
	require.NoError(t, outcomes[0].Err)
	assert.Equal(t, drivers.Rejected, outcomes[1].Status)
	assert.ErrorIs(t, outcomes[1].Err, kerr.MessageTooLarge)
	require.NoError(t, outcomes[2].Err)
	assert.Equal(t, []string{order, "last"}, values(f.bed.Read(t, f.topic, 0, 0, 2)))
}

func TestEventHubsTakesCommitsWithManyGaps(t *testing.T) {
	f := newEventHubs(t)
	const count = 600
	var records []string
	for i := range count {
		records = append(records, strconv.Itoa(i))
	}
	f.write(f.route.DeadLetters, records...)
	first := f.open(f.broker.Drain)
	var even []drivers.Delivery
	for i, delivery := range f.receive(first, count) {
		if i%2 == 0 {
			even = append(even, delivery)
		}
	}
	require.NoError(t, first.Ack(f.ctx, even))
	require.NoError(t, first.Close())
	assert.Equal(t, []string{"1", "3", "5"}, bodies(f.receive(f.open(f.broker.Drain), 3)))
}
