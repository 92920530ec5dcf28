package wire_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/sqs/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func message(body string, headers ...*dlqv1.Header) *dlqv1.Message {
	return &dlqv1.Message{Body: &dlqv1.Message_Data{Data: []byte(body)}, Headers: headers}
}

func header(name string) *dlqv1.Header { return envelope.NewHeader(name, []byte("v")) }

func TestStoredProperties(t *testing.T) {
	m := wire.Decode(&types.Message{
		Body: aws.String("a"), Attributes: map[string]string{"AWSTraceHeader": "Root=1", "MessageGroupId": "tenant"},
	}, []string{"ErrorCode"})
	assert.Equal(t, "sqs", m.GetProperties().GetDriver())
	assert.EqualValues(t, 1, m.GetProperties().GetVersion())
	assert.Equal(t, `{"trace":"Root=1","group":true,"failure":["ErrorCode"]}`, string(m.GetProperties().GetData()))

	entry, err := wire.Encode(drivers.Outgoing{Message: m}, false, wire.MaxBytes)
	require.NoError(t, err)
	assert.Equal(t, "tenant", *entry.MessageGroupId, "a standard queue's fair-queue group is kept")
	assert.Empty(t, entry.MessageAttributes)
}

func TestRefusals(t *testing.T) {
	var eleven []*dlqv1.Header
	for i := range 11 {
		eleven = append(eleven, header(fmt.Sprint("h", i)))
	}
	withProperties := func(version uint32, data string) *dlqv1.Message {
		m := message("a")
		m.Properties = &dlqv1.BrokerProperties{Driver: "sqs", Version: version, Data: []byte(data)}
		return m
	}
	for want, messages := range map[string][]*dlqv1.Message{
		"takes only a body":   {{}, message(""), message("\xff"), message("a\x00"), message("\uFFFE")},
		"an attribute named":  {message("a", header("aws.x")), message("a", header("a..b")), message("a", header("a b")), message("a", header("\xff"))},
		"is repeated":         {message("a", header("h"), header("h"))},
		"is empty":            {message("a", envelope.NewHeader("h", nil)), message("a", envelope.NewHeader("h", []byte{}))},
		"needs 11 attributes": {message("a", eleven...)},
		"has 1025 bytes":      {message(strings.Repeat("x", 1025)), message(strings.Repeat("x", 1017), header("h"))},
		"have version 2":      {withProperties(2, "{}")},
		"are damaged":         {withProperties(1, "{")},
	} {
		for _, m := range messages {
			_, err := wire.Encode(drivers.Outgoing{Message: m}, false, 1024)
			assert.ErrorContains(t, err, want)
		}
	}
}

func TestForeignHeadersTakeNaturalTypes(t *testing.T) {
	for want, headers := range map[string][]*dlqv1.Header{
		"Number": {{WireType: "int16", Value: &dlqv1.Header_Integer{Integer: 5}}, {Value: &dlqv1.Header_Real{Real: 0.5}}},
		"String": {{Value: &dlqv1.Header_Boolean{}}, {Value: &dlqv1.Header_Real{Real: math.NaN()}}},
		"Binary": {{Value: &dlqv1.Header_Text{Text: "\x01"}}, {WireType: "String", Value: &dlqv1.Header_Data{Data: []byte{0xff}}}},
	} {
		for _, h := range headers {
			h.Name = "h"
			entry, err := wire.Encode(drivers.Outgoing{Message: message("a", h)}, false, wire.MaxBytes)
			require.NoError(t, err)
			assert.Equal(t, want, *entry.MessageAttributes["h"].DataType, "%v", h)
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("body", []byte("a key"), []byte{0xff}, []byte("value"), true)
	f.Add("body", []byte("dlq-no-key"), []byte("id"), []byte{0}, true)
	f.Fuzz(func(t *testing.T, body string, key, id, value []byte, fifo bool) {
		sent := message(body, envelope.NewHeader("h", value))
		envelope.SetKey(sent, key)
		envelope.SetID(sent, id)
		entry, err := wire.Encode(drivers.Outgoing{Message: sent}, fifo, wire.MaxBytes)
		if err != nil {
			return
		}
		got := wire.Decode(&types.Message{
			Body: entry.MessageBody, MessageAttributes: entry.MessageAttributes,
			Attributes: map[string]string{"MessageGroupId": aws.ToString(entry.MessageGroupId)},
		}, nil)
		assert.Equal(t, body, got.GetText())
		assert.Equal(t, string(key), string(envelope.Key(got)))
		assert.Equal(t, string(id), string(envelope.ID(got)))
		assert.Equal(t, value, envelope.Value(envelope.Find(got, "h")))
	})
}
