package payload

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/payload/layers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Prefilter rules letters out of a `contains` search by their stored bytes, which is many
// times faster than Match. It never rules a letter in. It is for one goroutine.
//
// Match also finds text that was joined from two fields, or JSON with other spacing. So the
// prefilter asks only that each word of the text is somewhere in the letter.
type Prefilter struct {
	// words are ASCII and in lower case, the longest first.
	words [][]byte
	// letter is the id that the text could be.
	letter  int64
	lowered []byte
}

// lowerToASCII are the only other characters whose lower case is ASCII: the Kelvin sign and İ.
var lowerToASCII = [][]byte{[]byte("\u212a"), []byte("\u0130")}

// Prefilter returns nil if the search has no text that stored bytes can tell anything about.
func (s *Search) Prefilter() *Prefilter {
	words := bytes.FieldsFunc([]byte(s.contains), func(r rune) bool {
		return r <= ' ' || r >= utf8.RuneSelf || strings.ContainsRune(`{}[]:,"\`, r)
	})
	if len(words) == 0 {
		return nil
	}
	slices.SortStableFunc(words, func(a, b []byte) int { return cmp.Compare(len(b), len(a)) })
	letter, _ := strconv.ParseInt(strings.TrimPrefix(string(s.contains), "letter "), 10, 64)
	return &Prefilter{words: words, letter: letter}
}

// RulesOut says that Match is sure to find the letter readable, and without the text.
// record is an encoded dlq.v1.Letter with the message and its latest failure.
func (p *Prefilter) RulesOut(in *Inspector, id int64, record, body []byte, detail string) bool {
	if id == p.letter || in.Redacts() || !in.schemas.OnlyJSON() || bytes.IndexByte(body, '\\') >= 0 {
		return false
	}
	p.lowered = append(append(append(p.lowered[:0], body...), record...), detail...)
	lowerASCII(p.lowered)
	absent := slices.IndexFunc(p.words, func(word []byte) bool { return !bytes.Contains(p.lowered, word) })
	if absent < 0 || slices.ContainsFunc(lowerToASCII, func(char []byte) bool { return bytes.Contains(p.lowered, char) }) {
		return false
	}
	return !layers.MayBeWrapped(body, record) && !in.mayRender(record, needle(p.words[absent]))
}

// lowerASCII works on eight bytes at a time.
func lowerASCII(text []byte) {
	const ones = 0x0101010101010101
	for ; len(text) >= 8; text = text[8:] {
		eight := binary.LittleEndian.Uint64(text)
		seven := eight & (0x7f * ones)
		// The top bit of a byte is set if the byte is from A to Z.
		upper := (seven + (0x80-'A')*ones) &^ (seven + (0x7f-'Z')*ones) &^ eight & (0x80 * ones)
		binary.LittleEndian.PutUint64(text, eight|upper>>2)
	}
	for i, char := range text {
		if 'A' <= char && char <= 'Z' {
			text[i] = char + 'a' - 'A'
		}
	}
}

// mayRender says whether a word can be in a header or a property that is not stored as text.
func (in *Inspector) mayRender(record []byte, word needle) bool {
	hasProperties := slices.ContainsFunc(in.drivers, func(d drivers.Driver) bool { return d.ReadProperties != nil })
	if !hasProperties && hasOnlyTextHeaders(record) {
		return false
	}
	var letter dlqv1.Letter
	if proto.Unmarshal(record, &letter) != nil || letter.GetMessage() == nil {
		return true
	}
	for _, header := range letter.GetMessage().GetHeaders() {
		if word.isIn(string(envelope.Value(header))) {
			return true
		}
	}
	stored := body{inspector: in, message: letter.GetMessage()}
	for _, value := range stored.Properties() {
		if word.isIn(value) {
			return true
		}
	}
	return false
}

// hasOnlyTextHeaders is false for a damaged record too.
func hasOnlyTextHeaders(record []byte) bool {
	const letterMessage, messageHeaders, headerInteger, headerTime = 6, 8, 5, 9
	hasMessage := false
	isText := func(number protowire.Number, _ []byte) bool { return number < headerInteger || number > headerTime }
	return everyField(record, func(number protowire.Number, message []byte) bool {
		hasMessage = hasMessage || number == letterMessage
		return number != letterMessage || everyField(message, func(number protowire.Number, header []byte) bool {
			return number != messageHeaders || everyField(header, isText)
		})
	}) && hasMessage
}

// everyField says whether an encoded message is whole, and test is true of each field.
// content is nil for a number.
func everyField(message []byte, test func(number protowire.Number, content []byte) bool) bool {
	for len(message) > 0 {
		number, kind, tagSize := protowire.ConsumeTag(message)
		if tagSize < 0 {
			return false
		}
		var content []byte
		size := protowire.ConsumeFieldValue(number, kind, message[tagSize:])
		if kind == protowire.BytesType {
			content, _ = protowire.ConsumeBytes(message[tagSize:])
		}
		if size < 0 || !test(number, content) {
			return false
		}
		message = message[tagSize+size:]
	}
	return true
}
