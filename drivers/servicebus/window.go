package servicebus

import (
	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// AMQP grants credit in messages, not bytes, and the SDK cannot take credit back.
// So a receiver asks for few messages when they may be large. If too many bytes
// come all the same, its connection is closed and the broker keeps the messages.
const (
	// askBytes is the most that one request brings if every message has the entity's largest size.
	askBytes = 64 << 20
	// maxBuffered is the most that a connection may buffer. It holds one message of any size.
	maxBuffered     = 128 << 20
	premiumMaxBytes = 100 << 20

	// minAsk keeps small messages flowing on an entity that allows very large ones.
	minAsk = 16
)

// window decides how many messages a receiver asks for.
type window struct {
	most int
	// expected is the size of the largest recent message.
	expected int
}

// newWindow also makes the connection enforce maxBuffered. maxBytes is zero if unknown.
func (b *broker) newWindow(conn *connection, entity wire.Entity, maxBytes int) window {
	w := window{most: max(minAsk, askBytes/max(maxBytes, standardMaxBytes)), expected: standardMaxBytes}
	if _, overflowed := b.overflowed.LoadAndDelete(entity); overflowed {
		w.expected = premiumMaxBytes
	}
	conn.onOverflow = func() { b.overflowed.Store(entity, true) }
	return w
}

func (w *window) size() int {
	return max(1, min(w.most, drivers.BatchBytes/max(w.expected, 1)))
}

// observe shrinks the window at once for a large message. It lets it at most double.
func (w *window) observe(batch []drivers.Delivery) {
	w.expected /= 2
	for _, delivery := range batch {
		w.expected = max(w.expected, len(envelope.Body(delivery.Message)))
	}
}
