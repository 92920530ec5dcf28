// Package wire translates between AMQP 0-9-1 messages and the gateway's
// envelope, losing no type. What it writes is stored, so its forms are fixed.
package wire

import (
	"maps"
	"slices"

	amqp "github.com/rabbitmq/amqp091-go"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// keyHeader carries a message's key, for which AMQP has no field.
const keyHeader = "dlq-key"

// Decode returns a delivery as a message with no origin. Headers are sorted by
// name, since an AMQP table has no order. The delivery's exchange and routing key
// are kept, so clear them if they are not the producer's.
func Decode(d *amqp.Delivery) *dlqv1.Message {
	m := &dlqv1.Message{Properties: packProperties(d)}
	if isText(d.ContentType) {
		m.ContentType = d.ContentType
	}
	body := d.Body
	if body == nil {
		body = []byte{}
	}
	envelope.SetRawBody(m, body)
	envelope.SetID(m, []byte(d.MessageId))
	for _, name := range slices.Sorted(maps.Keys(d.Headers)) {
		if key, ok := d.Headers[name].(string); ok && name == keyHeader {
			envelope.SetKey(m, []byte(key))
			continue
		}
		m.Headers = append(m.Headers, header(name, d.Headers[name]))
	}
	envelope.RestoreID(m)
	return m
}

// DecodeFrom is Decode for a delivery of the queue that a consumer reads, which is its origin.
func DecodeFrom(d amqp.Delivery, queue string) *dlqv1.Message {
	if d.Exchange == "" && d.RoutingKey == queue {
		d.RoutingKey = "" // The origin says the same.
	}
	m := Decode(&d)
	m.Origin = &dlqv1.Origin{Address: queue}
	return m
}

// Encode is the inverse of Decode. A message with no RabbitMQ properties is
// persistent, and the values of a repeated header become one array. RoutingOf
// gives the exchange and routing key.
func Encode(m *dlqv1.Message) (amqp.Publishing, error) {
	p := amqp.Publishing{Body: envelope.Body(m), MessageId: string(envelope.ID(m)), DeliveryMode: amqp.Persistent}
	if err := unpackProperties(m.GetProperties(), &p, &Routing{}); err != nil {
		return amqp.Publishing{}, err
	}
	if contentType := m.GetContentType(); contentType != "" {
		p.ContentType = contentType
	}
	p.Headers = make(amqp.Table, len(m.GetHeaders()))
	repeated := map[string][]any{}
	for _, h := range m.GetHeaders() {
		name, value := envelope.Name(h), field(h)
		if first, seen := p.Headers[name]; seen {
			if repeated[name] == nil {
				repeated[name] = []any{first}
			}
			repeated[name] = append(repeated[name], value)
			value = repeated[name]
		}
		p.Headers[name] = value
	}
	if key := envelope.Key(m); key != nil {
		p.Headers[keyHeader] = string(key)
	}
	return p, nil
}
