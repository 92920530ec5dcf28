package frameworks

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Formats are the values of Field.Format.
var Formats = []string{"text", "number", "int8", "int32", "int64", "unix_ms", "base64", "url"}

// binaryWidths are the formats for Java's big-endian integers. The entry picks the
// format, never the length, since the text "1234" is four bytes too.
var binaryWidths = map[string]int{"int8": 1, "int32": 4, "int64": 8}

// maxMatched is how much of a value a pattern searches, in bytes.
const maxMatched = 128 << 10

// headers reads fields from one message's headers.
type headers struct {
	list []*dlqv1.Header
	// trees has the headers that were parsed for a path.
	trees map[*dlqv1.Header]any
}

func (h *headers) find(name string) *dlqv1.Header {
	for _, header := range slices.Backward(h.list) {
		if len(header.GetName()) == len(name) && strings.EqualFold(header.GetName(), name) {
			return header
		}
	}
	return nil
}

func (h *headers) has(f *Field) bool {
	_, present := h.value(f)
	return present
}

func (h *headers) hasAny(fields []Field) bool {
	for i := range fields {
		if h.has(&fields[i]) {
			return true
		}
	}
	return false
}

// text returns the first value that is not empty.
func (h *headers) text(fields []Field) string {
	for i := range fields {
		if text, _ := h.value(&fields[i]); text != "" {
			return text
		}
	}
	return ""
}

// count returns the first value that can be a count or a partition.
func (h *headers) count(fields []Field) (int, bool) {
	for i := range fields {
		text, present := h.value(&fields[i])
		if !present {
			continue
		}
		if n, err := strconv.ParseInt(text, 10, 32); err == nil && n >= 0 {
			return int(n), true
		}
	}
	return 0, false
}

// value returns a field as text. A field can be present and empty.
func (h *headers) value(f *Field) (text string, present bool) {
	header := h.find(f.Header)
	if header == nil || f.If != nil && !h.has(f.If) || f.Unless != nil && h.has(f.Unless) {
		return "", false
	}
	text, present = h.rawValue(header, f)
	if present && f.Match != nil {
		text, present = firstGroup(f, text)
	}
	if present {
		text, present = decode(f.Format, text)
	}
	if present && f.Add != 0 {
		n, err := strconv.ParseInt(text, 10, 32)
		text, present = strconv.FormatInt(n+f.Add, 10), err == nil && n >= 0
	}
	if !present || text == "" {
		return "", present
	}
	if f.As != "" {
		text = strings.ReplaceAll(f.As, "$value", text)
	}
	return text, true
}

func (h *headers) rawValue(header *dlqv1.Header, f *Field) (string, bool) {
	width := binaryWidths[f.Format]
	switch {
	case f.Path != "":
		node, found := follow(h.tree(header), strings.Split(f.Path, "."))
		return strings.TrimSpace(nodeText(node)), found
	case isInteger(header):
		return string(envelope.Value(header)), true
	case f.Format == "number":
		return "", false
	case width > 0:
		return bigEndian(envelope.Value(header), width)
	}
	if text, isText := header.GetValue().(*dlqv1.Header_Text); isText {
		return strings.TrimSpace(text.Text), true
	}
	return strings.TrimSpace(string(envelope.Value(header))), true
}

func (h *headers) tree(header *dlqv1.Header) any {
	tree, parsed := h.trees[header]
	if !parsed {
		tree = parseTree(header)
		if h.trees == nil {
			h.trees = map[*dlqv1.Header]any{}
		}
		h.trees[header] = tree
	}
	return tree
}

func isInteger(header *dlqv1.Header) bool {
	switch header.GetValue().(type) {
	case *dlqv1.Header_Integer, *dlqv1.Header_Unsigned:
		return true
	}
	return false
}

// bigEndian refuses a value of another width, and a negative one.
func bigEndian(value []byte, width int) (string, bool) {
	if len(value) != width || value[0] > math.MaxInt8 {
		return "", false
	}
	var padded [8]byte
	copy(padded[len(padded)-width:], value)
	return strconv.FormatUint(binary.BigEndian.Uint64(padded[:]), 10), true
}

func firstGroup(f *Field, text string) (string, bool) {
	groups := f.Match.FindStringSubmatch(text[:min(len(text), maxMatched)])
	if groups == nil {
		return "", false
	}
	return strings.TrimSpace(groups[min(1, len(groups)-1)]), true
}

func decode(format, text string) (string, bool) {
	switch format {
	case "base64":
		data, err := base64.StdEncoding.DecodeString(text)
		return string(data), err == nil
	case "url":
		unescaped, err := url.PathUnescape(text)
		return unescaped, err == nil
	case "unix_ms":
		ms, err := strconv.ParseInt(text, 10, 64)
		return time.UnixMilli(ms).UTC().Format(time.RFC3339Nano), err == nil && ms > 0
	}
	return text, true
}
