package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// The limits of one file. The last two count what aliases expand to.
const (
	maxFileBytes = 8 << 20
	maxDepth     = 32
	maxValues    = 500_000
)

// source is one configuration file.
type source struct {
	name, dir string
	problems  *problems
	values    int
}

// value is a YAML node with its aliases, merges and variables resolved.
type value struct {
	source *source
	line   int
	// path is the keys that lead here, such as routes.orders.retry. key is the last.
	path, key string
	// kind is zero for a key that has no value.
	kind yaml.Kind
	// scalar is the text to use. written is the text in the file, which is the
	// only one fit for an error: variables hold secrets.
	scalar, written string
	children        []*value
	// broken says that a problem is reported, and others here would only echo it.
	broken bool
}

// isEmpty says that a value is absent, or is a mapping whose keys all lack a value.
func (v *value) isEmpty() bool {
	return v.kind == 0 || v.kind == yaml.MappingNode && !slices.ContainsFunc(v.children, func(child *value) bool { return child.kind != 0 })
}

var syntaxError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// parse returns the root of the file, which is empty if the file is not YAML.
func (s *source) parse(data []byte) *value {
	root := &value{source: s}
	if len(data) > maxFileBytes {
		root.fail("the file is larger than %d MiB; split it with include", maxFileBytes>>20)
		return root
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return root
		}
		if err != nil {
			s.failSyntax(err, data)
			return root
		}
		switch content := document.Content[0]; {
		case content.ShortTag() == "!!null":
		case root.kind != 0:
			s.problems.add(Position{s.name, document.Line}, "a second YAML document starts here; join the two, or use include")
		default:
			root.line = content.Line
			root.fill(content, 0)
			if s.values > maxValues {
				s.problems.add(Position{File: s.name}, "the file nests deeper than %d levels or expands to more than %d values", maxDepth, maxValues)
				return &value{source: s}
			}
		}
	}
}

func (s *source) failSyntax(err error, data []byte) {
	text, at := err.Error(), Position{File: s.name}
	if match := syntaxError.FindStringSubmatch(text); match != nil {
		text = text[len(match[0]):]
		at.Line, _ = strconv.Atoi(match[1])
	}
	switch {
	case strings.Contains(text, "UTF-8"):
		// The library gives no line for this.
		text = "this line is not UTF-8 text; save the file as UTF-8"
		at.Line = 1 + slices.IndexFunc(bytes.Split(data, []byte("\n")), func(line []byte) bool { return !utf8.Valid(line) })
	case strings.HasPrefix(text, "unknown anchor"):
		// The library quotes the name, which may be a password that starts with a star.
		text = "an alias names no anchor; quote a value that starts with *"
	case strings.Contains(text, "expected ',' or"):
		text += `; inside { } or [ ], quote a value such as "${VAR}"`
	case strings.Contains(text, "cannot start any token"), strings.Contains(text, "tab character"):
		text += "; indent with spaces, and quote a value that starts with @, % or `"
	}
	s.problems.add(at, "not valid YAML: %s", text)
}

func (v *value) fill(node *yaml.Node, depth int) {
	v.source.values++
	if depth > maxDepth {
		v.source.values += maxValues
	}
	if v.source.values > maxValues {
		return
	}
	switch node.Kind {
	case yaml.AliasNode:
		v.fill(node.Alias, depth+1)
	case yaml.ScalarNode:
		if node.ShortTag() != "!!null" {
			v.kind, v.written = node.Kind, node.Value
			v.scalar = variable.ReplaceAllStringFunc(node.Value, v.expand)
		}
	case yaml.SequenceNode:
		v.kind = node.Kind
		for i, content := range node.Content {
			item := &value{source: v.source, line: content.Line, path: fmt.Sprintf("%s[%d]", v.path, i)}
			item.fill(content, depth+1)
			v.children = append(v.children, item)
		}
	case yaml.MappingNode:
		v.kind = node.Kind
		v.fillMapping(node, depth)
	}
}

func (v *value) fillMapping(node *yaml.Node, depth int) {
	lines := map[string]int{}
	var merged []*value
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if key.ShortTag() == "!!merge" {
			merged = append(merged, v.mergedEntries(pair[1], depth)...)
			continue
		}
		at := Position{v.source.name, key.Line}
		// {token:abc} is one key to YAML, and must not be quoted back.
		if key.Kind != yaml.ScalarNode || (key.Style == 0 && strings.Contains(key.Value, ":")) {
			v.source.problems.add(at, "a key must be a name, followed by a colon and a space")
			continue
		}
		if strings.HasPrefix(key.Value, "\u00a0") {
			v.source.problems.add(at, "this line is indented with no-break spaces, as in text copied from a web page; use plain spaces")
			continue
		}
		entry := &value{source: v.source, line: key.Line, key: key.Value, path: strings.TrimPrefix(v.path+"."+key.Value, ".")}
		if first, repeated := lines[entry.key]; repeated {
			entry.fail("already set on line %d", first)
			continue
		}
		lines[entry.key] = key.Line
		entry.fill(pair[1], depth+1)
		v.children = append(v.children, entry)
	}
	for _, entry := range merged {
		if _, overridden := lines[entry.key]; !overridden {
			lines[entry.key] = entry.line
			v.children = append(v.children, entry)
		}
	}
}

// mergedEntries returns the entries that a `<<` key brings in.
func (v *value) mergedEntries(node *yaml.Node, depth int) []*value {
	mappings := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		mappings = node.Content
	}
	var entries []*value
	for _, mapping := range mappings {
		merged := &value{source: v.source, line: mapping.Line, path: v.path}
		merged.fill(mapping, depth+1)
		entries = append(entries, merged.entries()...)
	}
	return entries
}

var (
	variable     = regexp.MustCompile(`\$?\$\{[^}]*\}?`)
	variableForm = regexp.MustCompile(`^\$\{([A-Za-z_]\w*)(:-[^}]*)?\}$`)
)

// expand resolves one ${VAR}. It runs on parsed text, so that a variable cannot
// add keys to the file.
func (v *value) expand(reference string) string {
	if strings.HasPrefix(reference, "$$") {
		return reference[1:]
	}
	match := variableForm.FindStringSubmatch(reference)
	if match == nil {
		v.fail("write a variable as ${NAME} or ${NAME:-default}, and a literal ${ as $${")
		return ""
	}
	text, set := os.LookupEnv(match[1])
	if fallback, ok := strings.CutPrefix(match[2], ":-"); ok && text == "" {
		return fallback
	}
	if !set {
		v.fail("the environment variable %s is not set", match[1])
	}
	return text
}

func (v *value) at() Position {
	return Position{v.source.name, v.line}
}

// fail reports the first problem of a value.
func (v *value) fail(format string, args ...any) {
	if v.broken {
		return
	}
	v.broken = true
	text := fmt.Sprintf(format, args...)
	if v.path != "" {
		text = v.path + ": " + text
	}
	v.source.problems.add(v.at(), "%s", text)
}
