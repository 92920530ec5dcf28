package wire

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	// MaxDepth bounds the nesting of tables and arrays in headers.
	MaxDepth = 256
	// UnreadableHeader holds a header table that could not be parsed, as it came.
	UnreadableHeader = "dlq-unreadable-headers"
)

// ParseTable reads the entries of a field table, without its length prefix.
func ParseTable(data []byte) amqp.Table {
	var failed bool
	table := (&cursor{data: data, failed: &failed}).table()
	if failed {
		return amqp.Table{UnreadableHeader: slices.Clone(data)}
	}
	return table
}

// cursor reads zeros after a failure, so that only loops need to check.
type cursor struct {
	data   []byte
	depth  int
	failed *bool
}

func (c *cursor) take(size uint64) []byte {
	if size > uint64(len(c.data)) {
		*c.failed = true
		return nil
	}
	taken := c.data[:size]
	c.data = c.data[size:]
	return taken
}

func (c *cursor) number(size uint64) uint64 {
	var padded [8]byte
	copy(padded[8-size:], c.take(size))
	return binary.BigEndian.Uint64(padded[:])
}

func (c *cursor) more() bool { return len(c.data) > 0 && !*c.failed }

func (c *cursor) nested() *cursor {
	if c.depth == MaxDepth {
		*c.failed = true
	}
	return &cursor{data: c.take(c.number(4)), depth: c.depth + 1, failed: c.failed}
}

func (c *cursor) table() amqp.Table {
	table := amqp.Table{}
	for c.more() {
		name := string(c.take(c.number(1)))
		table[name] = c.field()
	}
	return table
}

func (c *cursor) field() any {
	switch c.number(1) {
	case 'V':
		return nil
	case 't':
		return c.number(1) != 0
	case 'b':
		return int8(c.number(1))
	case 'B':
		return uint8(c.number(1))
	case 's':
		return int16(c.number(2))
	case 'u':
		return uint16(c.number(2))
	case 'I':
		return int32(c.number(4))
	case 'i':
		return uint32(c.number(4))
	case 'l', 'L':
		return int64(c.number(8))
	case 'f':
		return math.Float32frombits(uint32(c.number(4)))
	case 'd':
		return math.Float64frombits(c.number(8))
	case 'D':
		return amqp.Decimal{Scale: uint8(c.number(1)), Value: int32(c.number(4))}
	case 'T':
		return time.Unix(int64(c.number(8)), 0)
	case 'S':
		return string(c.take(c.number(4)))
	case 'x':
		return append([]byte{}, c.take(c.number(4))...)
	case 'F':
		return c.nested().table()
	case 'A':
		items := []any{}
		for inner := c.nested(); inner.more(); {
			items = append(items, inner.field())
		}
		return items
	}
	*c.failed = true
	return nil
}
