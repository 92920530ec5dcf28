package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"reflect"
	"slices"

	"github.com/Azure/go-amqp"
)

// Type codes of AMQP 1.0, part 1.6.
const (
	codeDescribed = 0x00
	codeNull      = 0x40
	codeString32  = 0xb1
	codeList32    = 0xd0
	codeMap32     = 0xd1
	codeArray32   = 0xf0
)

// maxDepth bounds the nesting of values that are decoded from a stored message.
const maxDepth = 100

// valueSection starts a message section that holds one value.
var valueSection = []byte{codeDescribed, 0x53, 0x77}

var errMalformed = errors.New("it is not one AMQP value, nested at most 100 deep")

// marshaler lets go-amqp write bytes of our choosing. go-amqp accepts any value
// with a Marshal method, but the method's parameter is of a type that it does not
// export, so B stands for that type and is inferred from one of its own values.
type marshaler[B interface{ Append([]byte) }] struct {
	encoded []byte
	before  func() error
}

func newMarshaler[B interface{ Append([]byte) }](_ func(B) error, encoded []byte, before func() error) any {
	return &marshaler[B]{encoded: encoded, before: before}
}

func (m *marshaler[B]) Marshal(buffer B) error {
	if m.before != nil {
		if err := m.before(); err != nil {
			return err
		}
	}
	buffer.Append(m.encoded)
	return nil
}

// Raw returns a value that the SDK sends as exactly these bytes.
func Raw(encoded []byte) any {
	return newMarshaler(amqp.Null{}.Marshal, encoded, nil)
}

// Watch returns a value that the SDK sends as it would send value, calling before
// each time that it encodes it. An error from before stops the send.
func Watch(value any, before func() error) any {
	return newMarshaler(amqp.Null{}.Marshal, encode(value), before)
}

// encode writes a value that go-amqp has decoded. Unlike go-amqp it sorts maps,
// so that a redelivery has the same digest, and keeps descriptors as symbols.
func encode(value any) []byte {
	switch value := value.(type) {
	case nil:
		return []byte{codeNull}
	case opaque:
		return value
	case string:
		return append(binary.BigEndian.AppendUint32([]byte{codeString32}, uint32(len(value))), value...)
	case []any:
		var items []byte
		for _, item := range value {
			items = append(items, encode(item)...)
		}
		return compound(codeList32, len(value), items)
	case map[string]any:
		return encodeMap(value)
	case map[any]any:
		return encodeMap(value)
	case []map[any]any:
		items := []byte{codeMap32}
		for _, item := range value {
			items = append(items, encodeMap(item)[1:]...)
		}
		return compound(codeArray32, len(value), items)
	}
	if descriptor, inner, ok := described(value); ok {
		return encodeDescribed(descriptor, inner)
	}
	section, err := (&amqp.Message{Value: value}).MarshalBinary()
	if err != nil {
		// Only the protocol's own composites, which are no application data, get here.
		return []byte{codeNull}
	}
	return section[len(valueSection):]
}

func encodeMap[K comparable](m map[K]any) []byte {
	entries := make([][]byte, 0, len(m))
	for key, value := range m {
		entries = append(entries, append(encode(key), encode(value)...))
	}
	slices.SortFunc(entries, bytes.Compare)
	return compound(codeMap32, 2*len(m), slices.Concat(entries...))
}

func encodeDescribed(descriptor, value any) []byte {
	if name, ok := descriptor.(string); ok {
		descriptor = amqp.Symbol(name)
	}
	return slices.Concat([]byte{codeDescribed}, encode(descriptor), encode(value))
}

func compound(code byte, count int, items []byte) []byte {
	head := binary.BigEndian.AppendUint32([]byte{code}, uint32(4+len(items)))
	return append(binary.BigEndian.AppendUint32(head, uint32(count)), items...)
}

// described takes apart go-amqp's unexported type for a value with a descriptor.
func described(value any) (descriptor, inner any, ok bool) {
	v := reflect.ValueOf(value)
	if v.Kind() != reflect.Struct || v.Type().Name() != "DescribedType" {
		return nil, nil, false
	}
	return v.FieldByName("Descriptor").Interface(), v.FieldByName("Value").Interface(), true
}

// decode reads one value. The bytes can come from any caller, and go-amqp
// recurses without a limit, so their shape is checked first.
func decode(encoded []byte) (value any, err error) {
	if !wellFormed(encoded) {
		return nil, errMalformed
	}
	defer func() {
		if recover() != nil { // go-amqp panics on a map key that Go cannot hash
			value, err = nil, errMalformed
		}
	}()
	var message amqp.Message
	if message.UnmarshalBinary(slices.Concat(valueSection, encoded)) != nil {
		return nil, errMalformed
	}
	return message.Value, nil
}

func wellFormed(encoded []byte) bool {
	rest, ok := skipValue(encoded, maxDepth)
	return ok && len(rest) == 0
}

// sizeWidth is the width of the size, and of any count, after a type code.
func sizeWidth(code byte) int { return 1 + 3*int(code>>4&1) }

func skipValue(b []byte, depth int) (rest []byte, ok bool) {
	if len(b) == 0 || depth == 0 {
		return nil, false
	}
	if b[0] != codeDescribed {
		return skipData(b[0], b[1:], depth)
	}
	b, ok = skipValue(b[1:], depth-1)
	if !ok {
		return nil, false
	}
	return skipValue(b, depth-1)
}

// skipData passes over what follows a type code, whose high bits give its layout.
func skipData(code byte, b []byte, depth int) (rest []byte, ok bool) {
	layout := code >> 4
	if layout < 0x4 || depth == 0 {
		return nil, false
	}
	if layout < 0xa {
		_, rest, ok = take(b, [...]uint64{0, 1, 2, 4, 8, 16}[layout-0x4])
		return rest, ok
	}
	width := uint64(sizeWidth(code))
	size, b, ok := number(b, width)
	if !ok {
		return nil, false
	}
	b, rest, ok = take(b, size)
	if !ok || layout < 0xc {
		return rest, ok
	}
	count, items, ok := number(b, width)
	if !ok || count > size {
		return nil, false
	}
	skipItem := skipValue
	if layout >= 0xe && len(items) > 0 {
		itemCode := items[0]
		items = items[1:]
		skipItem = func(b []byte, depth int) ([]byte, bool) { return skipData(itemCode, b, depth) }
	}
	for ; ok && count > 0; count-- {
		items, ok = skipItem(items, depth-1)
	}
	if !ok || len(items) > 0 {
		return nil, false
	}
	return rest, true
}

func take(b []byte, n uint64) (head, rest []byte, ok bool) {
	if uint64(len(b)) < n {
		return nil, nil, false
	}
	return b[:n], b[n:], true
}

func number(b []byte, width uint64) (n uint64, rest []byte, ok bool) {
	digits, rest, ok := take(b, width)
	for _, digit := range digits {
		n = n<<8 | uint64(digit)
	}
	return n, rest, ok
}
