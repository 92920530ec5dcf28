package schemas

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	byteOrderMark = "\uFEFF"
	// Validation is exact, so it would spend minutes on a number such as 1e999999999.
	maxNumberLength   = 1000
	maxExponentDigits = 3
)

// SyntaxError says where and why text is not acceptable JSON. It quotes none of it.
type SyntaxError struct {
	Offset  int
	Problem string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("not valid JSON: %s at byte %d", e.Problem, e.Offset)
}

// ParseJSON decodes as encoding/json does with UseNumber, but within the limits on
// payloads and several times faster, because strings share the memory of text. It
// ignores a byte order mark and refuses invalid UTF-8.
func ParseJSON(text string) (any, error) { return parseJSON(text, nil) }

func parseJSON(text string, only skimmer) (any, error) {
	p := jsonParser{text: text, only: only}
	if strings.HasPrefix(text, byteOrderMark) {
		p.at = len(byteOrderMark)
	}
	value := p.value(0)
	p.skipSpace()
	if p.at < len(text) {
		p.fail("text after the value")
	}
	if p.err != nil {
		return nil, p.err
	}
	return value, nil
}

// FormatJSON spells out a decoded value, compactly and with its keys sorted.
func FormatJSON(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}

// jsonParser keeps its first error and then skips to the end, so every loop stops.
type jsonParser struct {
	text   string
	at     int
	values int
	err    *SyntaxError
	// only is nil unless some top-level fields are to be left out.
	only skimmer
}

func (p *jsonParser) fail(problem string) {
	if p.err == nil {
		p.err = &SyntaxError{Offset: p.at, Problem: problem}
	}
	p.at = len(p.text)
}

func (p *jsonParser) unexpected() {
	if p.at >= len(p.text) {
		p.fail("unexpected end")
	} else {
		p.fail("unexpected character")
	}
}

// skipSpace returns the next byte that is not white space, or 0 at the end.
func (p *jsonParser) skipSpace() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// take consumes the next byte if it is c.
func (p *jsonParser) take(c byte) bool {
	if p.at < len(p.text) && p.text[p.at] == c {
		p.at++
		return true
	}
	return false
}

func (p *jsonParser) takeAfterSpace(c byte) bool {
	p.skipSpace()
	return p.take(c)
}

func (p *jsonParser) expect(c byte) {
	if !p.takeAfterSpace(c) {
		p.unexpected()
	}
}

func (p *jsonParser) value(depth int) any {
	p.values++
	if p.values > maxValues {
		p.fail(fmt.Sprintf("more than %d values", maxValues))
	}
	switch c := p.skipSpace(); c {
	case '{', '[':
		if depth >= maxDepth {
			p.fail(fmt.Sprintf("more than %d levels of nesting", maxDepth))
			return nil
		}
		p.at++
		if c == '{' {
			return p.object(depth + 1)
		}
		return p.array(depth + 1)
	case '"':
		return p.quoted()
	case 't':
		return p.literal("true", true)
	case 'f':
		return p.literal("false", false)
	case 'n':
		return p.literal("null", nil)
	}
	return p.number()
}

func (p *jsonParser) object(depth int) map[string]any {
	// Gathering the members first lets the map be made at its final size.
	type member struct {
		name  string
		value any
	}
	members := make([]member, 0, 24)
	if !p.takeAfterSpace('}') {
		for more := true; more; more = p.takeAfterSpace(',') {
			name := p.quoted()
			p.expect(':')
			if p.only != nil && depth == 1 && !p.only[name] {
				p.skip(depth)
			} else {
				members = append(members, member{name, p.value(depth)})
			}
		}
		p.expect('}')
	}
	object := make(map[string]any, len(members))
	for _, m := range members {
		object[m.name] = m.value
	}
	return object
}

func (p *jsonParser) array(depth int) []any {
	if p.takeAfterSpace(']') {
		return []any{}
	}
	items := make([]any, 0, 4)
	for more := true; more; more = p.takeAfterSpace(',') {
		items = append(items, p.value(depth))
	}
	p.expect(']')
	return items
}

func (p *jsonParser) literal(word string, value any) any {
	for i := range len(word) {
		if !p.take(word[i]) {
			p.unexpected()
		}
	}
	return value
}

// plainBytes marks the bytes that stand for themselves in a string.
var plainBytes = func() (plain [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		plain[c] = c != '"' && c != '\\'
	}
	return plain
}()

func (p *jsonParser) quoted() string {
	p.expect('"')
	text, start := p.text, p.at
	var escaped, wide bool
	end := start
	for ; end < len(text); end++ {
		c := text[end]
		if plainBytes[c] {
			continue
		}
		if c == '"' || c < ' ' {
			break
		}
		if c == '\\' {
			escaped = true
			end++
		} else {
			wide = true
		}
	}
	p.at = min(end, len(text))
	if !p.take('"') {
		p.unexpected()
		return ""
	}
	if wide && !utf8.ValidString(text[start:end]) {
		p.fail("invalid UTF-8 in the string that ends")
	}
	if !escaped {
		return text[start:end]
	}
	var unescaped string
	if json.Unmarshal([]byte(text[start-1:end+1]), &unescaped) != nil {
		p.fail("a bad escape in the string that ends")
	}
	return unescaped
}

func (p *jsonParser) number() json.Number {
	start := p.at
	p.take('-')
	if !p.take('0') {
		p.digits()
	}
	if p.take('.') {
		p.digits()
	}
	var exponent string
	if p.take('e') || p.take('E') {
		_ = p.take('+') || p.take('-')
		exponent = strings.TrimLeft(p.digits(), "0")
	}
	if p.at-start > maxNumberLength || len(exponent) > maxExponentDigits {
		p.fail("an oversized number that ends")
	}
	return json.Number(p.text[start:p.at])
}

// digits consumes one digit or more.
func (p *jsonParser) digits() string {
	start := p.at
	for p.at < len(p.text) && p.text[p.at]-'0' <= 9 {
		p.at++
	}
	if p.at == start {
		p.unexpected()
	}
	return p.text[start:p.at]
}
