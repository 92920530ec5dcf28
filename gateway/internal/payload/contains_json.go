package payload

import (
	"bytes"
	"encoding/json"
	"strings"
)

// asJSON returns the needle as compact JSON would spell it, so that text copied from an
// indented payload finds that payload. It is empty if the needle does not look like JSON.
func (n needle) asJSON() needle {
	text := string(n)
	if !strings.ContainsAny(text, `"[]`) {
		return ""
	}
	// The copy can start inside a name or a value. Its first quote then closes a string.
	_, afterQuote, hasQuote := strings.Cut(text, `"`)
	inString := hasQuote && strings.IndexAny(strings.TrimLeft(afterQuote, jsonSpace), ":,}]") == 0
	var compact []byte
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case inString && char == '\\' && i+1 < len(text):
			compact = append(compact, char, text[i+1])
			i++
		case char == '"':
			compact, inString = append(compact, char), !inString
		case !inString && strings.IndexByte(jsonSpace, char) >= 0 && isBesidePunctuation(text, i):
		default:
			compact = append(compact, char)
		}
	}
	return needle(compact)
}

const jsonSpace = " \t\r\n"

// isBesidePunctuation says whether the spaces around a place touch one of JSON's marks.
func isBesidePunctuation(text string, at int) bool {
	const marks = "{}[]:,"
	before, after := strings.TrimRight(text[:at], jsonSpace), strings.TrimLeft(text[at:], jsonSpace)
	return strings.ContainsAny(before[max(0, len(before)-1):], marks) || strings.IndexAny(after, marks) == 0
}

// isInCompactBody looks in the payload as compact JSON: as it was written, and then decoded.
func (n needle) isInCompactBody(shown *searchView) bool {
	if shown.redacted == nil || shown.redacted.KeepsBody() {
		body := shown.stored.layers().Body
		var compact bytes.Buffer
		if json.Compact(&compact, body) == nil {
			found := n.isIn(compact.String())
			if found || bytes.IndexByte(body, '\\') < 0 {
				return found
			}
		}
	}
	value, _ := shown.input.Payload.Value()
	return value != nil && n.isIn(jsonText(value))
}
