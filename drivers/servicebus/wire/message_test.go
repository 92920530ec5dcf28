package wire

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/go-amqp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// onWire returns the bytes that go-amqp writes for a value.
func onWire(t testing.TB, value any) []byte {
	section, err := (&amqp.Message{Value: value}).MarshalBinary()
	require.NoError(t, err)
	return section[len(valueSection):]
}

func TestPropertiesAreAStoredFormat(t *testing.T) {
	const golden = `{"body":{"sections":[1,2]},"key":"both","correlationId":"Uwc=","subject":"s","to":"t","replyTo":"r",` +
		`"replyToSessionId":"g","contentEncoding":"gzip","userId":"dQ==","creationMillis":1000,"groupSequence":3,"priority":9,` +
		`"annotations":"0QAAAAsAAAACsQAAAAFhQQ==","footer":"0QAAAAsAAAACsQAAAAFmQg=="}`
	want := &azservicebus.AMQPAnnotatedMessageProperties{
		MessageID: "id", CorrelationID: uint64(7), Subject: new("s"), To: new("t"), ReplyTo: new("r"), ReplyToGroupID: new("g"),
		ContentEncoding: new("gzip"), UserID: []byte("u"), CreationTime: new(time.UnixMilli(1000)), GroupSequence: new(uint32(3)), GroupID: new("k"),
	}
	sections := [][]byte{[]byte("a"), []byte("bc")}
	m := FromReceived(&azservicebus.ReceivedMessage{SessionID: new("k"), PartitionKey: new("k"), RawAMQPMessage: &azservicebus.AMQPAnnotatedMessage{
		Body:               azservicebus.AMQPAnnotatedMessageBody{Data: sections},
		Header:             &azservicebus.AMQPAnnotatedMessageHeader{Priority: 9, TTL: time.Second, DeliveryCount: 4},
		MessageAnnotations: map[any]any{"a": true, "x-opt-sequence-number": int64(1)},
		Footer:             map[any]any{"f": false},
		Properties:         want,
	}}, Entity{})
	assert.Equal(t, golden, string(m.GetProperties().GetData()))
	assert.Equal(t, uint32(1), m.GetProperties().GetVersion())

	native, err := ToAMQP(m)
	require.NoError(t, err)
	assert.Equal(t, onWire(t, uint64(7)), onWire(t, native.Properties.CorrelationID))
	native.Properties.CorrelationID = uint64(7)
	assert.Equal(t, want, native.Properties)
	assert.Equal(t, sections, native.Body.Data)
	assert.Equal(t, &azservicebus.AMQPAnnotatedMessageHeader{Priority: 9}, native.Header)
	assert.Len(t, native.MessageAnnotations, 2)
	assert.Equal(t, "k", native.MessageAnnotations[partitionKeyAnnotation])
}

func TestValueBodyIsAStoredFormat(t *testing.T) {
	payload, shape := flatten(azservicebus.AMQPAnnotatedMessageBody{Value: map[string]any{"b": []any{nil}, "a": int32(1)}})
	assert.Equal(t, "\xd1\x00\x00\x00\x1c\x00\x00\x00\x04"+"\xb1\x00\x00\x00\x01a\x54\x01"+"\xb1\x00\x00\x00\x01b\xd0\x00\x00\x00\x05\x00\x00\x00\x01\x40", string(payload))
	assert.Equal(t, "value", shape.Kind)
}

func TestDotNetPropertiesAreReadableAndKeepTheirSymbols(t *testing.T) {
	for _, c := range []struct {
		inner any
		want  *dlqv1.Header
	}{
		{"urn:a", &dlqv1.Header{WireType: wireURI, Value: &dlqv1.Header_Text{Text: "urn:a"}}},
		{int64(600_000_000), &dlqv1.Header{WireType: wireTimeSpan, Value: &dlqv1.Header_Integer{Integer: 600_000_000}}},
		{int64(621_355_968_000_000_001), &dlqv1.Header{WireType: wireDateTime, Value: &dlqv1.Header_Time{Time: &timestamppb.Timestamp{Nanos: 100}}}},
	} {
		sent := slices.Concat([]byte{codeDescribed, 0xa3, byte(len(c.want.WireType))}, []byte(c.want.WireType), encode(c.inner))
		value, err := decode(sent)
		require.NoError(t, err)
		header := toHeader("", value)
		assert.True(t, proto.Equal(c.want, header), "%v", header)
		value, err = fromHeader(header)
		require.NoError(t, err)
		assert.Equal(t, sent, onWire(t, value))
	}
}

func TestWireTypeThatDoesNotFitGivesWay(t *testing.T) {
	for header, want := range map[*dlqv1.Header]any{
		{WireType: "int8", Value: &dlqv1.Header_Integer{Integer: 300}}:     int64(300),
		{WireType: "uint8", Value: &dlqv1.Header_Unsigned{Unsigned: 300}}:  uint64(300),
		{WireType: "float32", Value: &dlqv1.Header_Real{Real: 0.1}}:        0.1,
		{WireType: "uuid", Value: &dlqv1.Header_Text{Text: "x"}}:           "x",
		{WireType: "Number.price", Value: &dlqv1.Header_Text{Text: "1.5"}}: "1.5",
	} {
		value, err := fromHeader(header)
		require.NoError(t, err)
		assert.Equal(t, want, value)
	}
}

