package frameworks_test

import (
	"strings"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/frameworks"
)

const (
	rebusDetails = "5 unhandled exceptions: 3/1/2026 2:05:09 PM +01:00: Shop.NoDiscount: gone: 12\r\n   at Shop.Handle()"
	rebusBadJSON = "Caught exception: System.FormatException: Could not deserialize JSON text: '{'"
)

var failedAt = time.Date(2026, 3, 1, 14, 5, 9, 0, time.UTC)

// amqpHeaders converts a table as the RabbitMQ driver does.
func amqpHeaders(table amqp.Table) []*dlqv1.Header {
	return wire.Decode(&amqp.Delivery{Headers: table}).GetHeaders()
}

func from(address string) *dlqv1.Origin { return &dlqv1.Origin{Address: address} }

type example struct {
	name    string
	headers []*dlqv1.Header
	want    frameworks.Failure
	// stays is what a replay has in place of the headers.
	stays []*dlqv1.Header
}

var examples = map[string][]example{
	"kafka-connect": {
		{name: "a sink task fails", headers: headers("__connect.errors.", "topic", "orders", "partition", "3", "offset", "1234",
			"connector.name", "s3", "task.id", "0", "stage", "TASK_PUT", "class.name", "io.S3SinkTask",
			"exception.class.name", "io.Full", "exception.message", "no room", "exception.stacktrace", "io.Full: no room"),
			want: frameworks.Failure{Origin: at("orders", "connect-s3", 3, "1234"), Reason: handlerError, NativeReason: "TASK_PUT",
				Error: &dlqv1.Error{Type: "io.Full", Message: "no room", Stack: "io.Full: no room"}}},
		{name: "a converter fails with a null message",
			headers: append(headers("__connect.errors.", "stage", "VALUE_CONVERTER", "exception.class.name", "a.DataException"),
				&dlqv1.Header{Name: "__connect.errors.exception.message"}),
			want: frameworks.Failure{Reason: malformed, NativeReason: "VALUE_CONVERTER", Error: &dlqv1.Error{Type: "a.DataException"}}},
		{name: "a registry that is down is not the payload's fault",
			headers: headers("__connect.errors.", "stage", "KEY_CONVERTER", "exception.stacktrace", "Caused by: java.net.ConnectException"),
			want: frameworks.Failure{Reason: dlqv1.Reason_REASON_DEPENDENCY_UNAVAILABLE, NativeReason: "KEY_CONVERTER",
				Error: &dlqv1.Error{Stack: "Caused by: java.net.ConnectException"}}},
	},
	"kafka-streams": {
		{name: "deserialisation", headers: headers("__streams.errors.", "exception", "org.apache.kafka.common.errors.SerializationException",
			"message", "bad", "stacktrace", "trace", "topic", "orders", "partition", "0", "offset", "0"),
			want: frameworks.Failure{Origin: at("orders", "", 0, "0"), Reason: malformed,
				Error: &dlqv1.Error{Type: "org.apache.kafka.common.errors.SerializationException", Message: "bad", Stack: "trace"}}},
		{name: "a punctuator has no origin", headers: headers("__streams.errors.", "exception", "a.B", "topic", "", "partition", "-1", "offset", "-1"),
			want: frameworks.Failure{NotAMessage: true, Reason: handlerError, Error: &dlqv1.Error{Type: "a.B"}}},
		{name: "bakdata's names", headers: headers("__streams.errors.", "exception.class.name", "a.B", "exception.message", "m",
			"exception.stack_trace", "s", "description", "enrich", "topic", "orders", "partition", "99999999999"),
			want: frameworks.Failure{Origin: &dlqv1.Origin{Address: "orders"}, Reason: handlerError, NativeReason: "enrich",
				Error: &dlqv1.Error{Type: "a.B", Message: "m", Stack: "s"}}},
	},
	"spring-kafka": {
		{name: "the latest of two failures", headers: headers("kafka_dlt-",
			"original-topic", "old", "original-partition", be32(9), "original-offset", be64(9),
			"original-topic", "orders", "original-partition", be32(200), "original-offset", be64(1<<40),
			"original-timestamp", be64(1), "original-consumer-group", "billing",
			"exception-fqcn", wrapper, "exception-cause-fqcn", "shop.NoDiscount", "exception-message", "gone"),
			want: frameworks.Failure{Origin: at("orders", "billing", 200, "1099511627776"), Reason: handlerError,
				Error: &dlqv1.Error{Type: "shop.NoDiscount", Message: "gone"}}},
		{name: "numbers of the wrong width or sign are not guessed",
			headers: headers("kafka_", "dlt-original-topic", "orders", "dlt-original-partition", be32(-1), "dlt-original-offset", "1234", "deliveryAttempt", be32(10)),
			want:    frameworks.Failure{Origin: &dlqv1.Origin{Address: "orders"}, Reason: handlerError, Attempts: 10}},
		{name: "a key that cannot be decoded", headers: headers("kafka_dlt-", "key-exception-fqcn", "a.B", "key-exception-message", "bad key"),
			want: frameworks.Failure{Reason: malformed, Error: &dlqv1.Error{Type: "a.B", Message: "bad key"}}},
		{name: "after another framework", headers: headers("", "__connect.errors.topic", "older", "kafka_dlt-original-topic", "orders"),
			want: frameworks.Failure{Origin: &dlqv1.Origin{Address: "orders"}, Reason: handlerError}},
	},
	"spring-kafka-retry-topic": {
		{name: "retry topics", headers: headers("", "kafka_original-topic", "orders", "kafka_original-partition", be32(1), "kafka_original-offset", be64(7),
			"kafka_dlt-original-consumer-group", "billing", "retry_topic-attempts", be32(2), "retry_topic-attempts", be32(4),
			"retry_topic-backoff-timestamp", "\x01\x9b\x00\x00\x00\x00", "kafka_exception-fqcn", wrapper),
			want: frameworks.Failure{Origin: at("orders", "billing", 1, "7"), Reason: handlerError, Attempts: 3, Error: &dlqv1.Error{Type: wrapper}}},
		{name: "an old one-byte count", headers: headers("", "kafka_original-topic", "orders", "retry_topic-attempts", "\x03"),
			want: frameworks.Failure{Origin: &dlqv1.Origin{Address: "orders"}, Reason: handlerError, Attempts: 2}},
	},
	"spring-cloud-stream": {
		{name: "the Kafka binder", headers: headers("x-", "original-topic", "orders", "original-partition", be32(2), "original-offset", be64(5),
			"original-timestamp", be64(1), "original-timestamp-type", "CreateTime",
			"exception-fqcn", wrapper, "exception-message", "failed", "exception-stacktrace", causedStack),
			want: frameworks.Failure{Origin: at("orders", "", 2, "5"), Reason: handlerError,
				Error: &dlqv1.Error{Type: "shop.NoDiscount", Message: "failed", Stack: causedStack}}},
	},
	"spring-amqp": {
		{name: "an exchange does not name the queue", headers: headers("x-", "original-exchange", "shop", "original-routingKey", "created", "exception-stacktrace", causedStack),
			want: frameworks.Failure{Reason: handlerError, Error: &dlqv1.Error{Type: "shop.NoDiscount", Stack: causedStack}}},
		{name: "the default exchange does", headers: headers("x-", "original-exchange", "", "original-routingKey", "orders", "exception-message", "gone"),
			want: frameworks.Failure{Origin: &dlqv1.Origin{Address: "orders"}, Reason: handlerError, Error: &dlqv1.Error{Message: "gone"}}},
		{name: "but not for a replay that fails again",
			headers: headers("", "dlq-origin-exchange", "shop", "x-original-exchange", "", "x-original-routingKey", "created"),
			want:    frameworks.Failure{Reason: handlerError}, stays: headers("", "dlq-origin-exchange", "shop")},
		{name: "after manual retries", headers: headers("", "retry-count", "3", "x-exception-message", "gone"),
			want: frameworks.Failure{Reason: handlerError, Attempts: 4, Error: &dlqv1.Error{Message: "gone"}}},
	},
	"spring-amqp-retry-count": {
		{name: "rejected after manual retries", headers: amqpHeaders(amqp.Table{"retry-count": int64(3)}), want: frameworks.Failure{Attempts: 4}},
	},
	"smallrye": {
		{name: "a nack", headers: headers("dead-letter-", "exception-class-name", "a.B", "reason", "gone", "cause", "c", "topic", "orders", "partition", "2", "offset", "5"),
			want: frameworks.Failure{Origin: at("orders", "", 2, "5"), Reason: handlerError, Error: &dlqv1.Error{Type: "a.B", Message: "gone"}}},
		{name: "after retry topics", headers: headers("delayed-retry-", "count", "2", "exception-class-name", "a.B", "topic", "orders_retry_4000", "partition", "2", "offset", "5"),
			want: frameworks.Failure{Origin: at("orders", "", 2, ""), Reason: handlerError, Attempts: 3, Error: &dlqv1.Error{Type: "a.B"}}},
		{name: "a deserialiser fails", headers: headers("deserialization-failure-", "deserializer", "a.D", "topic", "orders", "reason", "bad", "data", "{"),
			want: frameworks.Failure{Origin: from("orders"), Reason: malformed, Error: &dlqv1.Error{Message: "bad"}}},
	},
	"masstransit": {
		{name: "bad JSON", headers: headers("MT-", "Reason", "fault", "Fault-ExceptionType", "System.Text.Json.JsonReaderException"),
			want: frameworks.Failure{Reason: malformed, NativeReason: "fault", Attempts: 1, Error: &dlqv1.Error{Type: "System.Text.Json.JsonReaderException"}}},
		{name: "JSON of the wrong type", headers: headers("MT-Fault-", "ExceptionType", "System.FormatException", "StackTrace", "   at System.Text.Json.Utf8JsonReader.GetInt32()"),
			want: frameworks.Failure{Reason: malformed, Attempts: 1, Error: &dlqv1.Error{Type: "System.FormatException", Stack: "at System.Text.Json.Utf8JsonReader.GetInt32()"}}},
		{name: "bad JSON on SQS", headers: headers("MT-Fault-", "InputAddress", "amazonsqs://eu-west-1/orders", "Message", "'x' is invalid. LineNumber: 0 | BytePositionInLine: 1."),
			want: frameworks.Failure{Origin: from("orders"), Reason: malformed, Attempts: 1, Error: &dlqv1.Error{Message: "'x' is invalid. LineNumber: 0 | BytePositionInLine: 1."}}},
		{name: "a consumer's own bad JSON", headers: headers("MT-Fault-", "ExceptionType", "Newtonsoft.Json.JsonReaderException", "ConsumerType", "Shop.Billing"),
			want: frameworks.Failure{Reason: handlerError, Attempts: 1, Error: &dlqv1.Error{Type: "Newtonsoft.Json.JsonReaderException"}}},
		{name: "a fault", headers: append(headers("MT-", "Reason", "fault", "Fault-ExceptionType", "System.Exception", "Fault-Message", "boom",
			"Fault-Timestamp", "2026-09-26T18:02:03.5080760Z", "Fault-InputAddress", "rabbitmq://host/vhost/orders?bind=true",
			"Redelivery-Count", "3", "Host-MachineName", "web1"),
			&dlqv1.Header{Name: "MT-Fault-RetryCount", Value: &dlqv1.Header_Integer{Integer: 2}}),
			want: frameworks.Failure{Origin: &dlqv1.Origin{Address: "orders"}, Reason: handlerError, NativeReason: "fault", Attempts: 6,
				Error: &dlqv1.Error{Type: "System.Exception", Message: "boom"}, LastTime: time.Date(2026, 9, 26, 18, 2, 3, 508076000, time.UTC)}},
		{name: "a subscription, with no retry", headers: headers("MT-", "Reason", "fault", "Fault-InputAddress", "sb://ns/shop/events/Subscriptions/billing"),
			want: frameworks.Failure{Origin: &dlqv1.Origin{Address: "shop/events", Consumer: "billing"}, Reason: handlerError, NativeReason: "fault", Attempts: 1}},
		{name: "skipped", headers: headers("MT-", "Reason", "dead-letter"), want: frameworks.Failure{Reason: dlqv1.Reason_REASON_UNROUTABLE, NativeReason: "dead-letter"}},
	},
	"nservicebus": {
		{name: "the error queue", headers: headers("NServiceBus.", "FailedQ", "Sales", "TimeOfFailure", "2026-03-01 14:05:09:123456 Z", "ProcessingMachine", "web1",
			"ExceptionInfo.ExceptionType", "NServiceBus.MessageDeserializationException", "ExceptionInfo.Message", "bad", "ExceptionInfo.Data.Handler", "H"),
			want: frameworks.Failure{Origin: &dlqv1.Origin{Address: "Sales"}, Reason: malformed, LastTime: time.Date(2026, 3, 1, 14, 5, 9, 123456000, time.UTC),
				Error: &dlqv1.Error{Type: "NServiceBus.MessageDeserializationException", Message: "bad"}}},
	},
	"rebus": {
		{name: "five attempts", headers: headers("rbs2-", "source-queue", "b", "delivery-count", "6", "error-details", rebusDetails),
			want: frameworks.Failure{Origin: from("b"), Reason: handlerError, Attempts: 5, Error: &dlqv1.Error{Type: "Shop.NoDiscount", Message: "gone: 12", Stack: rebusDetails}}},
		{name: "bad JSON, forwarded", headers: headers("rbs2-", "error-details", rebusBadJSON),
			want: frameworks.Failure{Reason: malformed, Error: &dlqv1.Error{Type: "System.FormatException", Message: "Could not deserialize JSON text: '{'", Stack: rebusBadJSON}}},
	},
	"wolverine": {
		{name: "a subscription", headers: headers("", "exception-type", "Shop.E", "exception-message", "m", "exception-stack", "s", "attempts", "3",
			"failed-at", "1772373909000", "original-destination", "asb://topic/shop%2Fevents/billing", "deliver-by", "2026"),
			want: frameworks.Failure{Origin: &dlqv1.Origin{Address: "shop/events", Consumer: "billing"}, Reason: handlerError, Attempts: 3, LastTime: failedAt,
				Error: &dlqv1.Error{Type: "Shop.E", Message: "m", Stack: "s"}}},
		{name: "after Kafka retry topics", headers: headers("", "exception-type", "E", "failed-at", "", "original-destination", "kafka://topic/orders.retry",
			"original-partition", "1", "original-offset", "2", "wolverine-kafka-retry-source", "orders"),
			want: frameworks.Failure{Origin: from("orders"), Reason: handlerError, Error: &dlqv1.Error{Type: "E"}}},
	},
	"brighter": {
		{name: "an unacceptable message", headers: headers("", "OriginalTopic", "orders", "OriginalType", "MT_EVENT", "HandledCount", "3",
			"RejectionTimestamp", "2026-03-01T14:05:09.0000000+00:00", "RejectionReason", "Unacceptable", "RejectionMessage", "bad"),
			want: frameworks.Failure{Origin: from("orders"), Reason: malformed, NativeReason: "Unacceptable", LastTime: failedAt, Error: &dlqv1.Error{Message: "bad"}}},
	},
	"brighter-handled-count": {
		{name: "rejected on RabbitMQ", headers: headers("", "HandledCount", "3", "MessageType", "MT_EVENT"), stays: headers("", "MessageType", "MT_EVENT")},
	},
	"silverback": {
		{name: "the move policy", headers: headers("x-", "failure-reason", "Shop.E in Shop", "failed-attempts", "2", "source-topic", "orders",
			"source-consumer-group-id", "billing", "source-partition", "1", "source-offset", "9"),
			want: frameworks.Failure{Origin: at("orders", "billing", 1, "9"), Reason: handlerError, Attempts: 2, Error: &dlqv1.Error{Type: "Shop.E", Message: "Shop.E in Shop"}}},
	},
	"rascal": {
		{name: "immediateNack, encrypted", headers: amqpHeaders(amqp.Table{"rascal": amqp.Table{
			"originalQueue": "shop.orders", "encryption": amqp.Table{"iv": []byte{1}, "n": int8(2)},
			"error": amqp.Table{"message": "gone", "code": int16(404)}, "recovery": amqp.Table{"shop.orders": amqp.Table{"immediateNack": true}}}}),
			want:  frameworks.Failure{Origin: from("shop.orders"), Reason: handlerError, WrittenOnRetry: true, Error: &dlqv1.Error{Type: "404", Message: "gone"}},
			stays: amqpHeaders(amqp.Table{"rascal": amqp.Table{"originalQueue": "shop.orders", "encryption": amqp.Table{"iv": []byte{1}, "n": int8(2)}}})},
		{name: "republished twice", headers: amqpHeaders(amqp.Table{"rascal": amqp.Table{"recovery": amqp.Table{"a.b": amqp.Table{"republished": int8(2)}}}}),
			want: frameworks.Failure{Reason: handlerError, WrittenOnRetry: true, Attempts: 3}, stays: amqpHeaders(amqp.Table{"rascal": amqp.Table{}})},
	},
	"moleculer-channels": {
		{name: "on Kafka", headers: headers("x-", "original-channel", "orders", "original-group", "billing", "original-partition", "1", "redelivered-count", "2",
			"error-name", "Error", "error-message", "gone", "error-stack", "YXQgeA==", "error-timestamp", "1772373909000"),
			want: frameworks.Failure{Origin: at("orders", "", 1, ""), Reason: handlerError, LastTime: failedAt, Error: &dlqv1.Error{Type: "Error", Message: "gone", Stack: "at x"}}},
	},
	"celery": {
		{name: "rejected after two retries", headers: amqpHeaders(amqp.Table{"lang": "py", "task": "ship", "retries": int32(2), "expires": "2026-03-01T14:05:09"}),
			want: frameworks.Failure{Attempts: 3}, stays: headers("", "lang", "py", "task", "ship")},
	},
	"symfony-messenger": {
		{name: "the failure transport", headers: headers(`X-Message-Stamp-Symfony\Component\Messenger\Stamp\`,
			"ErrorDetailsStamp", `[{"exceptionClass":"Old"},{"exceptionClass":"App\\E","exceptionMessage":"gone","flattenException":{"trace_as_string":"#0"}}]`,
			"RedeliveryStamp", `[{"retryCount":1},{"retryCount":2},{"retryCount":0}]`, "SentToFailureTransportStamp", `[{"originalReceiverName":"async"}]`),
			want: frameworks.Failure{Origin: from("async"), Reason: handlerError, Attempts: 3, Error: &dlqv1.Error{Type: `App\E`, Message: "gone", Stack: "#0"}}},
	},
	"laravel-rabbitmq": {
		{name: "released twice", headers: amqpHeaders(amqp.Table{"laravel": amqp.Table{"attempts": int32(2)}}),
			want: frameworks.Failure{Attempts: 3}, stays: amqpHeaders(amqp.Table{"laravel": amqp.Table{}})},
	},
	"laravel-kafka": {
		{name: "a handler throws", headers: headers("kafka_throwable_", "class_name", "E", "message", "gone", "code", "0"),
			want: frameworks.Failure{Reason: handlerError, Error: &dlqv1.Error{Type: "E", Message: "gone"}}},
	},
	"karafka": {
		{name: "the enhanced queue", headers: headers("source_", "topic", "orders", "partition", "1", "offset", "9", "consumer_group", "app", "attempts", "3", "trace_id", "t"),
			want: frameworks.Failure{Origin: at("orders", "app", 1, "9"), Reason: handlerError, Attempts: 3}},
	},
	"sneakers": {
		{name: "Maxretry", headers: headers("", "retry_info", `{"error":"gone","num_attempts":6,"failed_at":"2026-03-01T15:05:09+01:00","error_class":"E","backtrace":["a","b"]}`),
			want: frameworks.Failure{Reason: handlerError, Attempts: 6, LastTime: failedAt, Error: &dlqv1.Error{Type: "E", Message: "gone", Stack: "a\nb"}}},
	},
	"watermill": {
		{name: "the poison queue", headers: headers("", "reason_poisoned", "gone", "topic_poisoned", "orders", "handler_poisoned", "bill", "_watermill_delayed_for", "8s"),
			want: frameworks.Failure{Origin: from("orders"), Reason: handlerError, NativeReason: "bill", Error: &dlqv1.Error{Message: "gone"}}},
	},
	"dlq": {
		{name: "every header", headers: headers("dlq-", "origin", "orders", "origin-position", "3:1187", "reason", "REASON_TIMEOUT",
			"error-type", "Slow", "error-message", "took 9s", "attempts", "4"),
			want: frameworks.Failure{Origin: at("orders", "", 3, "1187"), Reason: dlqv1.Reason_REASON_TIMEOUT, NativeReason: "REASON_TIMEOUT",
				Error: &dlqv1.Error{Type: "Slow", Message: "took 9s"}, Attempts: 4}},
		{name: "as people type them, and before a framework's", headers: headers("", "Dlq-Origin", " orders\r\n", "DLQ-Origin-Position", "a:1", "Dlq-Reason", "missing-entity", "MT-Reason", "fault"),
			want: frameworks.Failure{Origin: &dlqv1.Origin{Address: "orders", Position: "a:1"}, Reason: dlqv1.Reason_REASON_MISSING_ENTITY, NativeReason: "missing-entity"}},
		{name: "words of the application's own", headers: headers("dlq-", "reason", "fraud\xff", "attempts", "many", "error-message", strings.Repeat("€", 2000)),
			want: frameworks.Failure{NativeReason: "fraud\uFFFD", Error: &dlqv1.Error{Message: strings.Repeat("€", 1365)}}},
	},
}
