package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// step leads to a named field, or to any item of a list.
type step struct {
	name    string
	anyItem bool
}

// path starts with the name of a variable, such as payload.
type path []step

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// reserved are the words that CEL does not take after a dot.
var reserved = strings.Fields(`true false null in as break const continue else for function if import let loop package
	namespace return var void while`)

func (s step) isIdentifier() bool {
	return identifier.MatchString(s.name) && !slices.Contains(reserved, s.name)
}

// String spells a step as it follows another.
func (s step) String() string {
	switch {
	case s.anyItem:
		return "[*]"
	case s.isIdentifier():
		return "." + s.name
	}
	return "[" + strconv.Quote(s.name) + "]"
}

// String spells a path for people, as in payload.items[*].sku.
func (p path) String() string {
	text := p[0].name
	for _, s := range p[1:] {
		text += s.String()
	}
	return text
}

// expression returns CEL that applies a test to the value at the path. Each list on the
// way becomes a search for one item that passes.
func (p path) expression(test func(value string) string) string {
	var loops []string
	value := p[0].name
	for _, s := range p[1:] {
		if !s.anyItem {
			value += s.String()
			continue
		}
		item := "item"
		if len(loops) > 0 {
			item += strconv.Itoa(len(loops) + 1)
		}
		loops = append(loops, fmt.Sprintf("%s.exists(%s, ", value, item))
		value = item
	}
	return strings.Join(loops, "") + test(value) + strings.Repeat(")", len(loops))
}
