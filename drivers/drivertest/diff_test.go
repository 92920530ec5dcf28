package drivertest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func sample() *dlqv1.Message {
	return &dlqv1.Message{
		IdValue: &dlqv1.Message_Id{Id: "e-1"}, KeyValue: &dlqv1.Message_Key{Key: "k"}, Body: &dlqv1.Message_Text{},
		Headers: []*dlqv1.Header{
			envelope.NewHeader("a", []byte("1")), envelope.NewHeader("a", []byte("2")), envelope.NewHeader("b", []byte("3")),
		},
		Properties: &dlqv1.BrokerProperties{Data: []byte{1}},
	}
}

func add(m *dlqv1.Message, name, value string) {
	m.Headers = append(m.Headers, envelope.NewHeader(name, []byte(value)))
}

func TestDiff(t *testing.T) {
	for name, c := range map[string]struct {
		change   func(*dlqv1.Message)
		faithful bool
	}{
		"body as data":    {func(m *dlqv1.Message) { m.Body = &dlqv1.Message_Data{} }, true},
		"origin":          {func(m *dlqv1.Message) { m.Origin = &dlqv1.Origin{Address: "orders"} }, true},
		"dedup id":        {func(m *dlqv1.Message) { envelope.SetID(m, []byte("dlq1-x")); add(m, "dlq-message-id", "e-1") }, true},
		"key in a header": {func(m *dlqv1.Message) { m.KeyValue = nil; add(m, "dlq-key", "k") }, true},
		"broker's header": {func(m *dlqv1.Message) { add(m, "x-death", "") }, true},
		"order of names":  {func(m *dlqv1.Message) { m.Headers[1], m.Headers[2] = m.Headers[2], m.Headers[1] }, true},
		"order of values": {func(m *dlqv1.Message) { m.Headers[0], m.Headers[1] = m.Headers[1], m.Headers[0] }, false},
		"null body":       {func(m *dlqv1.Message) { m.Body = nil }, false},
		"lost id":         {func(m *dlqv1.Message) { envelope.SetID(m, []byte("dlq1-x")) }, false},
		"lost key":        {func(m *dlqv1.Message) { m.KeyValue = nil }, false},
		"extra header":    {func(m *dlqv1.Message) { add(m, "Nats-Rollup", "all") }, false},
		"header type":     {func(m *dlqv1.Message) { m.Headers[2].Value = &dlqv1.Header_Integer{Integer: 3} }, false},
		"properties":      {func(m *dlqv1.Message) { m.Properties.Data = nil }, false},
	} {
		got := sample()
		c.change(got)
		assert.Equal(t, c.faithful, drivertest.Diff(sample(), got) == "", name)
	}
}
