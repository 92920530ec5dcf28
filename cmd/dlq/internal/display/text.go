package display

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dlq-gateway/dlq/internal/words"
)

// harmless allows the joiners that scripts and emoji need, and no other character
// that moves the cursor, starts an escape or reorders text.
func harmless(r rune) bool {
	return unicode.IsGraphic(r) || r == '\u200c' || r == '\u200d'
}

// Text spells out whatever a terminal would act on, including line breaks.
func Text(s string) string {
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if invalid := r == utf8.RuneError && size == 1; invalid || !harmless(r) {
			out.WriteString(strings.Trim(strconv.Quote(s[:size]), `"`))
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// JSON encodes a message on one line. Characters that a terminal would act on
// become \u escapes, which read back the same.
func JSON(message proto.Message, options protojson.MarshalOptions) ([]byte, error) {
	encoded, err := options.Marshal(message)
	if err != nil {
		return nil, err
	}
	var compact, out bytes.Buffer
	if err := json.Compact(&compact, encoded); err != nil {
		return nil, err
	}
	for _, r := range compact.String() {
		if harmless(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.Bytes(), nil
}

// Indent lays out JSON with its numbers and order intact, and leaves other text alone.
func Indent(text string) string {
	var out bytes.Buffer
	if json.Indent(&out, []byte(text), "", "  ") != nil {
		return text
	}
	return out.String()
}

// Word is an enum value as people type it: schema_violation. The zero value is empty.
func Word(value protoreflect.Enum) string {
	return strings.ReplaceAll(words.Enum(value), " ", "_")
}

// Time is a moment in the local zone, in a form that --since reads. Nil is empty.
func Time(t *timestamppb.Timestamp) string {
	if t == nil {
		return ""
	}
	return t.AsTime().Local().Format(time.DateTime)
}

// Age is how long ago a moment was. Nil is empty.
func Age(t *timestamppb.Timestamp) string {
	if t == nil {
		return ""
	}
	return Duration(max(0, time.Since(t.AsTime())).Round(time.Second))
}

// Duration gives the two largest units of a span as people type them: 3d4h, 10m, 250ms.
func Duration(d time.Duration) string {
	units := []struct {
		size time.Duration
		name string
	}{{24 * time.Hour, "d"}, {time.Hour, "h"}, {time.Minute, "m"}, {time.Second, "s"}}
	for i, unit := range units[:len(units)-1] {
		if d < unit.size {
			continue
		}
		text := fmt.Sprintf("%d%s", d/unit.size, unit.name)
		if next := units[i+1]; d%unit.size >= next.size {
			text += fmt.Sprintf("%d%s", d%unit.size/next.size, next.name)
		}
		return text
	}
	return d.Round(time.Millisecond).String()
}

// Sparkline draws counts as one character each, with a dot for none.
func Sparkline(counts []int64) string {
	bars := []rune("·▁▂▃▄▅▆▇█")
	var line []rune
	for _, count := range counts {
		var height int64
		if count > 0 {
			height = max(1, count*int64(len(bars)-1)/slices.Max(counts))
		}
		line = append(line, bars[height])
	}
	return string(line)
}

// Shorten cuts text to a number of characters and marks the cut.
func Shorten(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}
