package repair

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The variables that a path can start with.
const (
	payloadRoot = "payload"
	headersRoot = "headers"
)

// Segment is one step into a payload: a field's name, or an index in a list.
type Segment struct {
	Name string
	// IsItem says that Index counts, and not Name.
	IsItem bool
	Index  int
}

// everyItem is the segment [*].
var everyItem = Segment{IsItem: true, Index: -1}

// Path leads from the top of a payload to a value.
type Path []Segment

// target is what a step changes: a header, or else a path in the payload.
type target struct {
	header string
	path   Path
}

var (
	segmentText = regexp.MustCompile(`^(?:\.([^.\[\]\s*"']+)|\[(\*|\d{1,9})\]|\[("(?:[^"\\]|\\.)*")\]|\['([^']*)'\])`)
	errNotAPath = errors.New(`must be a path such as payload.amount, payload.items[*].price, payload["a.b"] or headers.version`)
)

func parseTarget(text string) (target, error) {
	text = strings.TrimSpace(text)
	root := text[:strings.IndexAny(text+".", ".[")]
	path, err := parsePath(text[len(root):])
	switch {
	case err != nil:
		return target{}, err
	case root == payloadRoot:
		return target{path: path}, nil
	case root != headersRoot || len(path) == 0:
		return target{}, errNotAPath
	}
	// A header has no fields, so its name can have dots.
	names := make([]string, len(path))
	for i, segment := range path {
		if segment.IsItem {
			return target{}, errNotAPath
		}
		names[i] = segment.Name
	}
	name := strings.Join(names, ".")
	return target{header: name}, checkHeaderName(name)
}

func parsePath(text string) (path Path, err error) {
	for text != "" {
		match := segmentText.FindStringSubmatch(text)
		if match == nil {
			return nil, errNotAPath
		}
		text = text[len(match[0]):]
		segment := Segment{Name: match[1] + match[4]}
		switch {
		case match[2] == "*":
			segment = everyItem
		case match[2] != "":
			segment.IsItem = true
			segment.Index, err = strconv.Atoi(match[2])
		case match[3] != "":
			segment.Name, err = strconv.Unquote(match[3])
		}
		if err != nil {
			return nil, errNotAPath
		}
		path = append(path, segment)
	}
	return path, nil
}

// split cuts a path after its last [*]. Without one, list is empty.
func (p Path) split() (list, rest Path) {
	for i, segment := range slices.Backward(p) {
		if segment == everyItem {
			return p[:i+1], p[i+1:]
		}
	}
	return nil, p
}

func (p Path) hasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// spell writes a path as CEL does, after a variable. With optional, a missing field is no error.
func (p Path) spell(variable string, optional bool) string {
	mark := ""
	if optional {
		mark = "?"
	}
	for _, segment := range p {
		switch {
		case segment == everyItem:
			variable += "[*]"
		case segment.IsItem:
			variable += fmt.Sprintf("[%s%d]", mark, segment.Index)
		case identifier.MatchString(segment.Name) && !slices.Contains([]string{"in", "true", "false", "null"}, segment.Name):
			variable += "." + mark + segment.Name
		default:
			variable += fmt.Sprintf("[%s%q]", mark, segment.Name)
		}
	}
	return variable
}

// String returns the path as a step of a repair has it.
func (p Path) String() string { return p.spell(payloadRoot, false) }
