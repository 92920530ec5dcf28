package rabbitmqbed

import (
	"time"

	"github.com/google/uuid"
	amqp "github.com/rabbitmq/amqp091-go"
	"pgregory.net/rapid"

	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Messages implements drivertest.Harness.
func (b *Bed) Messages() *rapid.Generator[*dlqv1.Message] {
	return rapid.Map(Deliveries(), func(d amqp.Delivery) *dlqv1.Message {
		d.DeliveryMode = amqp.Persistent // as every replay is
		return wire.Decode(&d)
	})
}

// Deliveries generates native messages with every header type, and every
// property that the envelope gives back.
func Deliveries() *rapid.Generator[amqp.Delivery] {
	short := rapid.OneOf(rapid.Just(""), rapid.StringN(0, 12, 48), binaryString())
	return rapid.Custom(func(t *rapid.T) amqp.Delivery {
		d := amqp.Delivery{
			MessageId:       uuid.NewString() + short.Draw(t, "id"),
			Body:            []byte(rapid.OneOf(rapid.String(), binaryString()).Draw(t, "body")),
			Headers:         tables(2).Draw(t, "headers"),
			ContentType:     short.Draw(t, "content type"),
			ContentEncoding: short.Draw(t, "content encoding"),
			CorrelationId:   short.Draw(t, "correlation id"),
			ReplyTo:         short.Draw(t, "reply to"),
			Type:            short.Draw(t, "type"),
			AppId:           short.Draw(t, "app id"),
			DeliveryMode:    rapid.Uint8Range(0, 2).Draw(t, "delivery mode"),
			Priority:        rapid.Uint8().Draw(t, "priority"),
		}
		if rapid.Bool().Draw(t, "has timestamp") {
			d.Timestamp = times().Draw(t, "timestamp")
		}
		if rapid.Bool().Draw(t, "has key") {
			d.Headers["dlq-key"] = short.Draw(t, "key")
		}
		return d
	})
}

func binaryString() *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 24), func(data []byte) string { return string(data) })
}

// times covers producers that write milliseconds where seconds belong.
func times() *rapid.Generator[time.Time] {
	return rapid.Map(rapid.Int64Range(0, 2e12), func(seconds int64) time.Time { return time.Unix(seconds, 0) })
}

func tables(depth int) *rapid.Generator[amqp.Table] {
	names := rapid.OneOf(rapid.StringMatching(`h[a-z%/ .-]{0,8}`), rapid.Map(binaryString(), func(s string) string { return "h" + s }))
	return rapid.Map(rapid.MapOfN(names, fields(depth), 0, 6), func(m map[string]any) amqp.Table { return m })
}

func fields(depth int) *rapid.Generator[any] {
	kinds := []*rapid.Generator[any]{
		rapid.String().AsAny(), binaryString().AsAny(), rapid.SliceOf(rapid.Byte()).AsAny(),
		rapid.Bool().AsAny(), rapid.Just[any](nil), times().AsAny(), rapid.Make[amqp.Decimal]().AsAny(),
		rapid.Int8().AsAny(), rapid.Int16().AsAny(), rapid.Int32().AsAny(), rapid.Int64().AsAny(),
		rapid.Uint8().AsAny(), rapid.Uint16().AsAny(), rapid.Uint32().AsAny(),
		rapid.Float32().AsAny(), rapid.Float64().AsAny(),
	}
	if depth > 0 {
		kinds = append(kinds, tables(depth-1).AsAny(), rapid.SliceOfN(fields(depth-1), 0, 4).AsAny())
	}
	return rapid.OneOf(kinds...)
}
