package causes

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// maxShape leaves room in a pattern for the message type.
	maxShape = 340
	// shapeDepth is how many levels of objects a shape describes.
	shapeDepth = 2
	maxFields  = 256
)

// Shape describes a JSON payload by the names and types of its fields, such as
// {amount: number, customer: {id: text}, items: list}. The order of fields does not count,
// and a key that is an id becomes "*". It reads no more than it must, so it accepts
// some text that is not valid JSON.
func Shape(payload []byte) string {
	payload = bytes.TrimPrefix(payload, []byte("\xef\xbb\xbf"))
	r := shapeReader{rest: payload}
	if r.skipSpace(); len(r.rest) == 0 {
		return "empty"
	}
	shape := r.value(shapeDepth)
	if r.skipSpace(); r.broken || len(r.rest) > 0 {
		if utf8.Valid(payload) {
			return "not JSON"
		}
		return "binary"
	}
	if len(shape) <= maxShape {
		return shape
	}
	// The checksum keeps apart two shapes that differ past the cut.
	return fmt.Sprintf("%s… #%08x}", strings.ToValidUTF8(shape[:maxShape], ""), crc32.ChecksumIEEE([]byte(shape)))
}

type shapeReader struct {
	rest   []byte
	broken bool
}

func (r *shapeReader) skipSpace() {
	for len(r.rest) > 0 && r.rest[0] <= ' ' && r.rest[0] >= '\t' {
		r.rest = r.rest[1:]
	}
}

func (r *shapeReader) take(c byte) bool {
	r.skipSpace()
	if len(r.rest) == 0 || r.rest[0] != c {
		return false
	}
	r.rest = r.rest[1:]
	return true
}

func (r *shapeReader) value(depth int) string {
	switch {
	case r.take('"'):
		r.text()
		return "text"
	case r.take('['):
		if r.take(']') {
			return "empty list"
		}
		r.skipNested()
		return "list"
	case r.take('{'):
		if depth > 0 {
			return r.object(depth)
		}
		r.skipNested()
		return "object"
	}
	size := 0
	for size < len(r.rest) && isAddressByte(r.rest[size]) {
		size++
	}
	word := r.rest[:size]
	r.rest = r.rest[size:]
	switch {
	case string(word) == "null":
		return "null"
	case string(word) == "true" || string(word) == "false":
		return "boolean"
	}
	r.broken = r.broken || size == 0 || len(bytes.Trim(word, "0123456789+-.eE")) > 0
	return "number"
}

// text reads up to the closing quote, and returns what is before it.
func (r *shapeReader) text() []byte {
	for end := 0; ; end++ {
		next := bytes.IndexByte(r.rest[end:], '"')
		if next < 0 {
			r.broken, r.rest = true, nil
			return nil
		}
		end += next
		text := r.rest[:end]
		if escapes := len(text) - len(bytes.TrimRight(text, `\`)); escapes%2 == 0 {
			r.rest = r.rest[end+1:]
			return text
		}
	}
}

// skipNested reads to the end of the list or object that has been opened.
func (r *shapeReader) skipNested() {
	for open := 1; open > 0; {
		if len(r.rest) == 0 {
			r.broken = true
			return
		}
		c := r.rest[0]
		r.rest = r.rest[1:]
		switch c {
		case '"':
			r.text()
		case '[', '{':
			open++
		case ']', '}':
			open--
		}
	}
}

type field struct {
	name  []byte
	shape string
}

func (r *shapeReader) object(depth int) string {
	if r.take('}') {
		return "{}"
	}
	fields := make([]field, 0, 16)
	for more := true; more && !r.broken; more = r.take(',') {
		if len(fields) == maxFields {
			r.skipNested()
			return "large object"
		}
		r.broken = !r.take('"')
		name := r.text()
		r.broken = r.broken || !r.take(':')
		if isID(string(name)) {
			name = []byte("*")
		}
		fields = append(fields, field{name, r.value(depth - 1)})
	}
	r.broken = r.broken || !r.take('}')
	compare := func(a, b field) int {
		if order := bytes.Compare(a.name, b.name); order != 0 {
			return order
		}
		return strings.Compare(a.shape, b.shape)
	}
	slices.SortFunc(fields, compare)
	shape := append(make([]byte, 0, 256), '{')
	for i, f := range slices.CompactFunc(fields, func(a, b field) bool { return compare(a, b) == 0 }) {
		if i > 0 {
			shape = append(shape, ", "...)
		}
		shape = append(append(append(shape, f.name...), ": "...), f.shape...)
	}
	return string(append(shape, '}'))
}

// The parts of the pattern of a letter with no error text.
const (
	silentStart = "no error text; "
	silentType  = "type "
	silentShape = "payload "
)

// Silent returns the pattern of a letter with no error text. messageType can be empty.
func Silent(messageType, shape string) string {
	const longestType = 128
	if messageType == "" {
		return silentStart + silentShape + shape
	}
	return silentStart + silentType + maskType(messageType[:min(len(messageType), longestType)]) + "; " + silentShape + shape
}

// maskType masks the ids in a message type or a routing key, and keeps versions such as v2.
func maskType(name string) string {
	var masked strings.Builder
	for name != "" {
		size := max(prefixLength(name, isWordByte), 1)
		word := name[:size]
		digits := countDigits(word)
		isVersion := digits <= 2 && strings.HasSuffix(strings.ToLower(strings.TrimRight(word, "0123456789")), "v")
		if digits > 0 && !isVersion {
			word = Masked
		}
		masked.WriteString(word)
		name = name[size:]
	}
	return masked.String()
}
