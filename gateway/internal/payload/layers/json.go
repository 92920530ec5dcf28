package layers

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// object is a decoded JSON object. A nil one has no fields.
type object = map[string]any

// parseObject returns nil unless text is a JSON object.
func parseObject(text []byte) object {
	value, _ := schemas.ParseJSON(string(text))
	return asObject(value)
}

func asObject(value any) object {
	fields, _ := value.(object)
	return fields
}

func asText(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case json.Number:
		return string(value)
	case bool:
		return strconv.FormatBool(value)
	}
	return ""
}

func hasTexts(fields object, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		_, isText := fields[name].(string)
		return !isText
	})
}

func has(fields object, name string) bool {
	_, found := fields[name]
	return found
}

// at follows a path of names and indexes. It returns nil if that leads nowhere.
func at(value any, path ...string) any {
	for _, step := range path {
		items, isArray := value.([]any)
		if !isArray {
			value = asObject(value)[step]
			continue
		}
		index, err := strconv.Atoi(step)
		if err != nil || index >= len(items) {
			return nil
		}
		value = items[index]
	}
	return value
}

// headersOf returns the fields of an object as headers, in order of name. path leads
// from each field to its value.
func headersOf(value any, path ...string) []*dlqv1.Header {
	fields := asObject(value)
	var headers []*dlqv1.Header
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		headers = append(headers, envelope.NewHeader(name, []byte(asText(at(fields[name], path...)))))
	}
	return headers
}

var byteOrderMark = []byte("\uFEFF")

// spanAt returns where the value at a path starts and ends. text must be valid JSON
// that has the path. Of a repeated name the last counts, as it does in decoding.
func spanAt(text []byte, path ...string) (start, end int) {
	start, end = len(text)-len(bytes.TrimPrefix(text, byteOrderMark)), len(text)
	for _, step := range path {
		base := start
		decoder := json.NewDecoder(bytes.NewReader(text[start:end]))
		opening, _ := decoder.Token()
		for index := 0; decoder.More(); index++ {
			var name json.Token = strconv.Itoa(index)
			if opening == json.Delim('{') {
				name, _ = decoder.Token()
			}
			var value json.RawMessage
			if decoder.Decode(&value) != nil {
				break
			}
			if name == step {
				end = base + int(decoder.InputOffset())
				start = end - len(value)
			}
		}
	}
	return start, end
}

func rawAt(text []byte, path ...string) []byte {
	start, end := spanAt(text, path...)
	return text[start:end:end]
}

// replaceAt returns a copy of text with another JSON value at a path.
func replaceAt(text, value []byte, path ...string) []byte {
	start, end := spanAt(text, path...)
	return slices.Concat(text[:start], value, text[end:])
}

// spelling is how a carrier writes its body as a JSON value.
type spelling int

const (
	inline spelling = iota
	quoted
	quotedBase64
)

func (s spelling) write(inner []byte) ([]byte, error) {
	switch {
	case s == inline && !json.Valid(inner):
		return nil, errors.New("the body must be JSON")
	case s == inline:
		return inner, nil
	case s == quotedBase64:
		return json.Marshal(append([]byte{}, inner...))
	case !utf8.Valid(inner):
		return nil, errors.New("the body must be UTF-8 text")
	}
	return schemas.FormatJSON(string(inner))
}

// carry returns the layer of a JSON envelope whose body is at a path. Text that should
// be base64 and is not is taken as it is.
func carry(kind Kind, outer []byte, doc object, path []string, spelt spelling) *Layer {
	last := len(path) - 1
	layer := &Layer{Kind: kind, Path: path, Fields: maps.Clone(asObject(at(doc, path[:last]...)))}
	delete(layer.Fields, path[last])
	if spelt == inline {
		layer.Inner = rawAt(outer, path...)
	} else {
		layer.Inner = []byte(asText(at(doc, path...)))
	}
	if spelt == quotedBase64 && len(layer.Inner) > 0 {
		if decoded, ok := decodeBase64([]byte(strings.ReplaceAll(string(layer.Inner), "\n", ""))); ok {
			layer.Inner = decoded
		} else {
			spelt = quoted
		}
	}
	layer.close = func(inner []byte) ([]byte, error) {
		value, err := spelt.write(inner)
		if err != nil {
			return nil, err
		}
		return replaceAt(outer, value, path...), nil
	}
	return layer
}
