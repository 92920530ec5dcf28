package wire

import (
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// NamedProperties returns the properties that a message has, by name.
func NamedProperties(m *dlqv1.Message) map[string]string {
	p, err := readProperties(m.GetProperties())
	if err != nil || !p.Group && p.Trace == "" {
		return nil
	}
	named := map[string]string{}
	if p.Group {
		named["group_id"] = string(envelope.Key(m))
	}
	if p.Trace != "" {
		named["trace_header"] = p.Trace
	}
	return named
}
