package sqsbed

import (
	"maps"
	"slices"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Messages implements drivertest.Harness. SQS has no binary, empty or null
// bodies. Six headers leave room for the key, the content type and both stamps.
func (b *Bed) Messages() *rapid.Generator[*dlqv1.Message] {
	text := rapid.StringMatching(`[\t\n\r -\x{D7FF}\x{E000}-\x{FFFD}\x{10000}-\x{10FFFF}]{1,40}`)
	data := rapid.SliceOfN(rapid.Byte(), 1, 24)
	header := rapid.Custom(func(t *rapid.T) *dlqv1.Header {
		wireType := rapid.SampledFrom([]string{"", "String.label", "Number", "Number.price", "Binary", "Binary.png"}).Draw(t, "type")
		h := &dlqv1.Header{WireType: wireType}
		switch wireType {
		case "Binary":
			h.WireType = ""
			fallthrough
		case "Binary.png":
			h.Value = &dlqv1.Header_Data{Data: data.Draw(t, "data")}
		case "Number", "Number.price":
			h.Value = &dlqv1.Header_Text{Text: rapid.StringMatching(`-?[1-9][0-9]{0,30}(\.[0-9]{0,5}[1-9])?`).Draw(t, "number")}
		default:
			h.Value = &dlqv1.Header_Text{Text: text.Draw(t, "text")}
		}
		return h
	})
	return rapid.Custom(func(t *rapid.T) *dlqv1.Message {
		m := &dlqv1.Message{
			Body:        &dlqv1.Message_Text{Text: text.Draw(t, "body")},
			ContentType: rapid.SampledFrom([]string{"", "application/json"}).Draw(t, "content type"),
		}
		envelope.SetID(m, append([]byte(uuid.NewString()), data.Draw(t, "id")...))
		if rapid.Bool().Draw(t, "has key") {
			envelope.SetKey(m, rapid.OneOf(rapid.SliceOfBytesMatching(`[a-z]{1,8}`), data).Draw(t, "key"))
		}
		headers := rapid.MapOfN(rapid.StringMatching(`h[\w-]{0,6}(\.[\w-]{1,4})?`), header, 0, 6).Draw(t, "headers")
		for _, name := range slices.Sorted(maps.Keys(headers)) {
			headers[name].Name = name
			m.Headers = append(m.Headers, headers[name])
		}
		return m
	})
}
