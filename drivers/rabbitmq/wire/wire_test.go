package wire_test

import (
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
)

func textHeader(name, wireType, text string) *dlqv1.Header {
	return &dlqv1.Header{Name: name, WireType: wireType, Value: &dlqv1.Header_Text{Text: text}}
}

func TestStoredForm(t *testing.T) {
	got := wire.Decode(&amqp.Delivery{
		DeliveryMode: 1, Priority: 5, Timestamp: time.Unix(300, 0), ContentEncoding: "e", CorrelationId: "c", ReplyTo: "r",
		Expiration: "9", Type: "t", UserId: "u", AppId: "a", ContentType: "\xff",
		Headers: amqp.Table{
			"dlq-key": "k",
			"price":   amqp.Decimal{Scale: 2, Value: 1999},
			"list":    []any{"a", int64(1), true, nil, int32(5), []byte{0, 1}, "\xff", time.Unix(7, 0), 0.5, amqp.Table{"a b": uint8(1)}},
		},
	})
	assert.Empty(t, cmp.Diff(&dlqv1.Message{
		KeyValue: &dlqv1.Message_Key{Key: "k"},
		Body:     &dlqv1.Message_Data{Data: []byte{}},
		Headers: []*dlqv1.Header{
			textHeader("list", "array", `["a",1,true,null,{"int32":"5"},{"bytes":"AAE="},{"string":"/w=="},{"timestamp":"7"},`+
				`{"float64":"0.5"},{"table":{"a%20b":{"uint8":"1"}}}]`),
			textHeader("price", "decimal", "1999e-2"),
		},
		Properties: &dlqv1.BrokerProperties{Driver: "rabbitmq", Version: 1,
			Data: []byte("\x08\x01\x10\x05\x18\xac\x02\x22\x01e\x2a\x01c\x32\x01r\x3a\x019\x42\x01t\x4a\x01u\x52\x01a\x5a\x01\xff")},
	}, got, protocmp.Transform()))
}

func TestNativeMessagesSurviveStorage(t *testing.T) {
	for seed := range 300 {
		d := rabbitmqbed.Deliveries().Example(seed)
		stored, err := proto.Marshal(wire.Decode(&d))
		require.NoError(t, err)
		var message dlqv1.Message
		require.NoError(t, proto.Unmarshal(stored, &message))
		got, err := wire.Encode(&message)
		require.NoError(t, err)
		require.Empty(t, cmp.Diff(amqp.Publishing{
			Headers: d.Headers, Body: d.Body, ContentType: d.ContentType, ContentEncoding: d.ContentEncoding,
			DeliveryMode: d.DeliveryMode, Priority: d.Priority, CorrelationId: d.CorrelationId, ReplyTo: d.ReplyTo,
			MessageId: d.MessageId, Timestamp: d.Timestamp, Type: d.Type, AppId: d.AppId,
		}, got, cmpopts.EquateEmpty()), "seed %d", seed)
	}
}

func TestForeignHeadersTakeNaturalTypes(t *testing.T) {
	got, err := wire.Encode(&dlqv1.Message{Headers: []*dlqv1.Header{
		textHeader("label", "Number.price", "1.50"),
		textHeader("broken", "table", "{"),
		{Name: "wide", WireType: "int8", Value: &dlqv1.Header_Integer{Integer: 300}},
		{Name: "huge", Value: &dlqv1.Header_Unsigned{Unsigned: math.MaxUint64}},
		envelope.NewHeader("hop", []byte("a")), envelope.NewHeader("hop", nil), envelope.NewHeader("hop", []byte{0xff}),
	}})
	require.NoError(t, err)
	assert.Equal(t, amqp.Publishing{DeliveryMode: amqp.Persistent, Headers: amqp.Table{
		"label": "1.50", "broken": "{", "wide": int64(300), "huge": "18446744073709551615", "hop": []any{"a", nil, []byte{0xff}},
	}}, got)
}

func TestParseTable(t *testing.T) {
	assert.Equal(t, amqp.Table{"n": int64(-1)}, wire.ParseTable([]byte("\x01nL\xff\xff\xff\xff\xff\xff\xff\xff")))
	for _, damaged := range []string{"\x01n?", "\x01nS\xff\xff\xff\xff", "\x05n", "\x01nA\x00\x00\x00\x01I"} {
		assert.Equal(t, amqp.Table{wire.UnreadableHeader: []byte(damaged)}, wire.ParseTable([]byte(damaged)))
	}
}

// settles checks that a message is stored in a form that a second trip keeps.
func settles(t *testing.T, headers amqp.Table) {
	first := wire.Decode(&amqp.Delivery{Headers: headers})
	_, err := proto.Marshal(first)
	require.NoError(t, err)
	encoded, err := wire.Encode(first)
	require.NoError(t, err)
	require.NoError(t, encoded.Headers.Validate())
	require.True(t, proto.Equal(first, wire.Decode(&amqp.Delivery{Headers: encoded.Headers})), "%v", first)
}

func FuzzParseTable(f *testing.F) {
	f.Add([]byte("\x01aA\x00\x00\x00\x0cF\x00\x00\x00\x07\x01bI\x00\x00\x00\x01\x01cS\x00\x00\x00\x01x"))
	f.Fuzz(func(t *testing.T, data []byte) { settles(t, wire.ParseTable(data)) })
}

func FuzzEncode(f *testing.F) {
	f.Add("array", `[{"table":{"a":{"decimal":"1e-2"}}},{"bytes":"AA=="}]`, []byte("\x08\x01\x22\x01e"))
	f.Fuzz(func(t *testing.T, wireType, text string, properties []byte) {
		encoded, err := wire.Encode(&dlqv1.Message{
			Headers:    []*dlqv1.Header{textHeader("h", wireType, text)},
			Properties: &dlqv1.BrokerProperties{Driver: "rabbitmq", Version: 1, Data: properties},
		})
		if err == nil {
			settles(t, encoded.Headers)
		}
	})
}
