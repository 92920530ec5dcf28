package frameworks_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
)

const (
	handlerError = dlqv1.Reason_REASON_HANDLER_ERROR
	rejected     = dlqv1.Reason_REASON_REJECTED
	javaError    = "shop.Orders$NoDiscount"
)

func TestFrameworksOnKafka(t *testing.T) {
	testbed.Full(t)
	bed := kafkabed.New(t)

	t.Run("Spring Kafka with retry topics", func(t *testing.T) {
		bed.CreateTopic(t, "spring-retry", 2, nil)
		s := onKafka(t, bed, "spring", "billing")
		s.program, s.tries = java(t, "shop.SpringKafkaApp"), 3
		s.want = failure{"spring/billing 1:0", handlerError, javaError, 3}
		s.run(t)
	})

	t.Run("Kafka Connect", func(t *testing.T) {
		s := onKafka(t, bed, "sink", "connect-orders")
		s.program, s.tries = java(t, "org.apache.kafka.connect.cli.ConnectStandalone", connectFiles(t, bed)...), 1
		s.want = failure{"sink/connect-orders 1:0", handlerError, javaError, 0}
		s.run(t)
	})

	t.Run("Kafka Streams", func(t *testing.T) {
		s := onKafka(t, bed, "streams", "totals")
		s.program, s.tries = java(t, "shop.StreamsApp", t.TempDir()), 1
		s.want = failure{"streams/ 1:0", handlerError, javaError, 0}
		s.run(t)

		calls := s.callsBeforeBarrier(t)
		s.send("tick")
		s.gateway.AwaitCounts(t, route, &dlqv1.Counts{Received: 2, Sent: 1, Dead: 1})
		assert.Equal(t, "the punctuator failed", s.gateway.AllLetters(t, route, nil)[1].GetError().GetMessage())
		assert.EqualValues(t, 1, skips(t, s.gateway)[dlqv1.Skip_SKIP_NOT_A_MESSAGE])
		assert.Zero(t, replayAll(t, s.gateway).GetCounts().GetSent())
		assert.Equal(t, calls, s.callsBeforeBarrier(t))
		assert.Zero(t, bed.End(t, "streams"), "a record reached the unused partition")
	})
}

// onKafka makes a topic and its dead-letter topic. Messages go to the second partition.
func onKafka(t *testing.T, bed *kafkabed.Bed, topic, group string) *scenario {
	bed.CreateTopic(t, topic, 2, nil)
	bed.CreateTopic(t, topic+"-dlt", 2, nil)
	return &scenario{
		gateway: startGateway(t, bed, topic+"/"+group, topic+"-dlt"),
		env:     []string{"BROKER=" + bed.Bootstrap()},
		key:     "customer-7",
		send: func(body string) {
			bed.Produce(t, &kgo.Record{Topic: topic, Partition: 1, Key: []byte("customer-7"), Value: []byte(body)})
		},
	}
}

// connectFiles writes the settings of a standalone worker and of its connector.
func connectFiles(t *testing.T, bed *kafkabed.Bed) []string {
	dir := t.TempDir()
	write := func(name string, lines ...string) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o644))
		return path
	}
	return []string{
		write("worker.properties",
			"bootstrap.servers="+bed.Bootstrap(),
			"listeners=http://127.0.0.1:0",
			"plugin.discovery=service_load",
			"offset.storage.file.filename="+filepath.Join(dir, "offsets"),
			"key.converter=org.apache.kafka.connect.storage.StringConverter",
			"value.converter=org.apache.kafka.connect.storage.StringConverter"),
		write("sink.properties",
			"name=orders",
			"connector.class=shop.OrderSink",
			"topics=sink",
			"errors.tolerance=all",
			"errors.deadletterqueue.topic.name=sink-dlt",
			"errors.deadletterqueue.context.headers.enable=true"),
	}
}
