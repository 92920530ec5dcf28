package servicebusbed

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/go-amqp"
	"pgregory.net/rapid"

	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

var (
	generatedIDs atomic.Int64

	anyBytes = rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 300), func(b []byte) []byte { return append([]byte{}, b...) })
	anyWord  = rapid.StringMatching(`[a-z][a-z0-9]{0,11}`)
	anyValue = rapid.OneOf(
		rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.String().AsAny(), anyBytes.AsAny(),
		rapid.Int8().AsAny(), rapid.Int16().AsAny(), rapid.Int32().AsAny(), rapid.Int64().AsAny(),
		rapid.Uint8().AsAny(), rapid.Uint16().AsAny(), rapid.Uint32().AsAny(), rapid.Uint64().AsAny(),
		rapid.Float32().AsAny(), rapid.Float64().AsAny(),
		rapid.Map(rapid.Int64Range(0, 4e12), time.UnixMilli).AsAny(),
		rapid.Map(rapid.SliceOfN(rapid.Byte(), 16, 16), func(b []byte) amqp.UUID { return amqp.UUID(b) }).AsAny(),
	)
)

// Messages generates every kind of body and property type, with and without keys.
func (b *Bed) Messages() *rapid.Generator[*dlqv1.Message] {
	return rapid.Custom(func(t *rapid.T) *dlqv1.Message {
		properties := &azservicebus.AMQPAnnotatedMessageProperties{
			MessageID:     fmt.Sprint("generated-", generatedIDs.Add(1)),
			CorrelationID: rapid.SampledFrom([]any{nil, "order-7", uint64(7), amqp.UUID{7}}).Draw(t, "correlation id"),
			Subject:       rapid.Ptr(anyWord, true).Draw(t, "subject"),
			ReplyTo:       rapid.Ptr(anyWord, true).Draw(t, "reply to"),
		}
		return wire.FromReceived(&azservicebus.ReceivedMessage{
			SessionID:   rapid.Ptr(anyWord, true).Draw(t, "session"),
			ContentType: rapid.Ptr(rapid.Just("application/json"), true).Draw(t, "content type"),
			RawAMQPMessage: &azservicebus.AMQPAnnotatedMessage{
				Properties:            properties,
				ApplicationProperties: rapid.MapOfN(anyWord, anyValue, 0, 12).Draw(t, "properties"),
				Body:                  drawBody(t),
			},
		}, wire.Entity{})
	})
}

func drawBody(t *rapid.T) (body azservicebus.AMQPAnnotatedMessageBody) {
	switch rapid.SampledFrom([]string{"data", "value", "map", "sequence", "null"}).Draw(t, "kind") {
	case "data":
		body.Data = rapid.SliceOfN(anyBytes, 1, 3).Draw(t, "sections")
	case "value":
		body.Value = anyValue.Draw(t, "value")
	case "map":
		body.Value = rapid.MapOfN(anyWord, anyValue, 1, 5).Draw(t, "map")
	case "sequence":
		body.Sequence = rapid.SliceOfN(rapid.SliceOfN(anyValue, 1, 3), 1, 3).Draw(t, "sequence")
	}
	return body
}
