package wire

import (
	"maps"
	"strconv"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// NamedProperties returns the properties that a message has, by name. It leaves out
// whatever is damaged.
func NamedProperties(m *dlqv1.Message) map[string]string {
	var p amqp.Publishing
	_ = unpackProperties(m.GetProperties(), &p, &Routing{})
	routing, routed := RoutingOf(m)
	if !routed && m.GetProperties().GetDriver() != Driver {
		return nil
	}
	named := map[string]string{
		"routing_key": routing.Key, "exchange": routing.Exchange, "type": p.Type, "correlation_id": p.CorrelationId,
		"reply_to": p.ReplyTo, "app_id": p.AppId, "user_id": p.UserId, "content_encoding": p.ContentEncoding, "expiration": p.Expiration,
	}
	if p.Priority != 0 {
		named["priority"] = strconv.Itoa(int(p.Priority))
	}
	if !p.Timestamp.IsZero() {
		named["timestamp"] = spellTimestamp(p.Timestamp)
	}
	maps.DeleteFunc(named, func(_, value string) bool { return value == "" })
	return named
}

// spellTimestamp gives the bare number for a producer that wrote milliseconds.
func spellTimestamp(at time.Time) string {
	if year := at.UTC().Year(); year < 1 || year > 9999 {
		return strconv.FormatInt(at.Unix(), 10)
	}
	return at.UTC().Format(time.RFC3339)
}

// PropertiesFrom returns the stored form of named properties, for a persistent message.
// The timestamp is AMQP's own number.
func PropertiesFrom(named map[string]string) *dlqv1.BrokerProperties {
	d := &amqp.Delivery{
		DeliveryMode: amqp.Persistent, RoutingKey: named["routing_key"], Exchange: named["exchange"], Type: named["type"],
		CorrelationId: named["correlation_id"], ReplyTo: named["reply_to"], AppId: named["app_id"], UserId: named["user_id"],
		ContentEncoding: named["content_encoding"],
	}
	if priority, err := strconv.ParseUint(named["priority"], 10, 8); err == nil {
		d.Priority = uint8(priority)
	}
	if seconds, err := strconv.ParseInt(named["timestamp"], 10, 64); err == nil {
		d.Timestamp = time.Unix(seconds, 0)
	}
	return packProperties(d)
}
