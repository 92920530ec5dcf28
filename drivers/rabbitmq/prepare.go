package rabbitmq

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	// userIDHeader keeps the user-id property, which only that user may send.
	userIDHeader = "dlq-user-id"
	// frameOverhead covers a content header frame's envelope and fixed fields.
	frameOverhead = 32
)

// prepare returns what to put on the wire, or why the message cannot go. Much
// of what it refuses would otherwise close the connection under a whole batch.
func prepare(outgoing drivers.Outgoing, frameSize int) (amqp.Publishing, error) {
	p, err := wire.Encode(outgoing.Message)
	if err != nil {
		return p, err
	}
	maps.DeleteFunc(p.Headers, func(name string, _ any) bool { return isControlHeader(name) })
	if p.UserId != "" {
		p.Headers[userIDHeader] = p.UserId
	}
	p.UserId, p.Expiration = "", ""
	if len(p.MessageId) > maxShortString {
		p.MessageId = ""
	}
	for _, stamp := range outgoing.Stamps(p.MessageId != "") {
		p.Headers[envelope.Name(stamp)] = string(envelope.Value(stamp))
	}

	size, err := fieldSize(p.Headers, 0)
	if err != nil {
		return p, err
	}
	for _, property := range [...]string{p.ContentType, p.ContentEncoding, p.CorrelationId, p.ReplyTo, p.MessageId, p.Type, p.AppId} {
		if len(property) > maxShortString {
			return p, fmt.Errorf("the content type or another property is over RabbitMQ's %d bytes", maxShortString)
		}
		size += 1 + len(property)
	}
	if size += frameOverhead; frameSize > 0 && size > frameSize {
		return p, fmt.Errorf("headers and properties take %d bytes, and the broker's frame_max is %d", size, frameSize)
	}
	return p, nil
}

// isControlHeader names what the broker wrote about a failure, and CC and BCC,
// which on the default exchange would send copies to other queues.
func isControlHeader(name string) bool {
	switch name {
	case "x-death", "x-delivery-count", "x-acquired-count", "CC", "BCC":
		return true
	}
	return strings.HasPrefix(name, "x-first-death-") || strings.HasPrefix(name, "x-last-death-")
}

// fieldSize returns the size of a table value on the wire, with its type tag.
func fieldSize(value any, depth int) (int, error) {
	const tag, length = 1, 4
	var size int
	var children []any
	switch v := value.(type) {
	case nil:
		return tag, nil
	case bool, int8, uint8:
		return tag + 1, nil
	case int16, uint16:
		return tag + 2, nil
	case int32, uint32:
		return tag + 4, nil
	case float32:
		return tag + 4, checkFinite(float64(v))
	case float64:
		return tag + 8, checkFinite(v)
	case amqp.Decimal:
		return tag + 5, nil
	case string:
		return tag + length + len(v), nil
	case []byte:
		return tag + length + len(v), nil
	case []any:
		children = v
	case amqp.Table:
		children = make([]any, 0, len(v))
		for name, child := range v {
			if len(name) > maxShortString {
				return 0, fmt.Errorf("a header name is over RabbitMQ's %d bytes", maxShortString)
			}
			size += 1 + len(name)
			children = append(children, child)
		}
	default:
		return tag + 8, nil
	}
	if depth > wire.MaxDepth {
		return 0, fmt.Errorf("a header nests more than %d deep", wire.MaxDepth)
	}
	for _, child := range children {
		childSize, err := fieldSize(child, depth+1)
		if err != nil {
			return 0, err
		}
		size += childSize
	}
	return tag + length + size, nil
}

func checkFinite(n float64) error {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return errors.New("a header is NaN or infinite, which RabbitMQ cannot read")
	}
	return nil
}
