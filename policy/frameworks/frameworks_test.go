package frameworks_test

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/timestamppb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/frameworks"
)

const (
	handlerError = dlqv1.Reason_REASON_HANDLER_ERROR
	malformed    = dlqv1.Reason_REASON_MALFORMED_PAYLOAD
	wrapper      = "org.springframework.kafka.listener.ListenerExecutionFailedException"
	causedStack  = "org.springframework.Wrapper: failed\r\n\tat a.b(C.java:1)\r\nCaused by: shop.NoDiscount: gone\r\nCaused by: java.io.IOException"
)

// headers takes names and values in turn, and puts a prefix before each name.
func headers(prefix string, pairs ...string) []*dlqv1.Header {
	var all []*dlqv1.Header
	for pair := range slices.Chunk(pairs, 2) {
		all = append(all, envelope.NewHeader(prefix+pair[0], []byte(pair[1])))
	}
	return all
}

func be32(n int32) string { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }
func be64(n int64) string { return string(binary.BigEndian.AppendUint64(nil, uint64(n))) }

func at(topic, group string, partition int32, offset string) *dlqv1.Origin {
	return &dlqv1.Origin{Address: topic, Consumer: group, Partition: &partition, Position: offset}
}

// kept must survive Strip, and say nothing to Read.
var kept = headers("",
	"tenant", "acme", "traceparent", "00-ab-cd-01", "x-original-url", "/cart", "retry-count", "2",
	"__TypeId__", "shop.Order", "spring_json_header_types", "{}", "__value_schema_id", "\x01\xff",
	"MT-Host-Info", "{}", "MT-MessageType", "urn:message:Order", "NServiceBus.MessageId", "m1",
	"NServiceBus.EnclosedMessageTypes", "Order", "NServiceBus.TimeSent", "2026-03-01 14:05:09:123456 Z",
	"dlq-key", "42", "dlq-replay", "marker", "dlq-message-id", "m1", "\xff", "binary name",
)

type example struct {
	name    string
	headers []*dlqv1.Header
	want    frameworks.Failure
}

