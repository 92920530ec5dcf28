package rabbitmq

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"slices"
	"sync"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
)

// The layout of a frame, and of the payload of a content header frame.
const (
	frameStart         = 7 // type, channel, size
	contentHeaderFrame = 2
	flagsOffset        = frameStart + 12 // class, weight, body size
	contentTypeFlag    = 0x80
	encodingFlag       = 0x40
	headersFlag        = 0x20

	maxHeaderFrame = 16 << 20
)

var errHeaderFrame = errors.New("the broker sent a malformed content header")

// headerTap takes the header table out of each delivery before the client sees it.
//
// The broker delivers tables that make the client drop the connection: very deep
// or wide ones, and those that x-death has pushed past frame_max. One such message
// would stop a drain for good, and a quorum queue would count each reconnection
// against all the messages around it until it deleted them.
type headerTap struct {
	net.Conn
	reader *bufio.Reader
	// The client reads rewritten first, or else untouched more bytes of the stream.
	rewritten []byte
	untouched int64

	mutex  sync.Mutex
	tables [][]byte
}

func (t *headerTap) attach(conn net.Conn) net.Conn {
	t.Conn, t.reader = conn, bufio.NewReaderSize(conn, 64<<10)
	return t
}

// next returns the headers of the next delivery.
func (t *headerTap) next() amqp.Table {
	t.mutex.Lock()
	table := t.tables[0]
	t.tables[0], t.tables = nil, t.tables[1:]
	t.mutex.Unlock()
	return wire.ParseTable(table)
}

func (t *headerTap) Read(into []byte) (int, error) {
	if len(t.rewritten) == 0 && t.untouched == 0 {
		if err := t.startFrame(); err != nil {
			return 0, err
		}
	}
	if len(t.rewritten) > 0 {
		n := copy(into, t.rewritten)
		t.rewritten = t.rewritten[n:]
		return n, nil
	}
	n, err := t.reader.Read(into[:min(int64(len(into)), t.untouched)])
	t.untouched -= int64(n)
	return n, err
}

func (t *headerTap) startFrame() error {
	start, err := t.reader.Peek(frameStart)
	if err != nil {
		return err
	}
	size := frameStart + int64(binary.BigEndian.Uint32(start[3:])) + 1
	if start[0] != contentHeaderFrame {
		t.untouched = size
		return nil
	}
	if size > maxHeaderFrame {
		return errHeaderFrame
	}
	frame := make([]byte, size)
	if _, err := io.ReadFull(t.reader, frame); err != nil {
		return err
	}
	var table []byte
	if t.rewritten, table, err = cutTable(frame); err != nil {
		return err
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.tables = append(t.tables, table)
	return nil
}

// cutTable splits a content header frame into its table's entries and a frame without them.
func cutTable(frame []byte) (rest, table []byte, err error) {
	start := flagsOffset + 2
	if len(frame) <= start {
		return nil, nil, errHeaderFrame
	}
	flags := frame[flagsOffset]
	if flags&headersFlag == 0 {
		return frame, nil, nil
	}
	for _, flag := range [...]byte{contentTypeFlag, encodingFlag} {
		if flags&flag != 0 && start < len(frame) {
			start += 1 + int(frame[start])
		}
	}
	if start+4 >= len(frame) || int64(binary.BigEndian.Uint32(frame[start:])) >= int64(len(frame)-start-4) {
		return nil, nil, errHeaderFrame
	}
	end := start + 4 + int(binary.BigEndian.Uint32(frame[start:]))
	rest = slices.Concat(frame[:start], frame[end:])
	rest[flagsOffset] &^= headersFlag
	binary.BigEndian.PutUint32(rest[3:], uint32(len(rest)-frameStart-1))
	return rest, frame[start+4 : end], nil
}
