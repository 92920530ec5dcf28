package layers

import (
	"maps"
	"slices"
	"strings"

	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	// packedHeaders is the SQS attribute in which NServiceBus can keep all of its headers.
	packedHeaders = "NServiceBus.AmazonSQS.Headers"
	// truncatedHeader is EventBridge Scheduler's mark on an event that it cut short.
	truncatedHeader = "IS_PAYLOAD_TRUNCATED"
	// emptyBody stands for no body in NServiceBus, since SQS does not take an empty one.
	emptyBody = "empty message"
)

// openByHeaders opens the envelopes that only a header shows.
func (o *opener) openByHeaders() *Layer {
	for _, header := range o.headers {
		switch header.GetName() {
		case truncatedHeader:
			if strings.EqualFold(string(envelope.Value(header)), "true") {
				return &Layer{Kind: TruncatedEvent, Inner: o.body}
			}
		case packedHeaders:
			if headers := parseObject(envelope.Value(header)); headers != nil && o.depth == 0 {
				return openPacked(o.body, headers)
			}
		case "S3BodyKey":
			if o.depth > 0 && header.GetText() != "" {
				return &Layer{Kind: S3Pointer, Inner: o.body}
			}
		}
	}
	return nil
}

// openPacked opens an NServiceBus message whose headers are in one attribute. Its body
// is base64 if SQS could not take it as it was, and nothing says which it is.
func openPacked(body []byte, headers object) *Layer {
	layer := &Layer{Kind: NServiceBus, Fields: object{"Headers": headers}, Headers: headersOf(headers), Inner: body}
	layer.close = func(inner []byte) ([]byte, error) { return inner, nil }
	if decoded, ok := decodeBase64(body); ok {
		layer.Inner, layer.close = decoded, encodeBase64
	} else if string(body) == emptyBody {
		layer.Inner = []byte{}
	}
	return layer
}

func findNServiceBus(doc object) []string {
	headers := asObject(doc["Headers"])
	known := has(headers, "NServiceBus.MessageId") || has(headers, "NServiceBus.EnclosedMessageTypes")
	return pathIf(known && has(doc, "Body") && (doc["Body"] == nil || hasTexts(doc, "Body")), "Body")
}

func openNServiceBus(o opener, doc object, path []string) *Layer {
	if doc["Body"] == emptyBody {
		doc["Body"] = ""
	}
	layer := carry(NServiceBus, o.body, doc, path, quotedBase64)
	layer.Headers = headersOf(doc["Headers"])
	if key := asText(doc["S3BodyKey"]); key != "" {
		layer.Headers = append(layer.Headers, envelope.NewHeader("S3BodyKey", []byte(key)))
	}
	return layer
}

// KeepHeaders returns the message with only some of the headers that NServiceBus packed
// into its body or into one attribute. keep must return a subset of its argument. If
// nothing is removed, the result is m itself.
//
// The JSON is written with sorted keys. A message that fails again then gives the same
// bytes, in whatever order NServiceBus wrote it.
func (s Stack) KeepHeaders(m *dlqv1.Message, keep func([]*dlqv1.Header) []*dlqv1.Header) *dlqv1.Message {
	index := slices.IndexFunc(s.Layers, func(layer Layer) bool { return layer.Kind == NServiceBus })
	if index < 0 {
		return m
	}
	layer := s.Layers[index]
	kept := &dlqv1.Message{Headers: keep(layer.Headers)}
	if len(kept.GetHeaders()) == len(layer.Headers) {
		return m
	}
	headers := maps.Clone(asObject(layer.Fields["Headers"]))
	maps.DeleteFunc(headers, func(name string, _ any) bool { return envelope.Find(kept, name) == nil })

	changed := envelope.Copy(m)
	if layer.Path == nil {
		text, _ := schemas.FormatJSON(headers) // decoded JSON always encodes
		changed.Headers = slices.Clone(m.GetHeaders())
		for i, header := range changed.GetHeaders() {
			if header.GetName() == packedHeaders {
				changed.Headers[i] = envelope.NewHeader(packedHeaders, text)
			}
		}
		return changed
	}
	doc := parseObject(layer.Outer)
	doc["Headers"] = headers
	text, _ := schemas.FormatJSON(doc)
	body, err := Stack{Layers: s.Layers[:index]}.Close(text)
	if err != nil {
		return m
	}
	envelope.SetRawBody(changed, body)
	return changed
}
