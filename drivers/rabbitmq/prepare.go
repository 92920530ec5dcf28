package rabbitmq

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	// userIDHeader keeps the user-id property, which only that user may send.
	userIDHeader = "dlq-user-id"
	// frameOverhead covers a content header frame's envelope and fixed fields.
	frameOverhead = 32
	// bccOverhead is the size of a BCC header, apart from the queue's name.
	bccOverhead = 14
)

// prepare returns what to put on the wire for a queue, or why the message cannot go.
// Much of what it refuses would otherwise close the connection under a whole batch.
func prepare(outgoing drivers.Outgoing, queue string, frameSize int) (p pending, err error) {
	if outgoing.Marker != "" && envelope.Find(outgoing.Message, wire.UnreadableHeader) != nil {
		return p, errors.New("its headers could not be read when it was captured, and it would arrive without them")
	}
	message := envelope.Copy(outgoing.Message)
	message.Headers = slices.DeleteFunc(slices.Clone(message.Headers), isControlHeader)
	p.Publishing, err = wire.Encode(message)
	if err != nil {
		return p, err
	}
	routing := routingFor(outgoing, queue)
	if len(routing.Key) > maxShortString {
		return p, fmt.Errorf("the routing key is over RabbitMQ's %d bytes", maxShortString)
	}
	p.key = routing.Key
	if routing.Exchange != "" {
		p.Headers[wire.OriginExchangeHeader] = routing.Exchange
	}
	if outgoing.Marker != "" {
		// The letter is closed once it is sent, so the broker has the only open copy.
		p.DeliveryMode = amqp.Persistent
	}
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
	size += frameOverhead
	if p.key != queue {
		size += bccOverhead + len(queue)
	}
	if frameSize > 0 && size > frameSize {
		return p, fmt.Errorf("headers and properties take %d bytes, and the broker's frame_max is %d", size, frameSize)
	}
	return p, nil
}

// isControlHeader names what the broker wrote about a failure, and CC and BCC,
// which on the default exchange would send copies to other queues.
func isControlHeader(header *dlqv1.Header) bool {
	name := header.GetName()
	switch name {
	case "x-death", "x-delivery-count", "x-acquired-count", "CC", "BCC", wire.RoutingKeyHeader:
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
