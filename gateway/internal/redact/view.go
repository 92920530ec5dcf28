package redact

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/dlq-gateway/dlq/gateway/internal/payload/layers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

var errBodyHidden = errors.New("the body is hidden, because it cannot be decoded")

// Source is a stored message, opened and decoded.
type Source struct {
	Message    *dlqv1.Message
	Properties map[string]string
	// Missing tells a body that is not at hand from a null one.
	Missing bool
	Stack   layers.Stack
	// Payload is the body inside the stack, if Decoded says so. PlainJSON says that it is JSON text.
	Payload            any
	Decoded, PlainJSON bool
}

// View is one message as it may be shown. It is for one goroutine.
type View struct {
	rules   *Rules
	source  Source
	secrets secrets
	// paths are those that apply to the payload.
	paths selector
	// payload and fields are without the values that paths name. They still have copies.
	payload any
	fields  map[string]any
	// headers has the value to show for each header that holds something named.
	headers map[*dlqv1.Header]string
	// bodyHits counts the values that were hidden in the body.
	bodyHits int

	// What the methods of the same names have worked out.
	value    any
	envelope map[string]any
	keeps    *bool
}

// View finds the secrets of a message.
func (r *Rules) View(source Source) *View {
	v := &View{rules: r, source: source, fields: map[string]any{}, headers: map[*dlqv1.Header]string{}}
	w := &walker{rules: r, secrets: &v.secrets}
	v.paths = v.hideEnvelopes(w)
	v.hidePayload(w, v.paths)
	v.bodyHits = w.hits
	v.hideHeaders(w)
	v.addProperties(source.Properties)
	return v
}

// hideEnvelopes returns the paths to apply to the payload. A path can start at any layer,
// so that a change of `unwrap` uncovers nothing.
func (v *View) hideEnvelopes(w *walker) selector {
	r, s := v.rules, v.rules.payload
	for _, layer := range v.source.Stack.Layers {
		maps.Copy(v.fields, w.hideFields(layer.Fields, slices.Concat(s.explicit(), r.envelope)))
		for _, header := range layer.Headers {
			if r.headers.hides(envelope.Name(header)) {
				w.addText(string(envelope.Value(header)))
			}
		}
		if layer.Record != nil {
			v.addProperties(layer.Record.Properties())
		}
		switch {
		case layer.Kind == layers.Celery:
			s = slices.Concat(s.alias("0", "args").alias("1", "kwargs"), r.payload)
		case layer.Path != nil:
			for _, step := range layer.Path {
				s, _ = s.enter(fold(step), isIndex(step))
			}
			s = slices.Concat(s, r.payload)
		}
	}
	return s
}

func (v *View) hidePayload(w *walker, s selector) {
	source, at := v.source, offPath
	if len(v.rules.payload) > 0 {
		at = wholePayload
	}
	switch {
	case source.Decoded && source.PlainJSON:
		v.payload = w.hideDocument(source.Payload, string(source.Stack.Body), s, at)
	case source.Decoded:
		v.payload = w.hide(source.Payload, s, at)
	case source.Stack.Body == nil && !source.Missing:
	case v.rules.hidesBody():
		w.unknown()
	case !source.Missing:
		v.lookForHeaders(w)
	}
}

// lookForHeaders is for a body that cannot be decoded, on a route that hides nothing in
// payloads. The body can be an envelope that holds headers.
func (v *View) lookForHeaders(w *walker) {
	text, ok := w.expand(string(v.source.Stack.Body))
	if value, isDocument := parseDocument(text); isDocument {
		w.hide(value, nil, offPath)
		return
	}
	folded := fold(text)
	holdsHeaders := strings.Contains(folded, `headers"`) || strings.Contains(folded, `messageattributes"`) ||
		strings.Contains(folded, `basicproperties"`)
	if !ok || v.source.Stack.Err != nil {
		w.hidden()
	} else if holdsHeaders {
		w.unknown()
	}
}