func TestKeyThatCannotBeASessionIDTravelsInAHeader(t *testing.T) {
	for _, key := range []string{"", "\xff", strings.Repeat("k", 129)} {
		m := &dlqv1.Message{}
		envelope.SetKey(m, []byte(key))
		native, err := ToAMQP(m)
		require.NoError(t, err)
		assert.Nil(t, native.Properties.GroupID)
		back := FromReceived(&azservicebus.ReceivedMessage{RawAMQPMessage: native}, Entity{})
		assert.Equal(t, []byte(key), envelope.Key(back))
		assert.Empty(t, back.GetHeaders())
	}
}

func TestPartitionKeyDoesNotBecomeASession(t *testing.T) {
	native, err := ToAMQP(FromReceived(&azservicebus.ReceivedMessage{PartitionKey: new("k"), Body: []byte("a")}, Entity{}))
	require.NoError(t, err)
	assert.Nil(t, native.Properties.GroupID)
	assert.Equal(t, "k", native.MessageAnnotations[partitionKeyAnnotation])
}

func TestPatchedBodyBecomesOneSection(t *testing.T) {
	for _, sizes := range [][]int{{1, 1}, {2, 9}, {-1, 4}} {
		assert.Equal(t, [][]byte{[]byte("abc")}, split([]byte("abc"), sizes))
	}
}

func TestWhatCannotBeSentIsRefused(t *testing.T) {
	with := func(version uint32, properties string, body []byte) *dlqv1.Message {
		return &dlqv1.Message{Body: &dlqv1.Message_Data{Data: body}, Properties: &dlqv1.BrokerProperties{Driver: DriverName, Version: version, Data: []byte(properties)}}
	}
	for want, m := range map[string]*dlqv1.Message{
		"version 2":              with(2, `{}`, nil),
		"not in the form":        with(1, `{`, nil),
		"annotations":            with(1, `{"annotations":"QQ=="}`, nil),
		"correlation id":         with(1, `{"correlationId":"QUE="}`, nil),
		"was an AMQP value":      with(1, `{"body":{"kind":"value"}}`, []byte(`{"patched":true}`)),
		"at most 100 deep":       with(1, `{"body":{"kind":"value"}}`, make([]byte, 8<<20)),
		"not a list of sections": with(1, `{"body":{"kind":"sequence"}}`, []byte{0x41}),
		"name is not UTF-8":      {Headers: []*dlqv1.Header{envelope.NewHeader("\xff", nil)}},
		`header "h"`:             {Headers: []*dlqv1.Header{{Name: "h", WireType: wireAMQP, Value: &dlqv1.Header_Data{Data: []byte{0xa1}}}}},
	} {
		_, err := ToAMQP(m)
		assert.ErrorContains(t, err, want)
	}
}

// transferFrame frames part of a message on channel 1.
func transferFrame(more bool, payload []byte) []byte {
	body := slices.Concat(transferDescriptor, encode([]any{uint32(0), nil, nil, nil, nil, more}), payload)
	return slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(frameHeader+len(body))), []byte{2, 0, 0, 1}, body)
}

func TestShieldChangesOnlyTheStartOfAMessage(t *testing.T) {
	section := slices.Concat(propertiesDescriptor, encode(map[string]any{ReasonHeader: nil}))
	wrapped := slices.Concat(propertiesDescriptor, encode(map[string]any{shieldPrefix + ReasonHeader: []byte{codeNull}}))
	harmless := slices.Concat(propertiesDescriptor, encode(map[string]any{ReasonHeader: "text", "other": nil}))
	stream := func(start []byte) []byte {
		return slices.Concat(
			[]byte("AMQP\x00\x01\x00\x00"), []byte{0, 0, 0, 8, 2, 0, 0, 0},
			transferFrame(true, start), transferFrame(false, section), // a body that looks like properties
			transferFrame(false, harmless), transferFrame(false, start),
		)
	}
	got, err := io.ReadAll(Shield(iotest.OneByteReader(bytes.NewReader(stream(section)))))
	require.NoError(t, err)
	assert.Equal(t, stream(wrapped), got)
}

func FuzzShield(f *testing.F) {
	f.Add(slices.Concat(propertiesDescriptor, encode(map[string]any{ReasonHeader: 1, "c": opaque{0x73, 0, 0, 0, 'a'}})))
	f.Fuzz(func(t *testing.T, payload []byte) {
		_, _ = io.ReadAll(Shield(bytes.NewReader(payload)))
		once, err := io.ReadAll(Shield(bytes.NewReader(transferFrame(false, payload))))
		if err == nil {
			assert.Equal(t, len(once), int(binary.BigEndian.Uint32(once)))
			assert.True(t, bytes.Contains(once, []byte(shieldPrefix)) || bytes.HasSuffix(once, payload))
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add(encode(map[any]any{"a": []any{int8(1), []string{"x"}, []map[any]any{{"k": 1.5}}}, uint64(2): nil}))
	f.Add(encodeDescribed(wireURI, "urn:a"))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		if value, err := decode(encoded); err == nil {
			assert.True(t, wellFormed(encode(value)), "%x", encode(value))
		}
	})
}
