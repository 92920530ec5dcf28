package scenariobed

import (
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
	"github.com/dlq-gateway/dlq/tests/testbed/sqsbed"
)

// Broker is a running broker that middleware reads. Any number of tables can share one.
type Broker struct {
	harness drivertest.Harness
	// url is the program's BROKER_URL.
	url string
	// locksExpire says that middleware must renew its hold on a message.
	locksExpire bool
	newQueue    func(t *testing.T, lock time.Duration) drivertest.Queue
	// sendSample sends a message that uses all that the broker can carry. It returns a check of the letter.
	sendSample func(t *testing.T, queue drivertest.Queue, body string) (requireFaithful func(*dlqv1.Message))
}

// NATS gives programs a URL, and a source that is STREAM/CONSUMER.
func NATS(bed *natsbed.Bed) Broker {
	return Broker{
		harness: bed, url: bed.URL(), locksExpire: true,
		newQueue: func(t *testing.T, lock time.Duration) drivertest.Queue {
			return bed.NewSource(t, natsbed.Spec{Consumer: func(c *jetstream.ConsumerConfig) { c.AckWait = lock }})
		},
		sendSample: sampleWith(text("tag", "b"), text("tag", "a"), text("X-Tenant", "acmé")),
	}
}

// Kafka gives programs a list of brokers, and a source that is TOPIC/GROUP.
func Kafka(bed *kafkabed.Bed) Broker {
	return Broker{
		harness: bed, url: bed.Bootstrap(), newQueue: queuesOf(bed),
		sendSample: sampleWith(text("tag", "b"), text("tag", "a"), text("empty", ""), text("binary", "\xff\x00"), &dlqv1.Header{Name: "null"}),
	}
}

// SQS gives programs an endpoint in us-east-1 that takes any credentials, and a queue's name.
func SQS(bed *sqsbed.Bed) Broker {
	price := &dlqv1.Header{Name: "price", Value: &dlqv1.Header_Text{Text: "19.99"}, WireType: "Number.euro"}
	return Broker{
		harness: bed, url: *bed.Config.BaseEndpoint, locksExpire: true, newQueue: queuesOf(bed),
		sendSample: sampleWith(price, text("tenant", "acmé"), text("binary", "\xff\x00")),
	}
}

// RabbitMQ gives programs a URL and a queue's name.
func RabbitMQ(bed *rabbitmqbed.Bed) Broker {
	return Broker{harness: bed, url: bed.URL(), newQueue: queuesOf(bed), sendSample: amqpSample(bed)}
}

func queuesOf(harness drivertest.Harness) func(*testing.T, time.Duration) drivertest.Queue {
	return func(t *testing.T, _ time.Duration) drivertest.Queue { return harness.NewQueue(t) }
}

func text(name, value string) *dlqv1.Header { return envelope.NewHeader(name, []byte(value)) }

func sampleWith(headers ...*dlqv1.Header) func(*testing.T, drivertest.Queue, string) func(*dlqv1.Message) {
	return func(t *testing.T, queue drivertest.Queue, body string) func(*dlqv1.Message) {
		sent := &dlqv1.Message{
			IdValue: &dlqv1.Message_Id{Id: "e-1"}, KeyValue: &dlqv1.Message_Key{Key: "customer-7"},
			ContentType: "application/json", Body: &dlqv1.Message_Text{Text: body}, Headers: headers,
		}
		queue.Send(t, sent)
		return func(got *dlqv1.Message) {
			assert.Empty(t, drivertest.Diff(sent, got))
			// Diff also accepts these as headers, where a filter on the key would miss them.
			assert.Equal(t, sent.GetKey(), got.GetKey())
			assert.Equal(t, sent.GetContentType(), got.GetContentType())
			assert.NotEmpty(t, got.GetOrigin().GetPosition())
		}
	}
}

// amqpSample has only int64 and float64 numbers, since some clients do not tell a number's width.
func amqpSample(bed *rabbitmqbed.Bed) func(*testing.T, drivertest.Queue, string) func(*dlqv1.Message) {
	return func(t *testing.T, queue drivertest.Queue, body string) func(*dlqv1.Message) {
		at, name := time.Unix(1_700_000_000, 0), queue.Route().Source
		values := amqp.Table{
			"text": "acmé", "integer": int64(-5_000_000_000), "real": 1.5, "boolean": true, "void": nil,
			"bytes": []byte{0xff, 0}, "time": at, "decimal": amqp.Decimal{Scale: 2, Value: 1999},
		}
		sent := amqp.Publishing{
			Body: []byte(body), MessageId: "e-1", ContentType: "application/json", ContentEncoding: "utf-8", DeliveryMode: amqp.Transient,
			Priority: 3, CorrelationId: "c-1", ReplyTo: "answers", Expiration: "3600007", Timestamp: at, Type: "order", UserId: "guest", AppId: "shop",
			Headers: amqp.Table{"dlq-key": "customer-7", "list": []any{"a", int64(1), amqp.Table{"100% / é": values}}},
		}
		for name, value := range values {
			sent.Headers[name] = value
		}
		routing := wire.Routing{Exchange: name + ".events", Key: "order.created"}
		bed.Bind(t, name, routing.Exchange, "topic", "order.*")
		bed.PublishTo(t, routing.Exchange, routing.Key, sent)
		return func(got *dlqv1.Message) {
			resent, err := wire.Encode(got)
			require.NoError(t, err)
			for name := range resent.Headers {
				if strings.HasPrefix(name, "x-") { // The broker's counters.
					delete(resent.Headers, name)
				}
			}
			assert.Equal(t, sent, resent)
			gotRouting, _ := wire.RoutingOf(got)
			assert.Equal(t, routing, gotRouting)
			assert.Equal(t, "customer-7", got.GetKey())
			assert.Equal(t, name, got.GetOrigin().GetAddress())
		}
	}
}
