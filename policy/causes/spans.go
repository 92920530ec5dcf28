package causes

import (
	"fmt"
	"strconv"
	"strings"
)

// Span is a range of bytes in a pattern.
type Span struct{ Start, End int }

// Spans are the parts of a pattern that a merge masks, in order.
type Spans []Span

// Apply returns the pattern with the spans masked. It skips a span that does not fit.
func (spans Spans) Apply(pattern string) string {
	var wider strings.Builder
	done := 0
	for _, span := range spans {
		if done <= span.Start && span.Start <= span.End && span.End <= len(pattern) {
			wider.WriteString(pattern[done:span.Start])
			wider.WriteString(Masked)
			done = span.End
		}
	}
	wider.WriteString(pattern[done:])
	masked := strings.ToValidUTF8(wider.String(), "")
	for len(spans) > 0 && strings.Contains(masked, Masked+" "+Masked) {
		masked = strings.ReplaceAll(masked, Masked+" "+Masked, Masked)
	}
	return masked
}

// String returns the stored form, such as "5-12 20-31".
func (spans Spans) String() string {
	parts := make([]string, len(spans))
	for i, span := range spans {
		parts[i] = fmt.Sprintf("%d-%d", span.Start, span.End)
	}
	return strings.Join(parts, " ")
}

// ParseSpans undoes String.
func ParseSpans(text string) (spans Spans) {
	for part := range strings.FieldsSeq(text) {
		from, to, _ := strings.Cut(part, "-")
		start, startErr := strconv.Atoi(from)
		end, endErr := strconv.Atoi(to)
		if startErr == nil && endErr == nil {
			spans = append(spans, Span{start, end})
		}
	}
	return spans
}
