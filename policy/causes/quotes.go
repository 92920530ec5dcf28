package causes

import (
	"bytes"
	"strings"
)

// closingQuote returns the index of the quote that closes the one at the start of text, or -1.
// A quote with a letter after it is an apostrophe.
func closingQuote(text string) int {
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && i+2 < len(text):
			i++
		case text[i] == text[0] && (i+1 == len(text) || !isLetter(text[i+1]) && !isDigit(text[i+1])):
			return i
		}
	}
	return -1
}

// addQuoted handles the quote at the start of text with what it encloses, and returns their length.
func (m *masker) addQuoted(text string) int {
	quote, l, end := text[0], m.lead(), -1
	// Python writes bytes as b'…'.
	if l.gap != "" || l.word == "" || l.word == "b" {
		end = closingQuote(text)
	}
	holdsJSON := strings.HasPrefix(text[1:], `{"`) || strings.HasPrefix(text[1:], `[{"`)
	if holdsJSON && end > 0 {
		end = -1
		if m.introducesValue(l) {
			end = strings.LastIndexByte(text, quote)
		}
	}
	if end <= 0 {
		m.out = append(m.out, quote)
		return 1
	}
	content, after := text[1:end], text[end+1:]
	named := isName(l, after) || len(m.out) == 0 && after == "" || m.braces > 0 && strings.HasPrefix(after, ":")
	repeats := content != "" && strings.HasSuffix(m.lastValue, content)
	isValue := !named && (repeats || m.introducesValue(l) || isQuotedPath(content))
	m.out = append(m.out, quote)
	start := len(m.out)
	switch {
	case isValue:
		m.out, m.lastValue = append(m.out, Masked...), content
	case named && isPlainName(content, l):
		m.out = append(m.out, content...)
	default:
		m.add(content)
		// Part of a single word was masked, so all of it is a value: 'SKU/12'.
		if !named && bytes.Contains(m.out[start:], []byte(Masked)) && !strings.Contains(content, " ") {
			m.out = append(m.out[:start], Masked...)
		}
	}
	m.out = append(m.out, quote)
	return end + 1
}

// introducesValue says whether what is quoted after these words is surely input.
func (m *masker) introducesValue(l lead) bool {
	kind := cueOf(l.word)
	switch gap := strings.TrimSpace(l.gap); {
	case gap == "=", m.braces > 0 && (gap == `":` || gap == "':"):
		return !kind.has(cueCause | cueName)
	case l.is("parsing"):
		// Go's strconv says `parsing "abc"`. Others say "error parsing 'amount'".
		return l.prior == ""
	case l.is("base"):
		return true // Python's "invalid literal for int() with base 10"
	}
	return kind.has(cueValue) && l.adjoins()
}

func isQuotedPath(content string) bool {
	return strings.Count(content, "/") > 1 && startsWithAny(content, []string{"/", "./", "../", "~/"})
}

// isPlainName says whether a name is kept with its digits, as line2 is. An id such as u17 is not.
func isPlainName(name string, l lead) bool {
	if prefixLength(name, isAddressByte) < len(name) {
		return false
	}
	return cueOf(l.word).has(cueConstraint) || countDigits(name) == 1 && prefixLength(name, isLetter) >= 4 && !strings.Contains(name, "@")
}
