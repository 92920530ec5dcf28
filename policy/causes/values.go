package causes

import (
	"regexp"
	"strings"
)

// Unmasker finds what stood behind the masks of one pattern.
type Unmasker struct{ pattern *regexp.Regexp }

// NewUnmasker returns nil for a pattern with no mask.
func NewUnmasker(pattern string) *Unmasker {
	parts := strings.Split(pattern, Masked)
	if len(parts) == 1 {
		return nil
	}
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	source := "^" + strings.Join(parts, "(.*?)")
	if len(pattern) < MaxPattern-len(Masked) {
		source += "$" // a longer one may have been cut
	}
	compiled, err := regexp.Compile(source)
	if err != nil {
		return nil
	}
	return &Unmasker{compiled}
}

// Values returns one value for each mask, or nil if the message does not fit the pattern.
func (u *Unmasker) Values(message string) []string {
	words := strings.FieldsFunc(message, func(r rune) bool { return r <= ' ' })
	found := u.pattern.FindStringSubmatch(strings.Join(words, " "))
	if found == nil {
		return nil
	}
	values := found[1:]
	for i, value := range values {
		if last := len(value) - 1; last > 0 && isQuote(value[0]) && value[last] == value[0] {
			values[i] = value[1:last]
		}
	}
	return values
}
