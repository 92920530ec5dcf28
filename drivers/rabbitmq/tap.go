package rabbitmq

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"net"
	"slices"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
)

// The layout of a frame, and of the payload of a content header frame.
const (
	frameStart         = 7 // type, channel, size
	contentHeaderFrame = 2
	bodySizeOffset     = frameStart + 4 // after the class and the weight
	flagsOffset        = bodySizeOffset + 8
	contentTypeFlag    = 0x80
	encodingFlag       = 0x40
	headersFlag        = 0x20

	maxHeaderFrame = 16 << 20
)

var errHeaderFrame = errors.New("the broker sent a malformed content header")

// tap sits between a consumer's socket and the client. It makes each delivery pass
// a gate, and takes the header table out before the client sees it.
//
// The broker delivers tables that make the client drop the connection: very deep
// or wide ones, and those that x-death has pushed past frame_max. One such message
// would stop a drain for good. A quorum queue would also count each reconnection
// against all the messages around it, until it deleted them.
type tap struct {
	net.Conn
	reader *bufio.Reader
	gate   *gate
	// rewritten is what the client reads next. After it, the client reads
	// untouched more bytes straight from the stream.
	rewritten []byte
	untouched int64

	mutex  sync.Mutex
	passed []tapped
}

// tapped is what the tap keeps of one delivery.
type tapped struct {
	table []byte
	// size is what the gate counted for it.
	size int64
}

func newTap(conn net.Conn, gate *gate) *tap {
	return &tap{Conn: conn, reader: bufio.NewReaderSize(conn, 64<<10), gate: gate}
}

// next returns the headers and the size of the next delivery.
func (t *tap) next() (amqp.Table, int64) {
	t.mutex.Lock()
	first := t.passed[0]
	t.passed[0], t.passed = tapped{}, t.passed[1:]
	t.mutex.Unlock()
	return wire.ParseTable(first.table), first.size
}

func (t *tap) Read(into []byte) (int, error) {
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

func (t *tap) startFrame() error {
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
	t.rewritten, table, err = cutTable(frame)
	if err != nil {
		return err
	}
	size += int64(min(binary.BigEndian.Uint64(frame[bodySizeOffset:]), math.MaxUint32))
	if waited := t.gate.enter(size); waited {
		// The client's heartbeat deadline may have passed, through no fault of the broker.
		if err := t.SetReadDeadline(time.Now().Add(connectTimeout)); err != nil {
			return err
		}
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.passed = append(t.passed, tapped{table, size})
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
