package nats

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/nats/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	counterHeader = "Nats-Incr"
	// rawHeader keeps a header block that cannot be parsed.
	rawHeader = "Nats-Unparsed-Headers"

	maxHeaderBlock = 65535
	headerFraming  = len("NATS/1.0\r\n\r\n")
	lineFraming    = len(": \r\n")
)

// controlHeaders make the server act on a publish, or describe an earlier one.
var controlHeaders = regexp.MustCompile(`(?i)^Nats-(Expected-.*|Batch-.*|Schedule.*|Trace-.*|Last-.*|Stream(-.*)?|` +
	`Msg-Id|Msg-Size|Rollup|TTL|Marker-Reason|Counter-Sources|Subject|Sequence|Time-Stamp|Num-Pending|` +
	`UpTo-Sequence|Pin-Id|Request-Info|Required-Api-Level|Unparsed-Headers)$`)

func decodeStored(stored *storedMessage) *dlqv1.Message {
	if len(stored.Header) == 0 {
		return wire.Decode(nil, stored.Data)
	}
	header, err := nats.DecodeHeadersMsg(stored.Header)
	if err != nil {
		header = nats.Header{rawHeader: {string(stored.Header)}}
	}
	return wire.Decode(header, stored.Data)
}

// headerBlock builds the headers of one message after another, reusing its map.
type headerBlock struct {
	header nats.Header
	// size leaves out headerFraming.
	size int
	err  error
}

func (b *headerBlock) add(name, value string) {
	if strings.ContainsAny(value, "\r\n") {
		b.err = fmt.Errorf("header %q holds a line break, which NATS cannot carry", name)
	}
	b.header[name] = append(b.header[name], value)
	b.size += len(name) + len(value) + lineFraming
}

func (b *headerBlock) remove(name string) {
	for _, value := range b.header[name] {
		b.size -= len(name) + len(value) + lineFraming
	}
	delete(b.header, name)
}

func (b *headerBlock) set(name, value string) {
	b.remove(name)
	b.add(name, value)
}

// stamp adds a header unless the block would outgrow room.
func (b *headerBlock) stamp(name, value string, room int) {
	if b.size+len(name)+len(value)+lineFraming <= room {
		b.add(name, value)
	}
}

// encode fills the block for a message, within room bytes if its own headers fit.
func (b *headerBlock) encode(out drivers.Outgoing, room int) error {
	clear(b.header)
	b.size, b.err = 0, nil
	room = min(room, maxHeaderBlock) - headerFraming

	if out.Message.GetIdValue() == nil {
		out.Message = envelope.Copy(out.Message)
		envelope.SetID(out.Message, envelope.Value(envelope.Find(out.Message, jetstream.MsgIDHeader)))
	}
	m := out.Message
	for _, header := range m.GetHeaders() {
		switch name := envelope.Name(header); {
		case name == counterHeader:
			return errors.New("a message with " + counterHeader + " would change its counter again")
		case !controlHeaders.MatchString(name):
			b.add(name, string(envelope.Value(header)))
		}
	}
	if key := envelope.Key(m); key != nil {
		b.set(wire.KeyHeader, string(key))
	}
	if m.GetContentType() != "" {
		b.set(wire.ContentTypeHeader, m.GetContentType())
	}
	stamps := out.Stamps(true)
	for _, stamp := range stamps {
		b.remove(stamp.GetName()) // Clients read a header's first value, which would be stale.
	}
	if out.DedupID != "" {
		b.stamp(jetstream.MsgIDHeader, out.DedupID, room)
	} else if id := envelope.ID(m); len(id) > 0 {
		b.add(jetstream.MsgIDHeader, string(id))
	}
	for _, stamp := range stamps {
		b.stamp(stamp.GetName(), string(envelope.Value(stamp)), room)
	}
	return b.err
}