var examples = map[string][]example{
	"kafka-connect": {
		{"a sink task fails", headers("__connect.errors.", "topic", "orders", "partition", "3", "offset", "1234",
			"connector.name", "s3", "task.id", "0", "stage", "TASK_PUT", "class.name", "io.S3SinkTask",
			"exception.class.name", "io.Full", "exception.message", "no room", "exception.stacktrace", "io.Full: no room"),
			frameworks.Failure{Origin: at("orders", "connect-s3", 3, "1234"), Reason: handlerError, NativeReason: "TASK_PUT",
				Error: &dlqv1.Error{Type: "io.Full", Message: "no room", Stack: "io.Full: no room"}}},
		{"a converter fails with a null message",
			append(headers("__connect.errors.", "stage", "VALUE_CONVERTER", "exception.class.name", "a.DataException"),
				&dlqv1.Header{Name: "__connect.errors.exception.message"}),
			frameworks.Failure{Reason: malformed, NativeReason: "VALUE_CONVERTER", Error: &dlqv1.Error{Type: "a.DataException"}}},
		{"a registry that is down is not the payload's fault",
			headers("__connect.errors.", "stage", "KEY_CONVERTER", "exception.stacktrace", "Caused by: java.net.ConnectException"),
			frameworks.Failure{Reason: dlqv1.Reason_REASON_DEPENDENCY_UNAVAILABLE, NativeReason: "KEY_CONVERTER",
				Error: &dlqv1.Error{Stack: "Caused by: java.net.ConnectException"}}},
	},
	"kafka-streams": {
		{"deserialisation", headers("__streams.errors.", "exception", "org.apache.kafka.common.errors.SerializationException",
			"message", "bad", "stacktrace", "trace", "topic", "orders", "partition", "0", "offset", "0"),
			frameworks.Failure{Origin: at("orders", "", 0, "0"), Reason: malformed,
				Error: &dlqv1.Error{Type: "org.apache.kafka.common.errors.SerializationException", Message: "bad", Stack: "trace"}}},
		{"a punctuator has no origin", headers("__streams.errors.", "exception", "a.B", "topic", "", "partition", "-1", "offset", "-1"),
			frameworks.Failure{Reason: handlerError, Error: &dlqv1.Error{Type: "a.B"}}},
		{"bakdata's names", headers("__streams.errors.", "exception.class.name", "a.B", "exception.message", "m",
			"exception.stack_trace", "s", "description", "enrich", "topic", "orders", "partition", "99999999999"),
			frameworks.Failure{Origin: &dlqv1.Origin{Address: "orders"}, Reason: handlerError, NativeReason: "enrich",
				Error: &dlqv1.Error{Type: "a.B", Message: "m", Stack: "s"}}},
	},
	"spring-kafka": {
		{"the latest of two failures", headers("kafka_dlt-",
			"original-topic", "old", "original-partition", be32(9), "original-offset", be64(9),
			"original-topic", "orders", "original-partition", be32(200), "original-offset", be64(1<<40),
			"original-timestamp", be64(1), "original-consumer-group", "billing",
			"exception-fqcn", wrapper, "exception-cause-fqcn", "shop.NoDiscount", "exception-message", "gone"),
			frameworks.Failure{Origin: at("orders", "billing", 200, "1099511627776"), Reason: handlerError,
				Error: &dlqv1.Error{Type: "shop.NoDiscount", Message: "gone"}}},
		{"retry topics", headers("", "kafka_original-topic", "orders", "kafka_original-partition", be32(1), "kafka_original-offset", be64(7),
			"kafka_dlt-original-consumer-group", "billing", "retry_topic-attempts", be32(2), "retry_topic-attempts", be32(4),
			"retry_topic-backoff-timestamp", "\x01\x9b\x00\x00\x00\x00", "kafka_exception-fqcn", wrapper),
			frameworks.Failure{Origin: at("orders", "billing", 1, "7"), Reason: handlerError, Attempts: 3, Error: &dlqv1.Error{Type: wrapper}}},
		{"an old one-byte count", headers("", "kafka_original-topic", "orders", "retry_topic-attempts", "\x03"),
			frameworks.Failure{Origin: &dlqv1.Origin{Address: "orders"}, Reason: handlerError, Attempts: 2}},
		{"numbers of the wrong width or sign are not guessed",
			headers("kafka_", "dlt-original-topic", "orders", "dlt-original-partition", be32(-1), "dlt-original-offset", "1234", "deliveryAttempt", be32(10)),
			frameworks.Failure{Origin: &dlqv1.Origin{Address: "orders"}, Reason: handlerError, Attempts: 10}},
		{"a key that cannot be decoded", headers("kafka_dlt-", "key-exception-fqcn", "a.B", "key-exception-message", "bad key"),
			frameworks.Failure{Reason: malformed, Error: &dlqv1.Error{Type: "a.B", Message: "bad key"}}},
		{"after another framework", headers("", "__connect.errors.topic", "older", "kafka_dlt-original-topic", "orders"),
			frameworks.Failure{Origin: &dlqv1.Origin{Address: "orders"}, Reason: handlerError}},
	},
	"spring-cloud-stream": {
		{"the Kafka binder", headers("x-", "original-topic", "orders", "original-partition", be32(2), "original-offset", be64(5),
			"original-timestamp", be64(1), "original-timestamp-type", "CreateTime",
			"exception-fqcn", wrapper, "exception-message", "failed", "exception-stacktrace", causedStack),
			frameworks.Failure{Origin: at("orders", "", 2, "5"), Reason: handlerError,
				Error: &dlqv1.Error{Type: "shop.NoDiscount", Message: "failed", Stack: causedStack}}},
	},
	"spring-amqp": {
		{"an exchange does not name the queue", headers("x-", "original-exchange", "shop", "original-routingKey", "created", "exception-stacktrace", causedStack),
			frameworks.Failure{Reason: handlerError, Error: &dlqv1.Error{Type: "shop.NoDiscount", Stack: causedStack}}},
		{"the default exchange does", headers("x-", "original-exchange", "", "original-routingKey", "orders", "exception-message", "gone"),
			frameworks.Failure{Origin: &dlqv1.Origin{Address: "orders"}, Reason: handlerError, Error: &dlqv1.Error{Message: "gone"}}},
	},
	"masstransit": {
		{"a fault", append(headers("MT-", "Reason", "fault", "Fault-ExceptionType", "System.Exception", "Fault-Message", "boom",
			"Fault-Timestamp", "2026-09-26T18:02:03.5080760Z", "Fault-InputAddress", "rabbitmq://host/vhost/orders?bind=true",
			"Redelivery-Count", "3", "Host-MachineName", "web1"),
			&dlqv1.Header{Name: "MT-Fault-RetryCount", Value: &dlqv1.Header_Integer{Integer: 2}}),
			frameworks.Failure{Origin: &dlqv1.Origin{Address: "orders"}, Reason: handlerError, NativeReason: "fault", Attempts: 6,
				Error: &dlqv1.Error{Type: "System.Exception", Message: "boom"}, LastTime: time.Date(2026, 9, 26, 18, 2, 3, 508076000, time.UTC)}},
		{"a subscription, with no retry", headers("MT-", "Reason", "fault", "Fault-InputAddress", "sb://ns/shop/events/Subscriptions/billing"),
			frameworks.Failure{Origin: &dlqv1.Origin{Address: "shop/events", Consumer: "billing"}, Reason: handlerError, NativeReason: "fault", Attempts: 1}},
		{"skipped", headers("MT-", "Reason", "dead-letter"), frameworks.Failure{Reason: dlqv1.Reason_REASON_UNROUTABLE, NativeReason: "dead-letter"}},
	},
	"nservicebus": {
		{"the error queue", headers("NServiceBus.", "FailedQ", "Sales", "TimeOfFailure", "2026-03-01 14:05:09:123456 Z", "ProcessingMachine", "web1",
			"ExceptionInfo.ExceptionType", "NServiceBus.MessageDeserializationException", "ExceptionInfo.Message", "bad", "ExceptionInfo.Data.Handler", "H"),
			frameworks.Failure{Origin: &dlqv1.Origin{Address: "Sales"}, Reason: malformed, LastTime: time.Date(2026, 3, 1, 14, 5, 9, 123456000, time.UTC),
				Error: &dlqv1.Error{Type: "NServiceBus.MessageDeserializationException", Message: "bad"}}},
	},
	"dlq": {
		{"every header", headers("dlq-", "origin", "orders", "origin-position", "3:1187", "reason", "REASON_TIMEOUT",
			"error-type", "Slow", "error-message", "took 9s", "attempts", "4"),
			frameworks.Failure{Origin: at("orders", "", 3, "1187"), Reason: dlqv1.Reason_REASON_TIMEOUT, NativeReason: "REASON_TIMEOUT",
				Error: &dlqv1.Error{Type: "Slow", Message: "took 9s"}, Attempts: 4}},
		{"as people type them, and before a framework's", headers("", "Dlq-Origin", " orders\r\n", "DLQ-Origin-Position", "a:1", "Dlq-Reason", "missing-entity", "MT-Reason", "fault"),
			frameworks.Failure{Origin: &dlqv1.Origin{Address: "orders", Position: "a:1"}, Reason: dlqv1.Reason_REASON_MISSING_ENTITY, NativeReason: "missing-entity"}},
		{"words of the application's own", headers("dlq-", "reason", "fraud\xff", "attempts", "many", "error-message", strings.Repeat("€", 2000)),
			frameworks.Failure{NativeReason: "fraud\uFFFD", Error: &dlqv1.Error{Message: strings.Repeat("€", 1365)}}},
	},
}

