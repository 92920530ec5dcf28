package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
)

// kafka compares the gateway with bare franz-go loops, on one partition of one real broker.
func (s *suite) kafka(t *testing.T) {
	bed, n := kafkabed.New(t), s.messages
	url := bed.Settings()["url"].(string)
	// The bare loops reach the broker by the same relay as the gateway.
	seed := kgo.SeedBrokers(strings.TrimPrefix(url, "kafka://"))
	records := func(topic, origin string) []*kgo.Record {
		return generate(n, func(i int) *kgo.Record {
			record := &kgo.Record{Topic: topic, Key: []byte(eventID(i)), Value: order(i)}
			if origin != "" {
				record.Headers = []kgo.RecordHeader{
					{Key: "dlq-origin", Value: []byte(origin)},
					{Key: "dlq-error-type", Value: []byte(orderError(i).GetType())},
					{Key: "dlq-error-message", Value: []byte(orderError(i).GetMessage())},
				}
			}
			return record
		})
	}
	// The first messages run in a cold JVM.
	bed.Produce(t, records(bed.NewQueue(t).Route().Name, "")...)

	s.each(t, s.runs, func(tr *trial) {
		bare := bed.NewQueue(tr).Route().Name
		messages, producer := records(bare, ""), bed.Client(tr, seed)
		tr.rate("kafka.publish", n, func() { require.NoError(tr, producer.ProduceSync(tr.Context(), messages...).FirstErr()) })
		tr.rate("kafka.consume", n, func() {
			consumer := bed.Client(tr, seed, kgo.ConsumeTopics(bare), kgo.ConsumerGroup(bare+"-bare"), kgo.DisableAutoCommit())
			for read := 0; read < n; {
				fetches := consumer.PollFetches(tr.Context())
				require.NoError(tr, fetches.Err())
				require.NoError(tr, consumer.CommitUncommittedOffsets(tr.Context()))
				read += fetches.NumRecords()
			}
		})

		topics := bed.NewQueue(tr).Route()
		bed.Produce(tr, records(topics.DeadLetters, topics.Name)...)
		config := tr.routeConfig("kafka", url, fmt.Sprintf("source: %s, dead_letters: %s", topics.Source, topics.DeadLetters))
		tr.rateFromStart("kafka.capture", n, config, func() { tr.awaitDead(n) })
		tr.gatewayRate("kafka.replay", n, func() { tr.replayAll(n) })

		require.EqualValues(tr, n, bed.End(tr, topics.Name))
		replayed := bed.Read(tr, topics.Name, 0, 0, n)
		requireOrders(tr, generate(n, func(i int) []byte { return replayed[i].Value }), n)
	})
}
