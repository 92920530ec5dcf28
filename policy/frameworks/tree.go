package frameworks

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// A header can hold a tree in two ways: as plain JSON, or as an AMQP table or array.
// The RabbitMQ driver writes those as JSON too, with each value that JSON has no type
// for inside an object that names the type: {"table":{"count":{"int32":"5"}}}.

// maxTree is the largest header that is parsed as a tree, in bytes.
const maxTree = 1 << 20

// anyKey in a path stands for each key of an object.
const anyKey = "*"

func isAMQPTree(header *dlqv1.Header) bool {
	return header.GetWireType() == "table" || header.GetWireType() == "array"
}

// parseJSON returns nil for a header that is not JSON.
func parseJSON(header *dlqv1.Header) any {
	value := envelope.Value(header)
	if len(value) > maxTree || !json.Valid(value) {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(string(value)))
	decoder.UseNumber()
	var tree any
	_ = decoder.Decode(&tree) // It is valid.
	return tree
}

// parseTree returns a header's tree with no AMQP types in it.
func parseTree(header *dlqv1.Header) any {
	if isAMQPTree(header) {
		return withoutTypes(parseJSON(header))
	}
	return parseJSON(header)
}

func withoutTypes(node any) any {
	switch node := node.(type) {
	case []any:
		for i, item := range node {
			node[i] = withoutTypes(item)
		}
	case map[string]any:
		for wireType, content := range node {
			return typedValue(wireType, content)
		}
	}
	return node
}

func typedValue(wireType string, content any) any {
	if entries, isTable := content.(map[string]any); isTable {
		table := make(map[string]any, len(entries))
		for escaped, entry := range entries {
			name, _ := url.PathUnescape(escaped) // The driver escaped it.
			table[name] = withoutTypes(entry)
		}
		return table
	}
	if text, isText := content.(string); isText && (wireType == "bytes" || wireType == "string") {
		data, _ := base64.StdEncoding.DecodeString(text) // The driver encoded it.
		return string(data)
	}
	return content
}

// follow returns the node at a path. A negative index counts from the end of a list.
func follow(node any, path []string) (any, bool) {
	if len(path) == 0 {
		return node, true
	}
	switch node := node.(type) {
	case []any:
		index, err := strconv.Atoi(path[0])
		if index < 0 {
			index += len(node)
		}
		if err == nil && index >= 0 && index < len(node) {
			return follow(node[index], path[1:])
		}
	case map[string]any:
		for _, key := range keysFor(node, path[0]) {
			if found, ok := follow(node[key], path[1:]); ok {
				return found, true
			}
		}
	}
	return nil, false
}

// keysFor lists the keys of an object that one step of a path selects.
func keysFor(object map[string]any, step string) []string {
	if step == anyKey {
		return slices.Sorted(maps.Keys(object))
	}
	if _, found := object[step]; found {
		return []string{step}
	}
	return nil
}

// nodeText gives a list as lines, as for a stack trace. An object has no text.
func nodeText(node any) string {
	switch node := node.(type) {
	case nil, map[string]any:
		return ""
	case []any:
		lines := make([]string, len(node))
		for i, item := range node {
			lines[i] = nodeText(item)
		}
		return strings.Join(lines, "\n")
	}
	return fmt.Sprint(node)
}

// withoutPaths returns a header that lacks these keys, or the same header if it has none of them.
func withoutPaths(header *dlqv1.Header, paths [][]string) *dlqv1.Header {
	tree, changed := parseJSON(header), false
	for _, path := range paths {
		changed = deleteKey(tree, path, isAMQPTree(header)) || changed
	}
	if !changed {
		return header
	}
	text, _ := json.Marshal(tree) // It came from JSON.
	edited := &dlqv1.Header{Name: header.GetName(), WireType: header.GetWireType(), Value: &dlqv1.Header_Text{Text: string(text)}}
	if header.GetData() != nil {
		edited.Value = &dlqv1.Header_Data{Data: text}
	}
	return edited
}

// deleteKey follows keys only, not the indexes of lists.
func deleteKey(node any, path []string, isAMQP bool) (deleted bool) {
	object, _ := node.(map[string]any)
	step := path[0]
	if isAMQP {
		object, _ = object["table"].(map[string]any)
		if step != anyKey {
			step = url.PathEscape(step)
		}
	}
	for _, key := range keysFor(object, step) {
		if len(path) == 1 {
			delete(object, key)
			deleted = true
		} else if deleteKey(object[key], path[1:], isAMQP) {
			deleted = true
		}
	}
	return deleted
}
