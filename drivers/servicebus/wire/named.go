package wire

import (
	"maps"
	"strconv"
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// NamedProperties returns the properties that a message has, by name. The message must
// be from Service Bus: one with a key and no stored properties has a session.
func NamedProperties(m *dlqv1.Message) map[string]string {
	p, err := loadProperties(m.GetProperties())
	if err != nil {
		return nil
	}
	named := map[string]string{"user_id": string(p.UserID)}
	for name, value := range map[string]*string{
		"subject": p.Subject, "to": p.To, "reply_to": p.ReplyTo, "reply_to_session": p.ReplyToSessionID, "content_encoding": p.ContentEncoding,
	} {
		if value != nil {
			named[name] = *value
		}
	}
	if id, err := decode(p.CorrelationID); err == nil {
		named["correlation_id"] = string(idBytes(id))
	}
	if p.Key != inPartitionKey {
		named["session"] = string(envelope.Key(m))
	}
	if p.Key != "" {
		named["partition_key"] = string(envelope.Key(m))
	}
	if p.CreationMillis != nil {
		named["timestamp"] = time.UnixMilli(*p.CreationMillis).UTC().Format(time.RFC3339Nano)
	}
	if p.Priority != nil {
		named["priority"] = strconv.Itoa(int(*p.Priority))
	}
	maps.DeleteFunc(named, func(_, value string) bool { return value == "" })
	return named
}