func TestFrameworks(t *testing.T) {
	for framework, list := range examples {
		for _, e := range list {
			t.Run(framework+"/"+e.name, func(t *testing.T) {
				all := slices.Concat(kept[:4], e.headers, kept[4:])
				before := slices.Clone(all)
				got, ok := frameworks.Read(&dlqv1.Message{Headers: all})
				require.True(t, ok)
				e.want.Framework = framework
				assert.Empty(t, cmp.Diff(e.want, got, protocmp.Transform()))
				assert.Equal(t, kept, frameworks.Strip(all))
				assert.Equal(t, before, all, "Strip modified its argument")
			})
		}
	}
}

func TestOrdinaryMessageCostsNoAllocation(t *testing.T) {
	m := &dlqv1.Message{Headers: kept}
	var found bool
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		_, found = frameworks.Read(m)
		frameworks.Strip(kept)
	}))
	assert.False(t, found)
}

// FuzzRead gives one header of an example any value.
func FuzzRead(f *testing.F) {
	var all []example
	for _, list := range examples {
		all = append(all, list...)
	}
	slices.SortFunc(all, func(a, b example) int { return strings.Compare(a.name, b.name) })
	for i, e := range all {
		for j := range e.headers {
			f.Add(uint(i), uint(j), []byte("sb://h/%ff\xff\x00:"))
		}
	}
	f.Fuzz(func(t *testing.T, i, j uint, value []byte) {
		mutated := slices.Clone(all[i%uint(len(all))].headers)
		j %= uint(len(mutated))
		mutated[j] = envelope.NewHeader(mutated[j].GetName(), value)

		got, ok := frameworks.Read(&dlqv1.Message{Headers: mutated})
		require.True(t, ok)
		for _, s := range []string{
			got.NativeReason, got.Error.GetType(), got.Error.GetMessage(), got.Error.GetStack(),
			got.Origin.GetAddress(), got.Origin.GetConsumer(), got.Origin.GetPosition(),
		} {
			require.True(t, utf8.ValidString(s) && !strings.Contains(s, "\x00"), "%q", s)
		}
		require.GreaterOrEqual(t, got.Attempts, 0)
		require.GreaterOrEqual(t, got.Origin.GetPartition(), int32(0))
		require.NoError(t, timestamppb.New(got.LastTime).CheckValid())
		require.Empty(t, frameworks.Strip(mutated))
	})
}
