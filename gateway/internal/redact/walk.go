package redact

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/dlq-gateway/dlq/gateway/internal/payload/layers"
	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
)

// place says what the paths expect of a value. It decides about text and numbers that
// stand where an object should: a payload of the wrong shape is a typical dead letter.
type place int

const (
	// offPath is a value that no path names.
	offPath place = iota
	// onPath is a field that a path names on its way to a hidden one.
	onPath
	// wholePayload is the payload itself.
	wholePayload
	// carriedBody is the body of an envelope that the route does not open.
	carriedBody
)

// shortestEncoded is the length from which text is tried as base64.
const shortestEncoded = 12

// walker hides values by their paths, and notes them as secrets.
type walker struct {
	rules   *Rules
	secrets *secrets
	// hits counts the values that it has hidden.
	hits int
	// depth and expanded bound the work on documents inside strings.
	depth, expanded int
}

// isCopy names the headers in which frameworks repeat the payload in a form of their own.
func (r *Rules) isCopy(folded string) bool {
	return len(r.payload) > 0 && (folded == "argsrepr" || folded == "kwargsrepr" || folded == "springdeserializerexceptionvalue")
}

func (w *walker) hidden() any {
	w.hits++
	return Hidden
}

// unknown hides a value in which the secrets cannot be told from the rest.
func (w *walker) unknown() any {
	w.secrets.unknown = true
	return w.hidden()
}

// hide returns a copy of value without what s selects.
func (w *walker) hide(value any, s selector, at place) any {
	if s.hidesAll() {
		w.addAll(value)
		return w.hidden()
	}
	switch value := value.(type) {
	case map[string]any:
		return w.hideFields(value, s)
	case []any:
		if layers.IsCeleryBody(value) {
			s = s.alias("args", "0").alias("kwargs", "1")
		}
		shown := make([]any, len(value))
		for i, item := range value {
			next, _ := s.enter(strconv.Itoa(i), true)
			if len(next) == 0 {
				shown[i] = w.hide(item, nil, offPath)
			} else {
				shown[i] = w.hide(item, next, min(at, onPath))
			}
		}
		return shown
	case string:
		return w.hideText(value, s, at)
	case json.Number:
		if at != offPath {
			w.secrets.add(string(value))
			return w.hidden()
		}
	}
	return value
}

func (w *walker) hideFields(fields map[string]any, s selector) map[string]any {
	bodyField := layers.BodyField(fields)
	if bodyField != "" {
		s = slices.Concat(s, w.rules.envelope)
	}
	shown := make(map[string]any, len(fields))
	for name, field := range fields {
		folded := fold(name)
		next, named := w.rules.enterField(s, folded)
		switch {
		case w.rules.isCopy(folded):
			shown[name] = w.hidden()
		case name == bodyField && name != "" && len(w.rules.payload) > 0:
			shown[name] = w.hide(field, next, carriedBody)
		case named:
			shown[name] = w.hide(field, next, onPath)
		default:
			shown[name] = w.hide(field, next, offPath)
		}
	}
	return shown
}

// hideText looks into a string, which can hold another document.
func (w *walker) hideText(text string, s selector, at place) any {
	inner, ok := w.expand(text)
	if !ok {
		return w.unknown()
	}
	if value, ok := parseDocument(inner); ok {
		w.depth++
		shown := w.hideDocument(value, inner, slices.Concat(s, w.rules.payload), at)
		w.depth--
		if at == onPath || at == wholePayload {
			return w.hidden()
		}
		// The text itself can hold more than decoding kept, so it is never shown.
		return jsonText(shown)
	}
	mentioned := w.rules.mentioned(inner)
	switch {
	case at >= wholePayload, at == onPath && mentioned != nil:
		return w.unknown()
	case looksLikeJSON(inner) && len(w.rules.payload) > 0 && (len(s) > 0 || mentioned != nil):
		// It is a broken document, and may have been cut before or within a secret.
		return w.unknown()
	case text == "":
	case at == onPath:
		w.secrets.add(text)
		return w.hidden()
	case mentioned != nil:
		for _, value := range mentioned {
			w.secrets.add(value)
		}
		return w.hidden()
	}
	return text
}

// hideDocument is hide for a value that was decoded from JSON text.
func (w *walker) hideDocument(value any, text string, s selector, at place) any {
	// Decoding keeps only the last value of a repeated name. An earlier one can be a secret.
	if len(w.rules.payload) > 0 && countNames(text) != countFields(value) {
		w.secrets.unknown = true
	}
	return w.hide(value, s, at)
}

// expand undoes base64 and compression. It fails past a limit.
func (w *walker) expand(text string) (string, bool) {
	if w.depth > layers.MaxDepth {
		return "", false
	}
	if len(text) < shortestEncoded || looksLikeJSON(text) {
		return text, true
	}
	inner, err := layers.Expand([]byte(text), max(layers.MaxBytes-w.expanded, 0))
	if len(inner) > len(text) {
		w.expanded += len(inner)
	}
	if err != nil {
		w.expanded = layers.MaxBytes
	}
	return string(inner), err == nil
}

// addAll notes every value within a hidden one.
func (w *walker) addAll(value any) {
	switch value := value.(type) {
	case json.Number:
		w.secrets.add(string(value))
	case string:
		w.addText(value)
	case []any:
		for _, item := range value {
			w.addAll(item)
		}
	case map[string]any:
		for name, field := range value {
			if IsData(name) {
				w.secrets.add(name)
			}
			// SNS and EasyNetQ put a header's type beside its value.
			if name != "Type" || value["Value"] == nil {
				w.addAll(field)
			}
		}
	}
}

// IsData says whether a field's name looks like a value, such as a card number or an address.
func IsData(name string) bool { return strings.Contains(name, "@") || countDigits(name) > 3 }

func (w *walker) addText(text string) {
	inner, ok := w.expand(text)
	value, isDocument := parseDocument(inner)
	switch {
	case isDocument:
		w.depth++
		w.addAll(value)
		w.depth--
	case !ok || looksLikeJSON(inner):
		w.secrets.unknown = true
	}
	if !isDocument || inner != text {
		w.secrets.add(text)
	}
}

func looksLikeJSON(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n\uFEFF")
	return strings.HasPrefix(text, `{"`) || strings.HasPrefix(text, `["`) || strings.HasPrefix(text, `[{`) || strings.HasPrefix(text, `"{`)
}

// parseDocument decodes text that is a JSON object, array or string.
func parseDocument(text string) (any, bool) {
	start := strings.TrimLeft(text, " \t\r\n\uFEFF")
	if start == "" || !strings.Contains(`{["`, start[:1]) {
		return nil, false
	}
	value, err := schemas.ParseJSON(text)
	return value, err == nil
}

// countNames counts the fields that valid JSON text spells out.
func countNames(text string) (names int) {
	inString := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case c == ':' && !inString:
			names++
		}
	}
	return names
}

func countFields(value any) (fields int) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			fields += countFields(item)
		}
	case map[string]any:
		for _, field := range value {
			fields += 1 + countFields(field)
		}
	}
	return fields
}

func jsonText(decoded any) string {
	text, _ := schemas.FormatJSON(decoded) // every decoded value has a JSON form
	return string(text)
}
