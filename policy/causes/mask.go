package causes

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// Masked stands for a value in a pattern.
const Masked = "<*>"

// MaxPattern is the length in bytes past which a pattern is cut.
const MaxPattern = 512

// echoes are the places where well-known libraries repeat their input with no quotes that
// could be matched. The input runs from the first start to the last end.
var echoes = []struct{ start, end string }{
	{"Unexpected token ", " is not valid JSON"}, // V8
	{"[Source: ", "; line: "},                   // Jackson
	{")=(", ")"},                                // PostgreSQL
	{"Failing row contains (", ")"},             // PostgreSQL
}

// Mask replaces the values in an error message: numbers, ids, dates, email addresses, URLs,
// paths, host names and quoted input. It keeps statuses, error codes and the names of fields,
// and collapses white space. It stops soon after MaxPattern bytes.
func Mask(text string) string {
	for _, echo := range echoes {
		before, rest, found := strings.Cut(text, echo.start)
		if !found {
			continue
		}
		if end := strings.LastIndex(rest, echo.end); end >= 0 {
			text = before + echo.start + Masked + rest[end:]
		}
	}
	m := masker{out: make([]byte, 0, min(len(text), MaxPattern)+len(Masked))}
	m.add(text)
	return string(bytes.TrimSuffix(m.out, []byte(" ")))
}

// MaskPointer replaces the array indexes and the ids in a JSON Pointer with "*".
func MaskPointer(pointer string) string {
	segments := strings.Split(pointer, "/")
	for i, segment := range segments {
		if isID(segment) {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

// isID says whether a key is data. A name with a few digits, such as line2 or sha256, is a field.
func isID(key string) bool {
	digits := countDigits(key)
	return digits > 3 || digits > 0 && digits == len(key) || strings.LastIndexByte(key, '@') > 0
}

type masker struct {
	out []byte
	// braces counts the open ones. lastValue is the latest quoted text that was masked.
	braces    int
	lastValue string
}

func (m *masker) add(text string) {
	for text != "" && len(m.out) <= MaxPattern+leadReach {
		size := 1
		switch c := text[0]; {
		case c <= ' ':
			if len(m.out) > 0 && m.out[len(m.out)-1] != ' ' {
				m.out = append(m.out, ' ')
			}
		case isQuote(c):
			size = m.addQuoted(text)
		case isPathByte(c):
			size = m.addChunk(text)
		default:
			m.out = append(m.out, c)
			switch c {
			case '{':
				m.braces++
			case '}':
				m.braces--
			}
		}
		text = text[size:]
	}
}

func (m *masker) lead() lead { return leadOf(string(m.out[max(0, len(m.out)-leadReach):])) }

func isPathByte(c byte) bool {
	return isAddressByte(c) || c == '/' || c == '\\' || c == '~' || c == '%' || c >= utf8.RuneSelf
}

// addChunk handles the URL, the path or the words at the start of text, and returns their length.
func (m *masker) addChunk(text string) int {
	size := prefixLength(text, isPathByte)
	chunk, after := text[:size], text[size:]
	isURL := strings.HasPrefix(after, "://") && prefixLength(chunk, isAddressByte) == size
	if isURL || m.isPath(chunk, after) {
		if isURL || strings.HasPrefix(after, "?") {
			size = prefixLength(text, func(c byte) bool { return c > ' ' && c != '"' && c != '`' && c != '>' })
		}
		m.addMask()
		return max(1, len(strings.TrimRight(text[:size], ".,:;)]'")))
	}
	for at := 0; at < size; {
		run := prefixLength(text[at:], isAddressByte)
		if run == 0 {
			m.out = append(m.out, text[at])
		} else {
			m.addRun(text[at:at+run], text[at+run:])
		}
		at += max(run, 1)
	}
	return size
}

// isPath tells a file's or a URL's path from "and/or", and from a pointer to a field.
func (m *masker) isPath(chunk, after string) bool {
	if chunk[0] == '\\' {
		return strings.Count(chunk, `\`) > 1 && (bytes.HasSuffix(m.out, []byte(":")) || strings.HasPrefix(chunk, `\\`))
	}
	slashes := strings.Count(chunk, "/")
	if slashes == 0 || bytes.HasSuffix(m.out, []byte("#")) || startsWithAny(strings.TrimLeft(after, `'"`), nameFollowers) {
		return false
	}
	return slashes > 1 || hasKnownEnding(chunk)
}

func hasKnownEnding(name string) bool {
	name = strings.TrimRight(name, ".")
	dot := strings.LastIndexByte(name, '.')
	return dot > 0 && dot+1 < len(name) && !isUpper(name[dot+1]) && cueOf(name[dot+1:]).has(cueEnding)
}

// addRun handles words joined by dots, pluses and at signs.
func (m *masker) addRun(run, after string) {
	if name := strings.TrimRight(run, "."); strings.Contains(name, ".") {
		at := strings.IndexByte(name, '@')
		if at > 0 && strings.Contains(name[at:], ".") {
			m.addMask()
			return
		}
		hasPort := len(after) > 1 && after[0] == ':' && isDigit(after[1]) && strings.Count(name, ".") > 1
		if hasPort || hasKnownEnding(name) && !strings.HasPrefix(after, "(") {
			m.addMask()
			m.out = append(m.out, run[len(name):]...)
			return
		}
	}
	for run != "" {
		size := max(prefixLength(run, isWordByte), 1)
		word, rest := run[:size], run[size:]
		if rest == "" {
			rest = after
		}
		if m.isValue(word, rest) {
			m.addMask()
		} else {
			m.out = append(m.out, word...)
		}
		run = run[size:]
	}
}

func (m *masker) isValue(word, after string) bool {
	switch {
	case countDigits(word) > 0:
		return !isCode(m.lead(), word, after)
	case len(word) >= 8 && strings.Trim(word, "abcdefABCDEF-") == "":
		return true
	case !isUpper(word[0]) || !cueOf(word).has(cueDate):
		return false
	}
	next := strings.TrimLeft(after, ", ")
	nextWord := next[:prefixLength(next, isWordByte)]
	return countDigits(nextWord) > 0 || cueOf(nextWord).has(cueDate) || bytes.HasSuffix(m.out, []byte(Masked+" "))
}

// addMask merges with a mask just before it, so that 2, 2.5, 10.0.0.1:80 and
// the list "1, 2, 3" all come out alike.
func (m *masker) addMask() {
	for _, joint := range [...]string{".", ":", "/", "+", ",", ", ", " "} {
		before, joined := bytes.CutSuffix(m.out, []byte(joint))
		if joined && bytes.HasSuffix(before, []byte(Masked)) {
			m.out = before
			return
		}
	}
	m.out = append(m.out, Masked...)
}
