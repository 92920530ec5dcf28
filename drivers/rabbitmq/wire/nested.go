package wire

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	amqp "github.com/rabbitmq/amqp091-go"
)

// spellNested writes an array or table as JSON that keeps every type. Text,
// int64, bool, void and arrays are JSON's own. Anything else is an object whose
// one key is the wire type: {"int32":"5"}, {"bytes":"AAE="}, {"table":{…}}.
// A table's names are percent-encoded, since they need not be UTF-8.
func spellNested(value any) string {
	text, _ := json.Marshal(toJSON(value)) // toJSON leaves nothing that Marshal refuses
	return string(text)
}

func toJSON(value any) any {
	switch v := value.(type) {
	case nil, bool, int64:
		return v
	case string:
		if utf8.ValidString(v) {
			return v
		}
		return map[string]any{"string": []byte(v)}
	case []byte:
		return map[string]any{"bytes": base64.StdEncoding.EncodeToString(v)}
	case time.Time:
		return map[string]any{"timestamp": strconv.FormatInt(v.Unix(), 10)}
	case amqp.Decimal:
		return map[string]any{"decimal": spellDecimal(v)}
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = toJSON(item)
		}
		return items
	case amqp.Table:
		entries := make(map[string]any, len(v))
		for name, entry := range v {
			entries[url.PathEscape(name)] = toJSON(entry)
		}
		return map[string]any{"table": entries}
	}
	// The remaining numbers have the wire type of their Go name.
	return map[string]any{fmt.Sprintf("%T", value): fmt.Sprint(value)}
}

func parseNested(text string) (any, bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil || decoder.InputOffset() != int64(len(text)) {
		return nil, false
	}
	return fromJSON(value)
}

func fromJSON(value any) (any, bool) {
	switch v := value.(type) {
	case json.Number:
		return parseInteger[int64](v.String())
	case []any:
		for i, item := range v {
			var ok bool
			v[i], ok = fromJSON(item)
			if !ok {
				return nil, false
			}
		}
	case map[string]any:
		if len(v) != 1 {
			return nil, false
		}
		for wireType, content := range v {
			return fromTagged(wireType, content)
		}
	}
	return value, true
}

func fromTagged(wireType string, content any) (any, bool) {
	if entries, ok := content.(map[string]any); ok && wireType == "table" {
		table := make(amqp.Table, len(entries))
		for escaped, entry := range entries {
			name, err := url.PathUnescape(escaped)
			table[name], ok = fromJSON(entry)
			if !ok || err != nil {
				return nil, false
			}
		}
		return table, true
	}
	text, ok := content.(string)
	if !ok || wireType == "table" || wireType == "array" {
		return nil, false
	}
	if wireType == "string" || wireType == "bytes" {
		data, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return nil, false
		}
		text = string(data)
	}
	return parse(wireType, text)
}