func (v *View) hideHeaders(w *walker) {
	for _, header := range v.source.Message.GetHeaders() {
		name, value := envelope.Name(header), string(envelope.Value(header))
		switch {
		case v.rules.headers.hides(name):
			w.addText(value)
			v.headers[header] = Hidden
		case v.rules.isCopy(fold(name)):
			v.headers[header] = Hidden
		case header.GetWireType() != "array" && header.GetWireType() != "table":
			// A header can hold a copy of the body, or other headers.
			hits := w.hits
			shown, _ := w.hideText(value, v.rules.headers, offPath).(string)
			if w.hits > hits {
				v.headers[header] = shown
			}
		}
	}
}

func (v *View) addProperties(properties map[string]string) {
	for name, value := range properties {
		if v.rules.properties.hides(name) {
			v.secrets.add(value)
		}
	}
}

// AlsoHide adds the secrets of another view. Call it before any other method.
func (v *View) AlsoHide(other *View) {
	v.secrets.unknown = v.secrets.unknown || other.secrets.unknown
	for piece, separated := range other.secrets.pieces {
		v.secrets.addPiece(piece, separated)
	}
}

// Masked says that the hidden values are not all known, so the view masks every text.
func (v *View) Masked() bool { return v.secrets.unknown }

// text returns text without the secrets.
func (v *View) text(text string, kind textKind) string {
	text = v.secrets.scrub(text, kind)
	if v.secrets.unknown {
		return v.rules.Mask(text)
	}
	return text
}

// KeepsBody says whether the body may be shown as it is stored. On a route that hides
// payload fields it never may: decoding can drop a repeated name or an unknown field.
func (v *View) KeepsBody() bool {
	if v.keeps == nil {
		v.keeps = new(!v.rules.hidesBody() && v.bodyHits == 0 && !v.bodyQuotesSecret())
	}
	return *v.keeps
}

func (v *View) bodyQuotesSecret() bool {
	if len(v.secrets.pieces) == 0 {
		return v.secrets.unknown
	}
	expanded, _ := layers.Expand(v.source.Stack.Body, layers.MaxBytes)
	texts := []string{string(expanded), jsonText(v.payload), jsonText(v.fields), string(envelope.Body(v.source.Message))}
	return v.secrets.unknown || slices.ContainsFunc(texts, func(text string) bool { return v.secrets.scrub(text, data) != text })
}

// Value implements expr.Payload.
func (v *View) Value() (any, error) {
	switch {
	case !v.source.Decoded && (v.source.Missing || v.source.Stack.Body != nil):
		return nil, errBodyHidden
	case v.KeepsBody():
		return v.source.Payload, nil
	case v.value == nil:
		v.value = v.hideCopies(v.payload, data)
	}
	return v.value, nil
}

// Envelope implements expr.Surroundings.
func (v *View) Envelope() (map[string]any, error) {
	if v.source.Missing || len(v.fields) == 0 && v.source.Stack.Err != nil {
		return nil, errBodyHidden
	}
	if v.envelope == nil {
		v.envelope, _ = v.hideCopies(v.fields, label).(map[string]any)
	}
	return v.envelope, nil
}

// Properties implements expr.Surroundings.
func (v *View) Properties() map[string]string {
	shown := maps.Clone(v.source.Properties)
	for name, value := range shown {
		shown[name] = v.text(value, label)
		if v.rules.properties.hides(name) {
			shown[name] = Hidden
		}
	}
	return shown
}

// hideCopies returns a decoded value without the secrets that it repeats.
func (v *View) hideCopies(value any, kind textKind) any {
	switch value := value.(type) {
	case string:
		return v.text(value, kind)
	case json.Number:
		if v.text(string(value), kind) != string(value) {
			return Hidden
		}
	case []any:
		shown := make([]any, len(value))
		for i, item := range value {
			shown[i] = v.hideCopies(item, kind)
		}
		return shown
	case map[string]any:
		shown := make(map[string]any, len(value))
		for name, field := range value {
			if shownName := v.text(name, data); shownName != name {
				shown[shownName] = Hidden
			} else {
				shown[name] = v.hideCopies(field, kind)
			}
		}
		return shown
	}
	return value
}
