package natsbed

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"pgregory.net/rapid"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Messages implements drivertest.Harness.
func (b *Bed) Messages() *rapid.Generator[*dlqv1.Message] {
	// A header value is any bytes on one line, and clients trim it.
	value := rapid.Map(rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) })),
		func(s string) []byte {
			return []byte(strings.Trim(strings.NewReplacer("\r", "", "\n", "").Replace(s), " \t"))
		})
	name := rapid.OneOf(rapid.SampledFrom([]string{"tenant", "Tenant", "Nats-Service-Error"}), rapid.StringMatching(`app-[A-Za-z0-9_.-]{1,12}`))
	return rapid.Custom(func(t *rapid.T) *dlqv1.Message {
		m := &dlqv1.Message{ContentType: rapid.SampledFrom([]string{"", "application/json"}).Draw(t, "content type")}
		envelope.SetRawBody(m, append([]byte{}, rapid.SliceOf(rapid.Byte()).Draw(t, "body")...))
		if rapid.Bool().Draw(t, "has id") {
			envelope.SetID(m, append([]byte(uuid.NewString()), value.Draw(t, "id")...))
		}
		if rapid.Bool().Draw(t, "has key") {
			envelope.SetKey(m, value.Draw(t, "key"))
		}
		for _, name := range slices.Sorted(slices.Values(rapid.SliceOfN(name, 0, 6).Draw(t, "names"))) {
			m.Headers = append(m.Headers, envelope.NewHeader(name, value.Draw(t, "value")))
		}
		return m
	})
}

func toNative(subject string, m *dlqv1.Message) *nats.Msg {
	msg := &nats.Msg{Subject: subject, Header: nats.Header{}, Data: envelope.Body(m)}
	for _, header := range m.GetHeaders() {
		msg.Header.Add(envelope.Name(header), string(envelope.Value(header)))
	}
	if id := envelope.ID(m); id != nil {
		msg.Header.Set(jetstream.MsgIDHeader, string(id))
	}
	if key := envelope.Key(m); key != nil {
		msg.Header.Set("dlq-key", string(key))
	}
	if m.GetContentType() != "" {
		msg.Header.Set("Content-Type", m.GetContentType())
	}
	return msg
}

func fromNative(messages []jetstream.Msg) []*dlqv1.Message {
	converted := make([]*dlqv1.Message, len(messages))
	for i, msg := range messages {
		m, header := &dlqv1.Message{}, msg.Headers()
		envelope.SetBody(m, append([]byte{}, msg.Data()...))
		envelope.SetID(m, []byte(header.Get(jetstream.MsgIDHeader)))
		for _, name := range slices.Sorted(maps.Keys(header)) {
			for _, value := range header[name] {
				m.Headers = append(m.Headers, envelope.NewHeader(name, []byte(value)))
			}
		}
		converted[i] = m
	}
	return converted
}
