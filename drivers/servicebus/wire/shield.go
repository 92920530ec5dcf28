package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
)

const (
	// shieldPrefix starts the name of a property whose value Shield has wrapped.
	shieldPrefix = "\x00dlq-shield:"
	frameHeader  = 8
	// maxFrame is far above the 64 KiB that the SDK agrees to.
	maxFrame = 1 << 20
	// moreField is the place in a transfer of the flag that says another frame follows.
	moreField = 5
)

var (
	transferDescriptor   = []byte{codeDescribed, 0x53, 0x14}
	propertiesDescriptor = []byte{codeDescribed, 0x53, 0x74}
	// These are type codes: char and the three decimals, then strings and symbols.
	undecodableCodes = []byte{0x73, 0x74, 0x84, 0x94}
	stringCodes      = []byte{0xa1, codeString32, 0xa3, 0xb3}
)

// Shield filters the stream from a broker so that the SDK can receive two kinds of
// application property that it otherwise cannot: a decimal or char, on which it
// drops the link, and a dead-letter reason or description that is not a string,
// on which it panics. Each becomes a binary property that FromReceived turns back.
// Bodies, and whatever Shield does not understand, pass unchanged.
func Shield(stream io.Reader) io.Reader {
	return &shield{stream: bufio.NewReaderSize(stream, 64<<10), midMessage: map[uint16]bool{}}
}

type shield struct {
	stream io.Reader
	buffer []byte
	unread []byte
	// midMessage is by channel, on each of which the SDK has one receiving link.
	midMessage map[uint16]bool
}

func (s *shield) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		frame, err := s.readFrame()
		if err != nil {
			return 0, err
		}
		s.unread = s.rewrite(frame)
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *shield) readFrame() ([]byte, error) {
	s.buffer = slices.Grow(s.buffer[:0], frameHeader)[:frameHeader]
	if _, err := io.ReadFull(s.stream, s.buffer); err != nil || bytes.HasPrefix(s.buffer, []byte("AMQP")) {
		return s.buffer, err
	}
	size := binary.BigEndian.Uint32(s.buffer)
	if size < frameHeader || size > maxFrame {
		return nil, errors.New("the other end does not speak AMQP")
	}
	s.buffer = slices.Grow(s.buffer, int(size)-frameHeader)[:size]
	_, err := io.ReadFull(s.stream, s.buffer[frameHeader:])
	return s.buffer, err
}

func (s *shield) rewrite(frame []byte) []byte {
	_, body, _ := take(frame, 4*uint64(frame[4]))
	transfer, isTransfer := bytes.CutPrefix(body, transferDescriptor)
	if !isTransfer {
		return frame
	}
	fields, sections := items(transfer)
	channel := binary.BigEndian.Uint16(frame[6:])
	continued := s.midMessage[channel]
	s.midMessage[channel] = len(fields) > moreField && (string(fields[moreField]) == "\x41" || string(fields[moreField]) == "\x56\x01")
	for !continued && len(sections) > 0 {
		if properties, ok := bytes.CutPrefix(sections, propertiesDescriptor); ok {
			entries, after := items(properties)
			if !wrapProperties(entries) {
				break
			}
			frame = slices.Concat(frame[:len(frame)-len(properties)], compound(codeMap32, len(entries), slices.Concat(entries...)), after)
			binary.BigEndian.PutUint32(frame, uint32(len(frame)))
			break
		}
		sections, _ = skipValue(sections, maxDepth)
	}
	return frame
}

// items splits the list or map that b starts with, and returns what follows it.
// It returns nothing if b starts with anything else, or ends too soon.
func items(b []byte) (encoded [][]byte, after []byte) {
	after, ok := skipValue(b, maxDepth)
	if !ok || (b[0]>>4 != 0xc && b[0]>>4 != 0xd) {
		return nil, nil
	}
	for inside := b[1+2*sizeWidth(b[0]) : len(b)-len(after)]; len(inside) > 0; {
		rest, _ := skipValue(inside, maxDepth)
		encoded, inside = append(encoded, inside[:len(inside)-len(rest)]), rest
	}
	return encoded, after
}

// wrapProperties replaces entries in place, and says whether it replaced any.
func wrapProperties(entries [][]byte) (changed bool) {
	for i := 0; i+1 < len(entries); i += 2 {
		key, value := entries[i], entries[i+1]
		if !slices.Contains(stringCodes, key[0]) {
			continue
		}
		name := string(key[1+sizeWidth(key[0]):])
		mustBeString := name == ReasonHeader || name == DescriptionHeader
		if slices.Contains(undecodableCodes, value[0]) || (mustBeString && !slices.Contains(stringCodes, value[0])) {
			entries[i], entries[i+1], changed = encode(shieldPrefix+name), encode(value), true
		}
	}
	return changed
}

// opaque is the encoding of a value that go-amqp cannot decode.
type opaque []byte

// unshield returns the properties as they were before Shield.
func unshield(properties map[string]any) map[string]any {
	original := make(map[string]any, len(properties))
	for name, value := range properties {
		if encoded, ok := value.([]byte); ok && strings.HasPrefix(name, shieldPrefix) {
			var err error
			value, err = decode(encoded)
			if err != nil {
				value = opaque(encoded)
			}
			name = name[len(shieldPrefix):]
		}
		original[name] = value
	}
	return original
}
